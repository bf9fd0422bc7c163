import { isDelayOver, isFinal, isReady, type JobBase } from './job.ts';

/** Where BullMQ has a job. `unknown` means that it does not have it. */
export type QueuePlace = 'unknown' | 'waiting' | 'delayed' | 'waiting-children' | 'active' | 'completed' | 'failed';

/**
 * The one thing to do next so that BullMQ agrees with a job's record. `later` means that a processor has the job and
 * may be about to put it somewhere else, so the question has to be asked again. `job` is undefined once it is pruned.
 */
export function queueStep(
  job: JobBase | undefined,
  place: QueuePlace,
  now: number,
): 'nothing' | 'later' | 'add' | 'remove' | 'promote' | 'unpark' {
  if (!job) return place === 'unknown' ? 'nothing' : place === 'active' ? 'later' : 'remove';
  if (place === 'unknown') return isFinal(job.state) ? 'nothing' : 'add';
  if (place === 'completed' || place === 'failed') return isFinal(job.state) ? 'nothing' : 'remove';
  if (place === 'waiting-children') return job.state === 'parked' ? 'nothing' : 'unpark';
  if (!wantsProcessor(job, now) || place === 'waiting') return 'nothing';
  if (place === 'delayed') return 'promote';
  return job.state === 'running' ? 'nothing' : 'later';
}

/** Whether a processor has anything to do for a job. One that ended while it waited gets a last visit, for its keeper. */
export function wantsProcessor(job: JobBase, now: number): boolean {
  return job.state === 'running' || isReady(job) || isDelayOver(job, now) || isFinal(job.state);
}
