import {
  foundJob,
  hasSubagent,
  isFinal,
  type Job,
  keeperOf,
  type WaitOptions,
  waitsForAnswer,
  waitsForRetry,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine } from './engine.ts';
import { noteWatch } from './happenings.ts';

/** Gives the parked job that is ahead of a queued one in its mailbox, and so blocks it until someone answers. */
export async function parkedAhead({ store }: Engine, job: Job): Promise<Job | undefined> {
  if (job.state !== 'queued' || job.runnable || !hasSubagent(job)) return undefined;
  const [first] = (await store.require(keys.subagent(job.subagent_id))).mailbox;
  const ahead = first ? await store.require(keys.job(first)) : undefined;
  return ahead?.state === 'parked' ? ahead : undefined;
}

/** Whether a job is at rest, which means that nothing more will happen to it unless someone acts. */
export async function isAtRest(engine: Engine, job: Job): Promise<boolean> {
  if (waitsForRetry(job)) return true;
  return isFinal(job.state) || waitsForAnswer(job) || (await parkedAhead(engine, job)) !== undefined;
}

/** Waits until all, or any, of the jobs are at rest or the wait is over, and gives them as they then are. */
export async function awaitJobs(
  engine: Engine,
  refs: Job[],
  until: 'all' | 'any',
  waitOptions: WaitOptions,
): Promise<Job[]> {
  waitOptions.onWait?.(refs.map((ref) => ref.id));
  // Any job of the same subagent may be the one that keeps these waiting.
  const keepers = new Set(refs.map(keeperOf));
  const finished = new Map<string, Job>();
  let detached = false;
  const latest = await engine.feed.watch(
    (event) => {
      if (event.type !== 'detach') {
        return event.type === 'job' && keepers.has(event.subagent_id ?? event.job_id) && event.status !== 'running';
      }
      detached ||= refs.some(({ id }) => id === event.job_id);
      return detached;
    },
    async () => {
      const jobs = await Promise.all(refs.map(({ id }) => finished.get(id) ?? engine.store.require(keys.job(id))));
      for (const job of jobs) if (isFinal(job.state)) finished.set(job.id, job);
      const resting = await Promise.all(jobs.map((job) => isAtRest(engine, job)));
      await noteWatch(engine, waitOptions, heldUp(jobs));
      return { value: jobs, done: detached || (until === 'all' ? resting.every(Boolean) : resting.some(Boolean)) };
    },
    waitOptions,
  );
  const going = latest.filter((job) => !isFinal(job.state) && !waitsForAnswer(job)).map(({ id }) => id);
  if (!detached) await noteWatch(engine, waitOptions, going, true);
  return latest;
}

/** The ids of the jobs that ask or are paused. Whether an ended one was watched is in its `seen_at`. */
function heldUp(jobs: Job[]): string[] {
  return jobs.filter((job) => job.state === 'delayed' || waitsForAnswer(job)).map(({ id }) => id);
}

export async function awaitJob<J extends Job>(engine: Engine, ref: J, waitOptions: WaitOptions): Promise<J> {
  const [job] = await awaitJobs(engine, [ref], 'all', waitOptions);
  return job as J;
}

/** Waits until `isNews` holds for the job, it is at rest, or the wait is over. It checks after each piece of output. */
export function awaitChange(
  engine: Engine,
  ref: Job,
  isNews: (job: Job) => boolean,
  waitOptions: WaitOptions,
): Promise<Job> {
  return engine.feed.watch(
    (event) =>
      (event.type === 'output' && event.job_id === ref.id) ||
      (event.type === 'job' && (event.subagent_id ?? event.job_id) === keeperOf(ref)),
    async () => {
      const job = foundJob(ref.id, await engine.store.read(keys.job(ref.id)));
      await noteWatch(engine, waitOptions, heldUp([job]));
      return { value: job, done: isNews(job) || (await isAtRest(engine, job)) };
    },
    waitOptions,
  );
}
