import { Redis } from 'ioredis';
import { isForbidden, messageOf, SANDBOX_HINT, SquadError, stepTo } from '../base/index.ts';
import type { Store } from './store.ts';

/** An open connection. Outside this folder it is only handed on, or closed. */
export type RedisConnection = Redis;

/** A `redis://` or `rediss://` URL, which may hold a password, or the absolute path of a unix socket. */
export type RedisAddress = string;

/** The fixed pause before reconnecting. ioredis's own backoff would add seconds to every outage. */
const RECONNECT_MS = 250;
const CONNECT_TIMEOUT_MS = 4000;
/** How often a command that someone waits for is retried. That takes about 15 s, which outlasts a restart of Redis. */
const BOUNDED_RETRIES = 60;

/** A client that sends commands made together in one write, so that they share one wake-up and disk sync of Redis. */
class CorkedRedis extends Redis {
  override sendCommand(...args: Parameters<Redis['sendCommand']>): unknown {
    const { stream } = this;
    if (this.status === 'ready' && stream.writableCorked === 0) {
      stream.cork();
      // Going through a promise first makes this run after every continuation that is ready, even from outside one.
      void Promise.resolve().then(() => process.nextTick(() => stream.uncork()));
    }
    return super.sendCommand(...args);
  }
}

export function withoutPassword(address: RedisAddress): string {
  return address.replace(/\/\/.*@/, '//').replace(/\?.*/, '');
}

export function unavailable(address: RedisAddress, cause: unknown): SquadError {
  return new SquadError(
    'store_unavailable',
    `Redis at ${withoutPassword(address)} is unavailable: ${messageOf(cause)}`,
    isForbidden(cause) ? SANDBOX_HINT : outageHint(address.startsWith('/')),
  );
}

/** The next step when Redis is away. Squad starts only the private one, which is the one on a socket. */
function outageHint(isPrivate: boolean): string {
  if (isPrivate) return `Run ${stepTo('up')}. If that does not help, logs/redis.log in Squad's home says why.`;
  return (
    'Start that Redis; for the compose one, start Docker and run `docker compose up -d`. ' +
    `If the address is wrong, correct SQUAD_REDIS_URL or redis.url, or run ${stepTo('up', { store: 'private' })}.`
  );
}

/** Makes a long-lived connection take the password from `addressNow` once its own is refused. */
export function followPassword(redis: Redis, addressNow: () => RedisAddress | undefined): void {
  redis.on('error', (error) => {
    const address = isWrongPassword(error) && addressNow();
    if (address && URL.canParse(address)) redis.options.password = decodeURIComponent(new URL(address).password);
  });
}

export function isWrongPassword({ message }: Error): boolean {
  return /WRONGPASS|NOAUTH/.test(message);
}

/**
 * Connects to Redis. It fails at once if Redis cannot be reached, but reconnects after a later outage. With
 * `outlastsOutages`, which is for workers, it holds its commands through an outage of any length.
 */
export async function connect(address: RedisAddress, { outlastsOutages = false } = {}): Promise<Redis> {
  let connected = false;
  let cause: unknown;
  const redis = new CorkedRedis(address, {
    lazyConnect: true,
    connectTimeout: CONNECT_TIMEOUT_MS,
    maxRetriesPerRequest: outlastsOutages ? null : BOUNDED_RETRIES,
    retryStrategy: () => (connected ? RECONNECT_MS : null),
    // These turn off two exchanges at each connection that only hosted Redis services have a use for.
    disableClientInfo: true,
    maintNotifications: 'disabled',
    disconnectTimeout: 50,
  });
  redis.on('error', (error) => {
    cause = error;
  });
  // Something that accepts the connection and then stays silent is no Redis. One that is loading its data does answer.
  const silence = setInterval(() => {
    if (redis.stream?.bytesRead) return;
    cause = 'it does not answer';
    redis.disconnect();
  }, CONNECT_TIMEOUT_MS);
  try {
    await redis.connect();
  } catch (error) {
    throw unavailable(address, cause ?? error);
  } finally {
    clearInterval(silence);
  }
  connected = true;
  return redis;
}

/** Turns what a Redis that is down or full throws into a refusal. Any other error comes back as it is. */
export function explainStoreError(store: Store, error: unknown): unknown {
  if (error instanceof SquadError || !(error instanceof Error)) return error;
  if (store.connection !== 'up') {
    return new SquadError(
      'store_unavailable',
      'Redis was stopped or cannot be reached.',
      `${outageHint(store.isPrivate)} Jobs that were accepted go on; ${stepTo('jobs.list')} shows them.`,
    );
  }
  if (/MISCONF|\bOOM\b|READONLY|ENOSPC/.test(error.message)) {
    return new SquadError(
      'store_unavailable',
      `Nothing more can be stored: ${error.message}`,
      'Free some disk space or memory, then try again.',
    );
  }
  return error;
}
