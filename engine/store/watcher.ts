import type { Queue } from 'bullmq';
import { within } from '../../adapters/process/within.ts';
import { messageOf, SYSTEM_CLOCK } from '../base/index.ts';
import { connect, followPassword, type RedisAddress } from './connection.ts';
import { Store } from './store.ts';

/** What the HTTP server needs of the store for Bull Board and its health check. It starts nothing and writes nothing. */
export interface StoreWatcher {
  queues(): Promise<Queue[]>;
  /** Whether Redis answers now. */
  answers(): Promise<boolean>;
  close(): void;
}

const PING_TIMEOUT_MS = 2000;

/** Connects a watcher. `addressNow` gives the new password if the store's is changed meanwhile. */
export async function watchStore(
  address: RedisAddress,
  addressNow?: () => RedisAddress | undefined,
): Promise<StoreWatcher> {
  const redis = await connect(address);
  if (addressNow) followPassword(redis, addressNow);
  const store = new Store(redis, SYSTEM_CLOCK);
  return {
    queues: async () => (await store.queues()).all(),
    answers: async () =>
      store.connection === 'up' && (await within(PING_TIMEOUT_MS, redis.ping().catch(messageOf))) === 'PONG',
    close: () => store.close(),
  };
}
