import { z } from 'zod';
import { operation } from '../api/operation.ts';
import { describeJob } from '../api/views/job.ts';
import { waitOptionsOf } from '../model/caller.ts';
import { aboutJob } from '../model/events.ts';
import { foundJob, isFinal, type Job } from '../model/job.ts';
import { keys } from '../store/keys.ts';
import type { Transaction } from '../store/transaction.ts';
import { awaitJobs } from './await.ts';
import { end, loggedReply } from './ending.ts';
import { checkMayDirect, jobsBelow } from './family.ts';
import { wholeJobId } from './prefixes.ts';
import { move } from './transitions.ts';
import { markForEviction } from './warm.ts';

/** Enough for a CLI that ignores the request and has to be killed, and for a dead worker to be replaced. */
export const CANCEL_WAIT_MS = 20_000;

/** A job that waits ends at once. A running one is marked, and ends when its processor has ended the CLI. */
export async function requestCancel(tx: Transaction, job: Job, reason: string): Promise<void> {
  if (isFinal(job.state) || job.kind === 'close') return;
  if (job.state === 'running') job.cancel_requested ??= reason;
  else if (job.started_at || job.state === 'delayed') {
    job.cancel_requested = reason;
    await end({ tx, job }, 'cancel', await loggedReply({ tx, job }));
  } else {
    job.reason = reason;
    await move(tx, job, 'cancel');
  }
  tx.emit({ type: 'control', ...aboutJob(job) });
  if (job.started_at) await cancelBelow(tx, job);
}

/** Ends all that a turn handed out, and sends the idle CLIs below it away. */
export async function cancelBelow(tx: Transaction, job: Job): Promise<void> {
  for (const below of await jobsBelow(tx, job.subagent_id)) {
    if (!below.cancel_requested) await requestCancel(tx, below, `${job.id} above it was stopped`);
  }
  for (const id of (await tx.require(keys.subagent(job.subagent_id))).descendants ?? []) {
    markForEviction(tx, await tx.require(keys.subagent(id)));
  }
}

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
    const below = job.started_at && !wasFinal ? await jobsBelow(tx, job.subagent_id) : [];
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
