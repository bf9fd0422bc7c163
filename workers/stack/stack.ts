/** Starts, finds and stops a home's stack: its supervisor, the workers and, where it has one, the private Redis. */

import { existsSync } from 'node:fs';
import { checkNotFull, type Home, SquadError } from '../../engine/base/index.ts';
import { loadHomeConfig } from '../../engine/config/index.ts';
import { FORMAT_VERSION, type RedisAddress, withoutPassword } from '../../engine/store/index.ts';
import { stopKeepers } from '../keeper/keepers.ts';
import { subagentOfMarker } from '../keeper/protocol.ts';
import { checkInstalled, type Install, reasonToReplace } from '../processes/install.ts';
import { inheritedMarker } from '../processes/tree.ts';
import { obtainSandbox } from '../sandbox/obtain.ts';
import { currentStore, namedStore, refuseSilentSwitch, type Settings } from './choose-store.ts';
import type { Request, StackStatus } from './control.ts';
import { listForeground, stopForeground } from './foreground.ts';
import { changeEnded, exclusively } from './launch.ts';
import { unusedComposeNotice } from './redis/compose.ts';
import type { Prompter } from './redis/program.ts';
import { addressOf, readStore, type StoreMode, type StoreRecord, writeStore } from './store-record.ts';
import { ask, askStatus, launch, type SupervisorAnswer, stopProcesses } from './supervisor-link.ts';
import { switchStore } from './switch-store.ts';

export type { StackStatus } from './control.ts';
export { recordedAddress } from './store-record.ts';

export interface StackOptions extends Prompter {
  /** Switches to `private`, `compose`, `url` (the configured one) or a URL. */
  store?: string;
  /** Overrides `limits.workers` until the stack stops. */
  workers?: number;
  /** Takes a Redis that can lose writes whatever the config says, for a caller who only takes records out of it. */
  allowVolatile?: boolean;
  /** Looks the store's address up again although a stack runs, for a caller who could not get in. */
  recheckStore?: boolean;
  /** Uses the stack that runs, and never starts or replaces one. It is for the supervisor's own children. */
  joinsOnly?: boolean;
}

export interface Stack {
  address: RedisAddress;
  mode: StoreMode;
  settings: Settings;
  install?: Install;
  /** Settles when the supervisor goes with no successor, and never after `release`. It keeps no process alive. */
  stopped: Promise<void>;
  /** Lets go, and has `stopped` settle, for a caller who must find the store anew. */
  abandon(): void;
  release(): void;
}

/** Resolves once Redis answers, having started whatever was not running and replaced what an older install ran. */
export async function ensureStack(home: Home, options: StackOptions): Promise<Stack> {
  home.create();
  const { redis, limits } = loadHomeConfig(home, options.env);
  const settings = { ...redis, allow_volatile: redis.allow_volatile || options.allowVolatile === true };
  if (options.joinsOnly) return joinStack(home, settings);
  const { store: name, workers, recheckStore, notify } = options;
  if (readStore(home)?.mode === 'private') checkNotFull(home);
  const ready: Request = { ask: 'ready', workers };
  if (name === undefined) refuseSilentSwitch(readStore(home), redis.url);

  const start = async (): Promise<SupervisorAnswer> => {
    const named = name === undefined ? undefined : await namedStore(home, options, name, settings);
    if (named) await switchStore(home, named, notify);
    else refuseSilentSwitch(readStore(home), redis.url);
    const running = await askStatus(home);
    const checked = named ?? (recheckStore ? await currentStore(home, options, settings) : undefined);
    const isOutdated =
      running && (shouldReplace(home, running) || (checked && addressOf(home, checked) !== running.redis.address));
    const kept = isOutdated ? undefined : await ask(home, ready);
    if (kept) return kept;
    // Before anything is stopped, so that a stack is not given up for one that cannot start.
    checkInstalled();
    const store = checked ?? (await currentStore(home, options, settings));
    await obtainSandbox(home, options.env, notify);
    const inherited = isOutdated ? await retire(home, running, store) : undefined;
    await recordStore(home, store);
    return launch(home, workers ?? inherited ?? limits.workers);
  };

  let found = name === undefined && !recheckStore ? await ask(home, ready) : undefined;
  for (const notice of found?.notices.splice(0) ?? []) notify(notice);
  if (found && shouldReplace(home, found.status)) {
    found.socket.destroy();
    found = undefined;
  }
  const answer = found ?? (await exclusively(home, start));
  const { address, mode } = answer.status.redis;
  const stack = { address, mode, settings, install: answer.status.install, ...follow(home, answer) };
  // A subagent could not switch the store, and its sandbox keeps it from noting what Docker said.
  const unused = mode !== 'compose' && !isSubagent(home) && (await unusedComposeNotice(home, options.env, !found));
  for (const notice of [...answer.notices, unused]) if (notice) notify(notice);
  return stack;
}

