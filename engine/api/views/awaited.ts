/** Waiting for jobs on a caller's behalf, and giving their results. */
import { awaitJob, type Engine, markShown, resumeIfAnswered, wholeJobId } from '../../core/index.ts';
import { type Caller, foundJob, type Job, type WaitOptions, waitOptionsOf } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { describeJob, type JobResult } from './job.ts';

/** The most results whose questions count as shown. A front may give a longer list as ids alone. */
const RESULTS_READ_IN_FULL = 20;

/** Finds the job to wait for. It also resumes one whose choices were answered with `resume: false`. */
export async function jobToWaitFor(engine: Engine, caller: Caller, word: string): Promise<Job> {
  const id = await wholeJobId(engine, caller, word);
  return engine.transact(async (tx) => {
    const job = foundJob(id, await tx.read(keys.job(id)));
    await resumeIfAnswered(tx, job);
    return job.kind === 'turn' && job.joined ? tx.require(keys.job(job.joined)) : job;
  });
}

/** Waits for a job, and shows the caller its questions. A message that was steered into a turn has that turn's result. */
export async function awaitResult(
  engine: Engine,
  caller: Caller,
  ref: Job,
  waitOptions: WaitOptions,
  seenOutputEvents = 0,
): Promise<JobResult> {
  const job = await awaitTurn(engine, ref, waitOptions);
  await markShown(engine, caller, job);
  return describeJob(engine, job, seenOutputEvents);
}

/** Waits for a job that has just been accepted, unless it is to run in the background. */
export function resultOrId(
  engine: Engine,
  caller: Caller,
  job: Job,
  { background, soft_timeout_ms }: { background: boolean; soft_timeout_ms?: number },
): Promise<JobResult> {
  return background
    ? describeJob(engine, job)
    : awaitResult(engine, caller, job, waitOptionsOf(caller, soft_timeout_ms));
}

/** The results of jobs that have been waited for together. */
export function resultsOf(engine: Engine, caller: Caller, jobs: Job[]): Promise<JobResult[]> {
  return Promise.all(
    jobs.map(async (ref) => {
      const job = await awaitTurn(engine, ref, { timeoutMs: 0 });
      if (jobs.length <= RESULTS_READ_IN_FULL) await markShown(engine, caller, job);
      return describeJob(engine, job);
    }),
  );
}

async function awaitTurn(engine: Engine, ref: Job, waitOptions: WaitOptions): Promise<Job> {
  const began = performance.now();
  const job = await awaitJob(engine, ref, waitOptions);
  if (job.kind !== 'turn' || !job.joined) return job;
  const timeoutMs = (waitOptions.timeoutMs ?? Number.POSITIVE_INFINITY) - (performance.now() - began);
  return awaitJob(engine, { ...job, id: job.joined }, { ...waitOptions, timeoutMs });
}
