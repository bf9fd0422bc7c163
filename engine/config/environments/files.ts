/** The environment that a CLI gets. It holds keys, so it stays in private files on its host and never enters Redis. */

import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import type { Cli } from '../../../adapters/common/adapter.ts';
import { locate } from '../../../adapters/process/locate.ts';
import { credentialsQuotedIn } from '../../../adapters/secrets/variables.ts';
import { digest, type Environment, type Home, readOwnJson, writePrivateFile } from '../../base/index.ts';
import { fingerprintOf } from './differences.ts';

type Variables = Record<string, string>;

/** By a CLI's name, the withheld variables that its provider needs. No other CLI gets them, and no check or git command. */
export type ProviderVariables = Record<string, Variables>;

export interface KeptEnvironment {
  /** What every CLI gets, and the commands that Squad runs. */
  shared: Variables;
  providers: ProviderVariables;
}

/** A subagent's or a plan's directory holds these two files, and so does the home for the host's environment. */
const sharedFile = (directory: string) => join(directory, 'environment.json');
const providersFile = (directory: string) => join(directory, 'providers.json');
const asideFolder = (home: Home, subagentId: string) => join(home.subagentDirectory(subagentId), 'environments');
const marks = (home: Home) => home.path('unconfirmed');

export function variablesOf(env: Environment): Variables {
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** `subagentId` may also be a plan's id, whose subagents all get a copy. */
export function saveEnvironment(home: Home, subagentId: string, kept: KeptEnvironment): void {
  mkdirSync(marks(home), { recursive: true, mode: 0o700 });
  writeFileSync(join(marks(home), subagentId), '', { mode: 0o600 });
  replaceEnvironment(home, subagentId, kept);
}

export function replaceEnvironment(home: Home, subagentId: string, kept: KeptEnvironment): void {
  writeFiles(home.subagentDirectory(subagentId), kept);
}

/** Also keeps the caller's credentials that a request quotes, so that they can be hidden later. No CLI gets them. */
export function withQuoted(kept: KeptEnvironment, request: unknown, env: Environment): KeptEnvironment {
  const quoted = credentialsQuotedIn(JSON.stringify(request), env);
  return Object.keys(quoted).length === 0 ? kept : { ...kept, providers: { ...kept.providers, '*quoted': quoted } };
}

export function copyEnvironment(home: Home, fromId: string, toId: string): void {
  saveEnvironment(home, toId, readKept(home, fromId) ?? { shared: {}, providers: {} });
}

/** The same for two that have no real difference. */
export function fingerprintOfKept({ shared, providers }: KeptEnvironment): string {
  const ofProviders = Object.entries(providers).map(([cli, variables]) => [cli, fingerprintOf(variables)]);
  return digest(JSON.stringify([fingerprintOf(shared), ofProviders.sort()]), 32);
}

/** Keeps an environment for a job that has yet to begin, and gives its name. Jobs that bring the same share one file. */
export function setEnvironmentAside(home: Home, subagentId: string, kept: KeptEnvironment): string {
  const name = fingerprintOfKept(kept);
  const file = join(asideFolder(home, subagentId), `${name}.json`);
  if (!existsSync(file)) writePrivateFile(file, JSON.stringify(kept));
  return name;
}

/** Undefined in a home that the job was only imported into. */
export function readSetAside(home: Home, subagentId: string, name: string): KeptEnvironment | undefined {
  return readOwnJson(join(asideFolder(home, subagentId), `${basename(name)}.json`));
}

function writeFiles(directory: string, { shared, providers }: KeptEnvironment): void {
  if (Object.keys(providers).length > 0) writePrivateFile(providersFile(directory), JSON.stringify(providers));
  else rmSync(providersFile(directory), { force: true });
  writePrivateFile(sharedFile(directory), JSON.stringify(shared));
}

/** An environment is saved before its owner's record. Its mark stays until a worker has seen that record. */
export function unconfirmedEnvironments(home: Home): { id: string; mark: string }[] {
  const ids = existsSync(marks(home)) ? readdirSync(marks(home)) : [];
  return ids.map((id) => ({ id, mark: join(marks(home), id) }));
}

/** For subagents that are asked for over HTTP or from another host, whose caller's environment means nothing here. */
export function saveHostEnvironment(home: Home, kept: KeptEnvironment): void {
  writeFiles(home.root, kept);
}

export function hasHostEnvironment(home: Home): boolean {
  return existsSync(sharedFile(home.root));
}

/** The subagent's own directory, or the home for one that has no environment of its own and for no subagent at all. */
function directoryOf(home: Home, subagentId?: string): string {
  const own = subagentId && home.subagentDirectory(subagentId);
  return own && existsSync(sharedFile(own)) ? own : home.root;
}

/** What any program that is run for the subagent gets. Without an id, the host's. */
export function readEnvironment(home: Home, subagentId?: string): Variables | undefined {
  return readOwnJson<Variables>(sharedFile(directoryOf(home, subagentId)));
}

export function readKept(home: Home, subagentId?: string): KeptEnvironment | undefined {
  const shared = readEnvironment(home, subagentId);
  return shared && { shared, providers: readOwnJson(providersFile(directoryOf(home, subagentId))) ?? {} };
}

export function variablesFor({ shared, providers }: KeptEnvironment, cli: string): Variables {
  return { ...shared, ...providers[cli] };
}

/** What one of the subagent's CLIs is started with. */
export function readCliEnvironment(home: Home, subagentId: string, cli: Cli): Variables | undefined {
  const kept = readKept(home, subagentId);
  if (!kept) return undefined;
  const env = variablesFor(kept, cli.name);
  if (!env.PATH || locate(cli.command[0] ?? '', env.PATH)) return env;
  // The directory that held it has gone since the job was accepted. The PATH of the latest `squad up` may still have it.
  return { ...env, PATH: [env.PATH, readEnvironment(home)?.PATH ?? []].flat().join(delimiter) };
}

/** All that is kept for a subagent or the host, to stand in for a caller's environment. It is filtered again from there. */
export function readCallerEnvironment(home: Home, subagentId?: string): Variables | undefined {
  const kept = readKept(home, subagentId);
  return kept && Object.assign(kept.shared, ...Object.values(kept.providers));
}

export function removeSubagentFiles(home: Home, subagentId: string): void {
  rmSync(home.subagentDirectory(subagentId), { recursive: true, force: true });
  rmSync(join(marks(home), subagentId), { force: true });
}

/** For a closed subagent. Its journal stays, as the proof of which runs have had their start. */
export function forgetEnvironment(home: Home, subagentId: string): void {
  for (const file of [providersFile, sharedFile]) rmSync(file(home.subagentDirectory(subagentId)), { force: true });
  rmSync(asideFolder(home, subagentId), { recursive: true, force: true });
}
