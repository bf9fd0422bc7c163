import type { Redis } from 'ioredis';
import { SquadError, stepTo } from '../base/index.ts';

/** What Redis must be set to for an accepted job to outlast a crash, a power cut and a full memory. */
const DURABLE = { appendonly: 'yes', appendfsync: 'always', 'maxmemory-policy': 'noeviction' };

/** A setting that differs. `found` is absent where the server does not tell, as hosted ones often do not. */
export interface Gap {
  setting: string;
  wanted: string;
  found?: string;
}

export interface ServerFacts {
  isCluster: boolean;
  gaps: Gap[];
}

export async function examineRedis(redis: Redis): Promise<ServerFacts> {
  const [info, ...configured] = await Promise.all([
    redis.info().catch(() => ''),
    ...Object.keys(DURABLE).map(
      async (setting) => ((await redis.config('GET', setting).catch(() => [])) as string[])[1],
    ),
  ]);
  const field = (name: string) => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  // A server that forbids CONFIG usually still tells these two.
  const told: Record<string, string | undefined> = {
    appendonly: { 0: 'no', 1: 'yes' }[field('aof_enabled') ?? ''],
    'maxmemory-policy': field('maxmemory_policy'),
  };
  const gaps = Object.entries(DURABLE)
    .map(([setting, wanted], at) => ({ setting, wanted, found: configured[at] ?? told[setting] }))
    .filter(({ wanted, found }) => found !== wanted);
  return { isCluster: field('cluster_enabled') === '1', gaps };
}

export function describeGaps(gaps: Gap[]): { found: string; wanted: string } {
  return {
    found: gaps.map(({ setting, found = 'not disclosed' }) => `${setting} is ${found}`).join(', '),
    wanted: gaps.map(({ setting, wanted }) => `\`${setting} ${wanted}\``).join(', '),
  };
}

/** Refuses a Redis that Squad cannot keep its promises on. `name` begins the message. */
export function refuseUnfit(name: string, { isCluster, gaps }: ServerFacts, allowVolatile: boolean): void {
  if (isCluster) {
    throw new SquadError(
      'store_unavailable',
      `${name} is a cluster. Squad changes many keys in one step, which a cluster does not allow.`,
      `Name a single Redis in SQUAD_REDIS_URL or redis.url, or run ${stepTo('up', { store: 'private' })}.`,
    );
  }
  const known = gaps.filter(({ found }) => found !== undefined);
  if (allowVolatile || known.length === 0) return;
  const { found, wanted } = describeGaps(known);
  throw new SquadError(
    'store_unavailable',
    `${name} can lose accepted jobs: ${found}.`,
    `Set ${wanted} with CONFIG SET and in its configuration file, or run ${stepTo('up', { store: 'private' })}. ` +
      "To take the risk, set redis.allow_volatile to true in the home's config.yml.",
  );
}
