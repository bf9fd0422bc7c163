/** A warm subagent is one whose keeper may be idle, with its CLI still running. Each host keeps only so many. */

import type { JobState, Subagent, SubagentJob } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';

/** A subagent leaves the warm list when one of its jobs starts, and joins its end when that stops running. */
export function countAsWarm(tx: Transaction, job: SubagentJob, before: JobState): void {
  if (job.state === 'running') tx.unindex(keys.warm(job.host), job.subagent_id);
  else if (before === 'running' && !tx.engine.kindOf(job).isCleanup) tx.index(keys.warm(job.host), job.subagent_id);
}

/** Marks an idle keeper to leave at the next chance. */
export function markForEviction(tx: Transaction, { host, id }: Pick<Subagent, 'host' | 'id'>): void {
  tx.rescore(keys.warm(host), id, 0);
}

/** Takes the marked and the longest idle subagents off this host's warm list until it fits the limit. Gives their ids. */
export async function takeSurplusWarm(engine: Engine, limit: number): Promise<string[]> {
  const index = keys.warm(engine.host);
  const [marked, all] = await Promise.all([engine.store.ids(index, 0, 0), engine.store.ids(index)]);
  const surplus = all.slice(0, Math.max(marked.length, all.length - limit));
  await engine.transact(async (tx) => {
    for (const id of surplus) tx.unindex(index, id);
  });
  return surplus;
}

export function listAsWarm(engine: Engine, subagentId: string): Promise<void> {
  return engine.transact(async (tx) => tx.index(keys.warm(engine.host), subagentId));
}

export function unlistAsWarm(engine: Engine, subagentId: string): Promise<void> {
  return engine.transact(async (tx) => tx.unindex(keys.warm(engine.host), subagentId));
}
