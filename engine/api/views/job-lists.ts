/** How the overview and the inbox pick their jobs. */

import type { Engine } from '../../core/index.ts';
import type { Job, JobState, Scope } from '../../model/index.ts';
import { isFinal, JOB_STATES } from '../../model/index.ts';
import type { Selection } from '../../store/index.ts';
import { keys } from '../../store/index.ts';

export async function jobsIn(
  { store }: Engine,
  scope: Scope,
  states: readonly JobState[],
  selection: Selection<Job>,
): Promise<Job[]> {
  return (await Promise.all(states.map((state) => store.newest(keys.jobs(scope, state), keys.job, selection)))).flat();
}

/** A run speaks for its steps, which would crowd everything else out of a short list. */
export const isNoStep = ({ parent }: Job) => parent?.kind !== 'workflow';

export const newestFirst = (a: Job, b: Job) => (b.finished_at ?? b.created_at) - (a.finished_at ?? a.created_at);

const JOBS_AT_ONCE = 1000;

/** Every job that is open or has ended since then, some at a time. */
export async function* jobsSince({ store }: Engine, scope: Scope, since: number): AsyncGenerator<Job[]> {
  const lists = JOB_STATES.map((state) => store.ids(keys.jobs(scope, state), isFinal(state) ? since : '-inf'));
  // A job that moves on meanwhile may be in two of the lists.
  const ids = [...new Set((await Promise.all(lists)).flat())];
  for (let from = 0; from < ids.length; from += JOBS_AT_ONCE)
    yield store.readAll(ids.slice(from, from + JOBS_AT_ONCE).map(keys.job));
}
