/** Which Redis a home uses. It is chosen once; after that only `squad up --store` changes it. */

import { type Home, SANDBOX_HINT, SquadError } from '../../engine/base/index.ts';
import type { Config } from '../../engine/config/index.ts';
import {
  connect,
  examineRedis,
  type RedisAddress,
  type RedisConnection,
  refuseUnfit,
  withoutPassword,
} from '../../engine/store/index.ts';
import { COMPOSE_HINT, composeAddress, composeNotRunning } from './redis/compose.ts';
import { obtainRedis, type Prompter } from './redis/program.ts';
import { type ChosenStore, readStore, type StoreMode, type StoreRecord } from './store-record.ts';

export type Settings = Config['redis'];

export function describeStore(store: ChosenStore): string {
  return store.mode === 'url' ? `the Redis at ${withoutPassword(store.address)}` : `the ${store.mode} Redis`;
}

function isAt(store: ChosenStore, url: RedisAddress): boolean {
  return store.mode !== 'private' && withoutPassword(store.address) === withoutPassword(url);
}

/** Following a newly configured URL would make the recorded work vanish from view; ignoring it would mislead. */
export function refuseSilentSwitch(store: StoreRecord | undefined, configured: RedisAddress | undefined): void {
  if (!store || !configured || isAt(store, configured) || store.passedOver === withoutPassword(configured)) return;
  throw new SquadError(
    'store_unavailable',
    `SQUAD_REDIS_URL or redis.url names ${withoutPassword(configured)}, but Squad's records are in ${describeStore(store)}.`,
    'Run `squad up --store url` to switch (the records stay behind), or remove the setting.',
  );
}

/** The store to start with, known to be usable: the recorded one, else the first that is at hand. */
export async function currentStore(home: Home, caller: Prompter, settings: Settings): Promise<StoreRecord> {
  const configured = settings.url;
  const recorded = readStore(home);
  if (!recorded) {
    if (configured) return usable('url', configured, settings);
    const compose = await composeAddress(caller.env);
    return compose ? usable('compose', compose, settings) : privateStore(home, caller);
  }
  const { passedOver } = recorded;
  if (recorded.mode === 'private') return { ...(await privateStore(home, caller)), passedOver };
  // The password may have changed since it was recorded.
  if (recorded.mode === 'compose') return { ...(await composeStore(caller, settings, recorded.address)), passedOver };
  const address = configured && isAt(recorded, configured) ? configured : recorded.address;
  return { ...(await usable('url', address, settings)), passedOver };
}

/** The store that `squad up --store` names, known to be usable. */
export async function namedStore(home: Home, caller: Prompter, name: string, settings: Settings): Promise<StoreRecord> {
  const configured = settings.url;
  const store = await resolveName(home, caller, name, settings);
  return configured && !isAt(store, configured) ? { ...store, passedOver: withoutPassword(configured) } : store;
}

function resolveName(home: Home, caller: Prompter, name: string, settings: Settings): Promise<ChosenStore> {
  if (name === 'private') return privateStore(home, caller);
  if (name === 'compose') return composeStore(caller, settings);
  if (name === 'url' && settings.url) return usable('url', settings.url, settings);
  if (/^rediss?:\/\/./.test(name) && URL.canParse(name)) return usable('url', name, settings);
  throw new SquadError(
    'validation_error',
    name === 'url' ? 'Neither SQUAD_REDIS_URL nor redis.url is set.' : `"${withoutPassword(name)}" is not a store.`,
    'Give --store one of: private, compose, a redis:// URL, or url for the configured one.',
  );
}

async function privateStore(home: Home, caller: Prompter): Promise<ChosenStore> {
  const recorded = readStore(home);
  const before = recorded?.mode === 'private' ? recorded.program : undefined;
  return { mode: 'private', program: await obtainRedis(home, caller, before) };
}

/** `known` serves a caller who cannot reach Docker, such as an MCP host with a short PATH. */
async function composeStore(caller: Prompter, settings: Settings, known?: RedisAddress): Promise<ChosenStore> {
  const address = await composeAddress(caller.env);
  if (address) return usable('compose', address, settings);
  const store = known && (await usable('compose', known, settings).catch(() => undefined));
  if (store) return store;
  throw await composeNotRunning(caller.env);
}

async function usable(mode: 'compose' | 'url', address: RedisAddress, settings: Settings): Promise<ChosenStore> {
  (await connectIfFit(mode, address, settings)).disconnect();
  return { mode, address };
}

/** Connects, with the advice that suits this kind of store if that fails. */
export function connectToStore(mode: StoreMode, address: RedisAddress): Promise<RedisConnection> {
  return connect(address).catch((error: SquadError) => {
    if (mode !== 'compose' || error.hint === SANDBOX_HINT) throw error;
    throw new SquadError(error.code, error.message, COMPOSE_HINT);
  });
}

/** Also refuses a Redis of the user's that is a cluster or would lose writes. Squad sets the other two up itself. */
export async function connectIfFit(
  mode: StoreMode,
  address: RedisAddress,
  settings: Settings,
): Promise<RedisConnection> {
  const redis = await connectToStore(mode, address);
  if (mode !== 'url') return redis;
  try {
    refuseUnfit(`The Redis at ${withoutPassword(address)}`, await examineRedis(redis), settings.allow_volatile);
    return redis;
  } catch (error) {
    redis.disconnect();
    throw error;
  }
}
