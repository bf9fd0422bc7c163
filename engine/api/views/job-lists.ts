/** How the overview and the inbox pick their jobs. */
import type { Engine } from '../../core/index.ts';
import type { Job, JobState, Scope } from '../../model/index.ts';
import type { Selection } from '../../store/index.ts';
import { keys } from '../../store/index.ts';

export const UNFINISHED: JobState[] = ['parked', 'running', 'delayed', 'queued'];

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
