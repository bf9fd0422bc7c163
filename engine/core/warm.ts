import type { Subagent } from '../model/subagent.ts';
import { keys } from '../store/keys.ts';
import { timeScore } from '../store/store.ts';
import type { Transaction } from '../store/transaction.ts';
import type { Engine } from './engine.ts';

/** Marks an idle keeper to leave at the next chance. */
export function markForEviction(tx: Transaction, { host, id }: Subagent): void {
  tx.command('ZADD', keys.warm(host), 'XX', 0, id);
}

/** Takes the marked and the longest idle subagents off this host's warm list until it fits the limit. Gives their ids. */
export async function takeSurplusWarm({ store: { redis }, host }: Engine, limit: number): Promise<string[]> {
  const [marked, oldest] = await Promise.all([
    redis.zrangebyscore(keys.warm(host), 0, 0),
    redis.zrange(keys.warm(host), '0', String(-limit - 1)),
  ]);
  const surplus = [...new Set([...marked, ...oldest])];
  if (surplus.length > 0) await redis.zrem(keys.warm(host), surplus);
  return surplus;
}

export async function listAsWarm({ store, host }: Engine, subagentId: string): Promise<void> {
  await store.redis.zadd(keys.warm(host), timeScore(Date.now()), subagentId);
}

export async function unlistAsWarm({ store, host }: Engine, subagentId: string): Promise<void> {
  await store.redis.zrem(keys.warm(host), subagentId);
}
