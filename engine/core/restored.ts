/**
 * Work that was restored from a backup. It may have been done since the backup was taken, so it waits until someone
 * retries it. Such a job is `delayed` with no time to go on at.
 */

import { stepTo } from '../base/index.ts';
import { isAsking, isFinal, type Job, waitsForRetry } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Transaction } from './engine.ts';
import { delay, move } from './transitions.ts';

/** Holds a restored job. One that waits for an answer, is being cancelled or only cleans up is left alone. */
export async function holdJob(tx: Transaction, job: Job): Promise<void> {
  if (job.started_at) job.restored = true;
  const waitsForAnswer = job.state === 'parked' && isAsking(job);
  if (isFinal(job.state) || waitsForAnswer || job.cancel_requested || tx.engine.kindOf(job).isCleanup) return;
  if (job.state === 'parked') await move(tx, job, 'resume');
  await delay(
    tx,
    job,
    `it was restored from a backup, and may have been done since; ${stepTo('jobs.retry', { job_id: job.id })} runs it`,
  );
}

/** Lets a held job run, in its turn. Its plan, if it has one, goes on by itself from then on. */
export async function releaseJob(tx: Transaction, id: string): Promise<Job> {
  const job = await tx.require(keys.job(id));
  if (!waitsForRetry(job)) return job;
  await move(tx, job, 'resume');
  if (job.parent) await tx.engine.managerOf(job)?.childReleased(tx, job.parent);
  return job;
}
