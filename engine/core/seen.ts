/** Which results have reached a person or a main agent. The inbox lists only the others as new. */

import { isMap } from '../base/input/lenient.ts';
import type { Caller } from '../model/caller.ts';
import { isFinal, type JobState } from '../model/job.ts';
import { keeperOf } from '../model/job-kinds.ts';
import { keys } from '../store/keys.ts';
import type { Engine } from './engine.ts';

const JOBS_AT_ONCE = 100;

/** A job as it was shown. One that had not ended by then has no result that could have been seen. */
export interface ShownJob {
  job_id: string;
  state: JobState;
}

/** For a front that has delivered these. It never fails: a mark that is missed only has the inbox tell a result again. */
export async function markSeen(engine: Engine, { subagentId, signal }: Caller, shown: ShownJob[]): Promise<void> {
  // The result of a call that was cancelled reaches nobody.
  if (signal?.aborted) return;
  const ids = shown.filter(({ state }) => isFinal(state)).map(({ job_id }) => job_id);
  for (let from = 0; from < ids.length; from += JOBS_AT_ONCE) {
    const some = ids.slice(from, from + JOBS_AT_ONCE);
    await engine
      .transact(async (tx) => {
        // A subagent stands in for the user only towards those that it gave work to.
        const below = subagentId && ((await tx.store.read(keys.subagent(subagentId)))?.descendants ?? []);
        for (const job of await Promise.all(some.map((id) => tx.read(keys.job(id)))))
          if (job && (!below || below.includes(keeperOf(job)))) job.seen_at ??= tx.now;
      })
      .catch(() => {});
  }
}

/** The results in the answer to a tool call or an HTTP request: itself, or its `results`. Bare ids and logs are none. */
export function resultsIn(answer: object): ShownJob[] {
  const all: unknown[] = 'results' in answer && Array.isArray(answer.results) ? answer.results : [answer];
  return all.filter((one): one is ShownJob => isMap(one) && ['job_id', 'state', 'alias'].every((name) => name in one));
}
