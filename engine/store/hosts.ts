/** A host is one home, known in the store by a name that it keeps. */

import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Redis } from 'ioredis';
import { createPrivateFile, type Home, readOwnJson, SquadError, stepTo } from '../base/index.ts';
import { keys } from './keys.ts';
import type { Store } from './store.ts';

interface Identity {
  id: string;
  name: string;
}

/** Registers the home as a host, and gives its name. If another home has that name, a number is added. */
export async function registerHost({ redis }: Store, home: Home): Promise<string> {
  const { id, name } = identityOf(home);
  const known = Object.entries(await redis.hgetall(keys.hosts)).find(([, owner]) => owner === id);
  if (known) return known[0];
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? name : `${name}-${number}`;
    await redis.hsetnx(keys.hosts, candidate, id);
    if ((await redis.hget(keys.hosts, candidate)) === id) return candidate;
  }
}

export const identityFile = (home: Home) => home.path('host.json');

/** Gives the home's identity, made on first need from `wantedName` or the machine's. Records use it, so it is fixed. */
export function identityOf(home: Home, wantedName?: string): Identity {
  const file = identityFile(home);
  const stored = readOwnJson<Identity>(file);
  if (stored) return stored;
  const plainName = (wantedName || hostname().split('.')[0] || 'host').toLowerCase().replace(/[^a-z0-9_-]+/g, '-');
  createPrivateFile(file, JSON.stringify({ id: randomUUID(), name: plainName.slice(0, 40) }));
  return identityOf(home);
}

export async function checkHost(store: Store, name: string): Promise<void> {
  const known = await store.redis.hkeys(keys.hosts);
  if (known.includes(name)) return;
  throw new SquadError(
    'validation_error',
    `No host is called "${name}". The hosts are: ${known.join(', ')}.`,
    `Point that machine at this Redis and run ${stepTo('up')} there first.`,
  );
}

/** A worker shows that it is alive by subscribing to a channel: that writes nothing and ends with its connection. */
function presenceChannel(redis: Redis, suffix: string): string {
  return `squad:worker:${redis.options.db ?? 0}:${suffix}`;
}

export async function listWorkers({ redis }: Store, host = '*'): Promise<{ pid: number; host: string }[]> {
  const channels = (await redis.pubsub('CHANNELS', presenceChannel(redis, `${host}:*`))) as string[];
  return channels.sort().map((channel) => {
    const [name = '', pid] = channel.split(':').slice(-2);
    return { pid: Number(pid), host: name };
  });
}

/** Lists this process as one of a host's workers, until the function that this gives is called. */
export async function showPresence({ redis }: Store, host: string): Promise<() => void> {
  const presence = redis.duplicate().on('error', () => {});
  await presence.subscribe(presenceChannel(redis, `${host}:${process.pid}`));
  return () => presence.disconnect();
}
