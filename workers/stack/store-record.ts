import { type Home, readOwnJson, SquadError, writePrivateFile } from '../../engine/base/index.ts';
import type { RedisAddress } from '../../engine/store/index.ts';
import { privateAddress } from './redis/private-server.ts';

export type ChosenStore = { mode: 'private'; program: string } | { mode: 'compose' | 'url'; address: RedisAddress };
export type StoreMode = ChosenStore['mode'];

/** `passedOver` is a configured URL, without its password, that the user chose another store in spite of. */
export type StoreRecord = ChosenStore & { passedOver?: string };

export function readStore(home: Home): StoreRecord | undefined {
  return readOwnJson<StoreRecord>(home.path('store.json'));
}

export function writeStore(home: Home, store: StoreRecord): void {
  writePrivateFile(home.path('store.json'), `${JSON.stringify(store)}\n`);
}

export function recordedStore(home: Home): StoreRecord {
  const store = readStore(home);
  if (!store) throw new SquadError('store_unavailable', `${home.root} has no store yet.`, 'Run `squad up`.');
  return store;
}

export function addressOf(home: Home, store: ChosenStore): RedisAddress {
  return store.mode === 'private' ? privateAddress(home) : store.address;
}

/** How Squad's own processes learn the address, so that its password is in no argument list or environment. */
export function recordedAddress(home: Home): RedisAddress {
  return addressOf(home, recordedStore(home));
}
