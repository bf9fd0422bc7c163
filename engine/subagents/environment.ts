/** The environment that a CLI gets. It holds keys, so it stays in private files on its host and never enters Redis. */
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Cli } from '../../adapters/adapter.ts';
import { locate } from '../../adapters/process/locate.ts';
import { type Environment, type Home, readOwnJson, writePrivateFile } from '../home.ts';

type Variables = Record<string, string>;

/** By a CLI's name, the withheld variables that its provider needs. No other CLI gets them, and no check or git command. */
export type ProviderVariables = Record<string, Variables>;

/** A subagent's or a plan's directory holds these two files, and so does the home for the host's environment. */
const sharedFile = (directory: string) => join(directory, 'environment.json');
const providersFile = (directory: string) => join(directory, 'providers.json');
const marks = (home: Home) => home.path('unconfirmed');

export function variablesOf(env: Environment): Variables {
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** `subagentId` may also be a plan's id, whose subagents all get a copy. */
export function saveEnvironment(
  home: Home,
  subagentId: string,
  env: Variables,
  providers: ProviderVariables = {},
): void {
  mkdirSync(marks(home), { recursive: true, mode: 0o700 });
  writeFileSync(join(marks(home), subagentId), '', { mode: 0o600 });
  writeFiles(home.subagentDirectory(subagentId), env, providers);
}

export function copyEnvironment(home: Home, fromId: string, toId: string): void {
  saveEnvironment(home, toId, readEnvironment(home, fromId) ?? {}, readProviders(home, fromId));
}

function writeFiles(directory: string, env: Variables, providers: ProviderVariables): void {
  if (Object.keys(providers).length > 0) writePrivateFile(providersFile(directory), JSON.stringify(providers));
  else rmSync(providersFile(directory), { force: true });
  writePrivateFile(sharedFile(directory), JSON.stringify(env));
}

/** An environment is saved before its owner's record. Its mark stays until a worker has seen that record. */
export function unconfirmedEnvironments(home: Home): { id: string; mark: string }[] {
  const ids = existsSync(marks(home)) ? readdirSync(marks(home)) : [];
  return ids.map((id) => ({ id, mark: join(marks(home), id) }));
}

/** For subagents that are asked for over HTTP or from another host, whose caller's environment means nothing here. */
export function saveHostEnvironment(home: Home, env: Variables, providers: ProviderVariables = {}): void {
  writeFiles(home.root, env, providers);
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

export function readProviders(home: Home, subagentId?: string): ProviderVariables {
  return readOwnJson<ProviderVariables>(providersFile(directoryOf(home, subagentId))) ?? {};
}

/** What one of the subagent's CLIs is started with. */
export function readCliEnvironment(home: Home, subagentId: string, cli: Cli): Variables | undefined {
  const shared = readEnvironment(home, subagentId);
  if (!shared) return undefined;
  const env = { ...shared, ...readProviders(home, subagentId)[cli.name] };
  if (!env.PATH || locate(cli.command[0] ?? '', env.PATH)) return env;
  // The directory that held it has gone since the job was accepted. The PATH of the latest `squad up` may still have it.
  return { ...env, PATH: [env.PATH, readEnvironment(home)?.PATH ?? []].flat().join(delimiter) };
}

/** All that is kept for a subagent or the host, to stand in for a caller's environment. It is filtered again from there. */
export function readCallerEnvironment(home: Home, subagentId?: string): Variables | undefined {
  const shared = readEnvironment(home, subagentId);
  return shared && Object.assign(shared, ...Object.values(readProviders(home, subagentId)));
}

export function removeSubagentFiles(home: Home, subagentId: string): void {
  rmSync(home.subagentDirectory(subagentId), { recursive: true, force: true });
  rmSync(join(marks(home), subagentId), { force: true });
}

/** For a closed subagent. Its journal stays, as the proof of which runs have had their start. */
export function forgetEnvironment(home: Home, subagentId: string): void {
  for (const file of [providersFile, sharedFile]) rmSync(file(home.subagentDirectory(subagentId)), { force: true });
}
