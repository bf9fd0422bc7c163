import { z } from 'zod';
import { SquadError } from '../base/errors.ts';
import { iso } from '../base/ids.ts';
import { awaitJobs } from '../core/await.ts';
import { CANCEL_WAIT_MS, jobsBelow, requestCancel } from '../core/cancel.ts';
import type { Engine } from '../core/engine.ts';
import { checkMayDirect } from '../core/family.ts';
import { readBatches } from '../core/log.ts';
import { findJob, wholeJobId } from '../core/prefixes.ts';
import { releaseJob } from '../core/restored.ts';
import { findSession, listing } from '../core/sessions.ts';
import { type Caller, scopeOf, waitOptionsOf } from '../model/caller.ts';
import { isFinal, JOB_STATES, waitsForRetry } from '../model/job.ts';
import { asTurn, foundJob, type Job } from '../model/job-kinds.ts';
import { keys } from '../store/keys.ts';
import { liftPause } from '../turns/attempts/pause.ts';
import { operation } from './operation.ts';
import { describeJob, jobRows } from './views/job.ts';

export const listJobs = operation(
  z.object({ ...listing, state: z.enum(JOB_STATES).optional() }),
  async (engine, caller, args) => {
    const { session_id, state, limit } = args;
    if (session_id) await findSession(engine, caller, session_id);
    // Sessions are small, so they have no index by state.
    const index = keys.jobs(scopeOf(caller, args), session_id ? undefined : state);
    const where = state && ((job: Job) => job.state === state);
    return jobRows(engine, await engine.store.newest(index, keys.job, { limit, where }));
  },
);

export const showJob = operation(z.object({ job_id: z.string() }), async (engine, caller, { job_id }) => {
  const job = await findJob(engine, caller, job_id);
  return {
    ...(await describeJob(engine, job)),
    prompt: job.kind === 'turn' && job.message_id ? await engine.store.text(job.message_id) : job.summary,
    images: asTurn(job)?.images?.map(({ name, media_type, bytes }) => ({ name, media_type, bytes })),
    joined: asTurn(job)?.joined,
    history: job.history.map(({ cli, end, cause, started_at, ended_at }) => ({
      cli,
      end,
      cause,
      started_at: iso(started_at),
      ended_at: iso(ended_at),
    })),
  };
});

export const getJobLog = operation(
  z.object({ job_id: z.string(), after: z.int().nonnegative().default(0).describe('The cursor of the call before') }),
  async (engine, caller, { job_id, after }) => {
    const { id, state, output } = await findJob(engine, caller, job_id);
    const entries = await readBatches(engine, id, after + 1, output.batches);
    return { job_id: id, state, entries, cursor: output.batches };
  },
);

export const cancelJob = operation(z.object({ job_id: z.string() }), async (engine, caller, { job_id }) => {
  const id = await wholeJobId(engine, caller, job_id);
  const {
    job: requested,
    wasFinal,
    below,
  } = await engine.transact(async (tx) => {
    const job = foundJob(id, await tx.read(keys.job(id)));
    await checkMayDirect(engine, caller, job, 'cancel the jobs of');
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
  return { ...(await describeJob(engine, job)), cancel };
});

/** Sends a job's request again, as a new job. One that is only delayed is tried now. */
export const retryJob = operation(z.object({ job_id: z.string() }), async (engine, caller, { job_id }) => {
  const old = await findJob(engine, caller, job_id);
  await checkMayDirect(engine, caller, old, 'retry the jobs of');
  return describeJob(engine, await retry(engine, caller, old));
});

function retry(engine: Engine, caller: Caller, old: Job): Promise<Job> {
  if (waitsForRetry(old)) return engine.transact((tx) => releaseJob(tx, old.id));
  if (old.state === 'delayed') return engine.transact((tx) => liftPause(tx, old));
  const refusal = (cause: string, hint: string) => new SquadError('validation_error', `${old.id} ${cause}.`, hint);
  if (old.parent?.kind === 'plan')
    throw refusal(`belongs to the task ${old.parent.task} of a plan`, 'Use `squad tasks reopen`.');
  if (!isFinal(old.state) || old.state === 'completed') {
    const hint = isFinal(old.state) ? 'Send it again if you want it done twice.' : 'Wait for it, or cancel it first.';
    throw refusal(`is ${old.state}, so there is nothing to retry`, hint);
  }
  const again = engine.kindOf(old).retry?.(engine, caller, old);
  if (!again) throw refusal(`is a ${old.kind}, and only a turn or a command can be retried`, 'Ask for it again.');
  return again;
}