async function joinStack(home: Home, settings: Settings): Promise<Stack> {
  const answer = await ask(home, { ask: 'status' });
  if (!answer) throw new SquadError('store_unavailable', 'Squad has stopped.', 'Run `squad up`.');
  const { redis, install } = answer.status;
  return { address: redis.address, mode: redis.mode, settings, install, ...follow(home, answer) };
}

/** A subagent may be building Squad itself, and what it built must not take a working stack from the user's install. */
function shouldReplace(home: Home, { install, format = 1 }: StackStatus): boolean {
  const reason = reasonToReplace(install);
  if (format >= FORMAT_VERSION) return reason === 'gone' || (reason === 'older' && !isSubagent(home));
  // This process would migrate the store, which the running workers could then no longer use.
  if (reason === 'gone' || !isSubagent(home)) return true;
  throw new SquadError(
    'store_unavailable',
    'This home is run by an older Squad, and a subagent may not upgrade it.',
    'Set SQUAD_HOME to a scratch directory, or ask the user to run `squad up` from the newer install.',
  );
}

const isSubagent = (home: Home) => subagentOfMarker(home, inheritedMarker()) !== undefined;

/**
 * Stops a stack that another is about to replace, and gives the number of workers that the next should have. Keepers
 * are left alone, so running turns go on.
 */
async function retire(home: Home, running: StackStatus, store: StoreRecord): Promise<number | undefined> {
  // A `squad worker` has the old build or the old address too. The new supervisor takes its place.
  const beside = (await listForeground(home)).flatMap(({ pid, url }) => (url ? [] : [pid]));
  await stopForeground(home, beside);
  // A caller of an older format would wait for events that no longer come its way, so it is told that the stack stops.
  const replacing = running.redis.address === addressOf(home, store) && running.format === FORMAT_VERSION;
  await stopProcesses(home, { replacing });
  const wanted = running.wantedWorkers ?? (running.workers.length || undefined);
  return wanted === 0 ? beside.length : wanted;
}

async function recordStore(home: Home, store: StoreRecord): Promise<void> {
  const before = readStore(home);
  const passwordOf = ({ address }: { address: RedisAddress }) => new URL(address).password;
  // The compose Redis makes a new password when its volumes were deleted, and the jobs of these keepers went with them.
  if (before?.mode === 'compose' && store.mode === 'compose' && passwordOf(before) !== passwordOf(store)) {
    await stopKeepers(home);
  }
  writeStore(home, store);
}

/** Stays connected to the supervisor, and to each that replaces it, so that a wait outlasts an upgrade. */
function follow(home: Home, first: SupervisorAnswer): Pick<Stack, 'stopped' | 'abandon' | 'release'> {
  let current: SupervisorAnswer | undefined = first;
  let state: 'following' | 'abandoned' | 'released' = 'following';
  const untilStopped = async () => {
    while (current && state === 'following') {
      current.socket.unref();
      if (!(await current.ended).replaced || state !== 'following') return;
      await changeEnded(home);
      current = await ask(home, { ask: 'status' });
    }
    current?.socket.destroy();
  };
  const letGo = (how: typeof state) => {
    if (state === 'following') state = how;
    current?.socket.destroy();
  };
  return {
    stopped: new Promise((resolve) => {
      const settle = () => state === 'released' || resolve();
      untilStopped().then(settle, settle);
    }),
    abandon: () => letGo('abandoned'),
    release: () => letGo('released'),
  };
}

/** What runs now, with no password in the address. Starts nothing. */
export async function runningStack(home: Home): Promise<StackStatus | undefined> {
  const status = await askStatus(home);
  return status && { ...status, redis: { ...status.redis, address: withoutPassword(status.redis.address) } };
}

/** Returns when the workers, the private Redis and the supervisor are all gone. */
export async function stopStack(home: Home): Promise<void> {
  if (existsSync(home.root)) await exclusively(home, () => stopProcesses(home));
}
