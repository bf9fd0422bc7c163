/** The environment that a CLI gets. It holds keys, so it stays in private files on its host and never enters Redis. */
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Environment, type Home, readOwnJson, writePrivateFile } from '../home.ts';

type Variables = Record<string, string>;

const ownFile = (home: Home, subagentId: string) => join(home.subagentDirectory(subagentId), 'environment.json');
const marks = (home: Home) => home.path('unconfirmed');
const hostFile = (home: Home) => home.path('environment.json');

export function variablesOf(env: Environment): Variables {
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** `subagentId` may also be a plan's id, whose subagents all get a copy. */
export function saveEnvironment(home: Home, subagentId: string, env: Variables): void {
  mkdirSync(marks(home), { recursive: true, mode: 0o700 });
  writeFileSync(join(marks(home), subagentId), '', { mode: 0o600 });
  writePrivateFile(ownFile(home, subagentId), JSON.stringify(env));
}

/** An environment is saved before its owner's record. Its mark stays until a worker has seen that record. */
export function unconfirmedEnvironments(home: Home): { id: string; mark: string }[] {
  const ids = existsSync(marks(home)) ? readdirSync(marks(home)) : [];
  return ids.map((id) => ({ id, mark: join(marks(home), id) }));
}

/** For subagents that are asked for over HTTP or from another host, whose caller's environment means nothing here. */
export function saveHostEnvironment(home: Home, env: Variables): void {
  writePrivateFile(hostFile(home), JSON.stringify(env));
}

export function hasHostEnvironment(home: Home): boolean {
  return existsSync(hostFile(home));
}

export function readHostEnvironment(home: Home): Variables | undefined {
  return readOwnJson<Variables>(hostFile(home));
}

export function readEnvironment(home: Home, subagentId: string): Variables | undefined {
  return readOwnJson<Variables>(ownFile(home, subagentId)) ?? readHostEnvironment(home);
}

export function removeSubagentFiles(home: Home, subagentId: string): void {
  rmSync(home.subagentDirectory(subagentId), { recursive: true, force: true });
  rmSync(join(marks(home), subagentId), { force: true });
}

/** For a closed subagent. Its journal stays, as the proof of which runs have had their start. */
export function forgetEnvironment(home: Home, subagentId: string): void {
  rmSync(ownFile(home, subagentId), { force: true });
}
