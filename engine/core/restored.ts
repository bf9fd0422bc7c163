/**
 * Work that was restored from a backup. It may have been done since the backup was taken, so it waits until someone
 * retries it. Such a job is `delayed` with no time to go on at.
 */

import { isFinal, type Job, waitsForRetry } from '../model/job.ts';
import type { Plan } from '../model/plan.ts';
import { isLive } from '../plans/schedule.ts';
import { keys } from '../store/keys.ts';
import type { Transaction } from '../store/transaction.ts';
import { move } from './transitions.ts';

/** Leaves alone what will not run by itself, or does no work: a question that waits, a cancel and a close. */
export async function holdJob(tx: Transaction, job: Job): Promise<void> {
  if (job.kind === 'turn' && job.started_at) job.restored = true;
  const isAsking = job.state === 'parked' && job.choices.some(({ pending }) => pending);
  if (isFinal(job.state) || isAsking || job.cancel_requested || job.kind === 'close') return;
  if (job.state === 'parked') await move(tx, job, 'resume');
  await move(tx, job, 'delay');
  job.retry_at = undefined;
  job.reason = `it was restored from a backup, and may have been done since; \`squad jobs retry ${job.id}\` runs it`;
}

/** Each job that the plan starts from now on is held too, so there is always one to retry. */
export function holdPlan(plan: Plan): void {
  if (isLive(plan)) plan.restored = true;
}

/** Lets a held job run, in its turn. Its plan, if it has one, goes on by itself from then on. */
export async function releaseJob(tx: Transaction, id: string): Promise<Job> {
  const job = await tx.require(keys.job(id));
  if (!waitsForRetry(job)) return job;
  await move(tx, job, 'resume');
  const plan = job.task && (await tx.read(keys.plan(job.task.plan_id)));
  if (plan) plan.restored = undefined;
  return job;
}
