/** Which results have reached a person or a main agent. The inbox lists only the others as new. */

import { type Caller, isFinal, keeperOf } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine } from './engine.ts';

const JOBS_AT_ONCE = 100;

/** Marks results as delivered. It never fails, since a missed mark only makes the inbox list a result again. */
export async function markSeen(engine: Engine, { subagentId, signal }: Caller, ids: string[]): Promise<void> {
  // The result of a call that was cancelled reaches nobody.
  if (signal?.aborted) return;
  for (let from = 0; from < ids.length; from += JOBS_AT_ONCE) {
    const some = ids.slice(from, from + JOBS_AT_ONCE);
    await engine
      .transact(async (tx) => {
        // A subagent stands in for the user only towards those that it gave work to.
        const below = subagentId && ((await tx.store.read(keys.subagent(subagentId)))?.descendants ?? []);
        for (const job of await Promise.all(some.map((id) => tx.read(keys.job(id)))))
          if (job && isFinal(job.state) && (!below || below.includes(keeperOf(job)))) job.seen_at ??= tx.now;
      })
      .catch(() => {});
  }
}
