import { z } from 'zod';
import { SquadError } from '../base/errors.ts';
import { asNames } from '../base/input/lenient.ts';
import { MAX_BATCH_TASKS } from '../base/limits.ts';
import { awaitJob, awaitJobs } from '../core/await.ts';
import type { Engine } from '../core/engine.ts';
import { checkDescendant, checkMayDirect, checkMayWait, delegatingTurn } from '../core/family.ts';
import { findSubagent, type SubagentRef, subagentRef } from '../core/find-subagent.ts';
import { senderOf } from '../core/notices.ts';
import { findJob, wholeJobId } from '../core/prefixes.ts';
import { resumeIfAnswered } from '../core/resolve-choice.ts';
import { markShown } from '../core/shown.ts';
import { type Caller, waitOptionsOf } from '../model/caller.ts';
import { aboutJob } from '../model/events.ts';
import { jobSettingsOf } from '../model/job.ts';
import { foundJob, type Job } from '../model/job-kinds.ts';
import type { WaitOptions } from '../store/feed.ts';
import { keys } from '../store/keys.ts';
import { acceptTurn, configFor } from '../turns/requests/turn.ts';
import { operation } from './operation.ts';
import { describeJob, type JobResult } from './views/job.ts';
import { outputCount } from './views/progress.ts';

/** A front may give a longer list as ids alone, so the questions in one do not count as shown. */
const RESULTS_READ_IN_FULL = 20;

export const waitForSubagent = operation(
  z.object({
    ...subagentRef,
    job_id: z.string().optional(),
    job_ids: z.preprocess(asNames, z.array(z.string()).min(1).max(MAX_BATCH_TASKS)).optional(),
    until: z.enum(['all', 'any']).default('all'),
    timeout_ms: z.int().positive().default(300_000),
    after_message_id: z.string().optional(),
    after_output_event_count: outputCount,
  }),
  async (
    engine,
    caller,
    { job_id, job_ids, until, timeout_ms, after_message_id, after_output_event_count, ...ref },
  ) => {
    const waitOptions = waitOptionsOf(caller, timeout_ms);
    if (job_ids) {
      const jobs = await awaitJobs(
        engine,
        await Promise.all(job_ids.map((id) => jobToWaitFor(engine, caller, id))),
        until,
        waitOptions,
      );
      return { results: await resultsOf(engine, caller, jobs) };
    }
    if (after_message_id && !(await engine.store.hasAny(keys.text(after_message_id)))) {
      throw new SquadError(
        'validation_error',
        `There is no message ${after_message_id}.`,
        'Leave after_message_id out to wait for the latest turn.',
      );
    }
    const job = await jobToWaitFor(engine, caller, job_id ?? (await latestTurn(engine, caller, ref)));
    return awaitResult(engine, caller, job, waitOptions, after_output_event_count);
  },
);

/** Waiting is also the word to go on, for a job whose choices were answered with `resume: false`. */
export async function jobToWaitFor(engine: Engine, caller: Caller, word: string): Promise<Job> {
  const id = await wholeJobId(engine, caller, word);
  return engine.transact(async (tx) => {
    const job = foundJob(id, await tx.read(keys.job(id)));
    await checkMayWait(engine, caller, job);
    await resumeIfAnswered(tx, job);
    return job.kind === 'turn' && job.joined ? tx.require(keys.job(job.joined)) : job;
  });
}

/** The id of a subagent's latest turn. For one that was only spawned, this starts the turn that has its assignment. */
async function latestTurn(engine: Engine, caller: Caller, ref: SubagentRef): Promise<string> {
  const target = await findSubagent(engine, caller, ref);
  const settings = jobSettingsOf(configFor(engine, caller, target));
  const job = await engine.transact(async (tx) => {
    const subagent = await tx.require(keys.subagent(target.id));
    const latest = await tx.require(keys.job(subagent.latest_job_id ?? ''));
    if (latest.kind !== 'spawn' || subagent.closed_at) return latest;
    checkDescendant(caller, subagent, 'wait for');
    return acceptTurn(tx, subagent, {
      parent: await delegatingTurn(tx, caller),
      about: latest.summary,
      settings,
      sender: senderOf(engine, caller),
    });
  });
  return job.id;
}

/** Like a wait, but it is no word to go on. The caller's own limit says how long it may take. */
export const pollJob = operation(z.object({ job_id: z.string() }), async (engine, caller, { job_id }) => {
  const job = await findJob(engine, caller, job_id);
  await checkMayWait(engine, caller, job);
  return awaitResult(engine, caller, job, waitOptionsOf(caller));
});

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

/** Ends every wait for a job, which goes on in the background. */
export const detachJob = operation(z.object({ job_id: z.string() }), async (engine, caller, { job_id }) => {
  const id = await wholeJobId(engine, caller, job_id);
  const job = await engine.transact(async (tx) => {
    const job = foundJob(id, await tx.read(keys.job(id)));
    await checkMayDirect(engine, caller, job, 'detach the jobs of');
    tx.emit({ type: 'detach', ...aboutJob(job) });
    return job;
  });
  return describeJob(engine, job);
});
