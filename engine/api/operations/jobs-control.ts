/** The operations that wait for jobs, or change what becomes of them. */

import { z } from 'zod';
import { asNames, MAX_BATCH_TASKS, SquadError, stepTo } from '../../base/index.ts';
import {
  awaitJobs,
  CANCEL_WAIT_MS,
  type Engine,
  findJob,
  jobsBelow,
  markSeen,
  releaseJob,
  requestCancel,
  wholeJobId,
} from '../../core/index.ts';
import { aboutJob, type Caller, foundJob, isFinal, type Job, waitOptionsOf, waitsForRetry } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { liftPause } from '../../turns/index.ts';
import { ANYONE, ownJob, WAITS_FOR_OWN } from '../definition/access.ts';
import { jobId } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { awaitResult, jobToWaitFor, resultsOf } from '../views/awaited.ts';
import { describeJob, jobResult, jobResults } from '../views/job.ts';
import { outputCount } from '../views/progress.ts';
import { noteRetry } from './retried.ts';

export const longWait = z.int().positive().default(300_000).describe('Ends the wait, not the job');

export const waitForJob = operation({
  summary: 'Wait until a job ends or asks',
  route: 'POST /v1/jobs/:job_id/wait',
  effect: 'acts',
  access: WAITS_FOR_OWN,
  input: z.object({ job_id: jobId, timeout_ms: longWait, after_output_event_count: outputCount }),
  output: jobResult,
  async run(engine, caller, { job_id, timeout_ms, after_output_event_count }) {
    const job = await jobToWaitFor(engine, caller, job_id);
    return awaitResult(engine, caller, job, waitOptionsOf(caller, timeout_ms), after_output_event_count);
  },
});

export const waitForJobs = operation({
  summary: 'Wait until all, or any, of several jobs end or ask',
  route: 'POST /v1/jobs/wait',
  effect: 'acts',
  access: WAITS_FOR_OWN,
  input: z.object({
    job_ids: z.preprocess(asNames, z.array(z.string()).min(1).max(MAX_BATCH_TASKS)),
    until: z.enum(['all', 'any']).default('all'),
    timeout_ms: longWait,
  }),
  output: jobResults,
  async run(engine, caller, { job_ids, until, timeout_ms }) {
    const wanted = await Promise.all(job_ids.map((id) => jobToWaitFor(engine, caller, id)));
    const jobs = await awaitJobs(engine, wanted, until, waitOptionsOf(caller, timeout_ms));
    return { results: await resultsOf(engine, caller, jobs) };
  },
});

export const pollJob = operation({
  summary: "A job's result so far. Unlike a wait, it never lets a job go on whose answer was only stored",
  route: 'POST /v1/jobs/:job_id/poll',
  effect: 'acts',
  access: WAITS_FOR_OWN,
  input: z.object({ job_id: jobId, timeout_ms: z.int().nonnegative().default(0) }),
  output: jobResult,
  run: async (engine, caller, { job_id, timeout_ms }) =>
    awaitResult(engine, caller, await findJob(engine, caller, job_id), waitOptionsOf(caller, timeout_ms)),
});

export const cancelJob = operation({
  summary: 'Cancel a job, with all that it has handed out',
  route: 'POST /v1/jobs/:job_id/cancel',
  effect: 'acts',
  access: ownJob('cancel the jobs of'),
  input: z.object({ job_id: jobId }),
  output: jobResult.extend({ cancel: z.enum(['requested', 'cancelled', 'already_finished']) }),
  run: async (engine, caller, { job_id }) => {
    const id = await wholeJobId(engine, caller, job_id);
    const {
      job: requested,
      wasFinal,
      below,
    } = await engine.transact(async (tx) => {
      const job = foundJob(id, await tx.read(keys.job(id)));
      const wasFinal = isFinal(job.state);
      const below = job.started_at && !wasFinal ? await jobsBelow(tx, job) : [];
      await requestCancel(tx, job, 'it was cancelled on request');
      return { job, wasFinal, below };
    });
    const [job = requested] = await awaitJobs(
      engine,
      [requested, ...below],
      'all',
      waitOptionsOf(caller, CANCEL_WAIT_MS),
    );
    const cancel = !isFinal(job.state)
      ? 'requested'
      : job.state === 'cancelled' && !wasFinal
        ? 'cancelled'
        : 'already_finished';
    return { ...(await describeJob(engine, job)), cancel } as const;
  },
});

export const detachJob = operation({
  summary: 'End every wait for a job, which goes on in the background',
  route: 'POST /v1/jobs/:job_id/detach',
  effect: 'acts',
  access: ownJob('detach the jobs of'),
  input: z.object({ job_id: jobId }),
  output: jobResult,
  run: async (engine, caller, { job_id }) => {
    const id = await wholeJobId(engine, caller, job_id);
    const job = await engine.transact(async (tx) => {
      const job = foundJob(id, await tx.read(keys.job(id)));
      tx.emit({ type: 'detach', ...aboutJob(job) });
      return job;
    });
    return describeJob(engine, job);
  },
});

export const retryJob = operation({
  summary: "Send a job's request again as a new job, or try a delayed job now",
  route: 'POST /v1/jobs/:job_id/retry',
  effect: 'acts',
  access: ownJob('retry the jobs of'),
  input: z.object({ job_id: jobId }),
  output: jobResult,
  run: async (engine, caller, { job_id }) =>
    describeJob(engine, await retry(engine, caller, await findJob(engine, caller, job_id))),
});

function retry(engine: Engine, caller: Caller, old: Job): Promise<Job> {
  if (waitsForRetry(old)) return engine.transact((tx) => releaseJob(tx, old.id));
  if (old.state === 'delayed') return engine.transact((tx) => liftPause(tx, old));
  const refusal = (cause: string, hint: string) => new SquadError('validation_error', `${old.id} ${cause}.`, hint);
  if (old.parent?.kind === 'plan')
    throw refusal(
      `belongs to the task ${old.parent.task} of a plan`,
      `Use ${stepTo('tasks.decide', { action: 'reopen' })}.`,
    );
  if (old.parent?.kind === 'workflow')
    throw refusal(`is a step of ${old.parent.id}`, `Use ${stepTo('workflows.rerun', { job_id: old.parent.id })}.`);
  if (!isFinal(old.state) || old.state === 'completed') {
    const hint = isFinal(old.state) ? 'Send it again if you want it done twice.' : 'Wait for it, or cancel it first.';
    throw refusal(`is ${old.state}, so there is nothing to retry`, hint);
  }
  const again = engine.kindOf(old).retry?.(engine, caller, old);
  if (!again)
    throw refusal(`is a ${old.kind}, and only a turn, a command or a workflow can be retried`, 'Ask for it again.');
  return again.then((job) => noteRetry(engine, job));
}

export const markJobsSeen = operation({
  summary: 'Note that these results have reached their reader, so that the inbox no longer lists them as new',
  route: 'POST /v1/jobs/seen',
  effect: 'acts',
  access: ANYONE,
  input: z.object({ job_ids: z.array(z.string()) }),
  output: z.object({}),
  async run(engine, caller, { job_ids }) {
    await markSeen(engine, caller, job_ids);
    return {};
  },
});
