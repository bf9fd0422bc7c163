/** A subagent does one thing at a time, in the order sent. Its mailbox holds its unfinished jobs, and only the first may run. */

import { MAX_MAILBOX_JOBS, SquadError } from '../base/index.ts';
import type { JobSettings, Subagent, SubagentJob, SubagentJobBase } from '../model/index.ts';
import { cliQueueName, keys } from '../store/index.ts';
import { type JobRequest, newJob, storeJob } from './accept.ts';
import { checkBudget } from './budget.ts';
import type { Transaction } from './engine.ts';
import { checkOpen } from './find-subagent.ts';
import { lineUp } from './line.ts';

/** The fields of a new job for this subagent that do not depend on its kind. */
export function newSubagentJob(tx: Transaction, subagent: Subagent, request: JobRequest): SubagentJobBase {
  const { id, alias, session_id, host, scopes, setup, conversation, ancestors } = subagent;
  return {
    ...newJob(tx, { session_id, host, scopes, queue: cliQueueName(host, setup.cli) }, request),
    subagent_id: id,
    alias,
    cli: setup.cli,
    profile: setup.profile,
    model: conversation.model ?? setup.model,
    depth: ancestors.length,
  };
}

/** Refuses more work for a subagent that is closed or full, or whose session has spent its budget. */
export async function checkTakesWork(tx: Transaction, subagent: Subagent, { budget }: JobSettings): Promise<void> {
  checkOpen(subagent);
  if (subagent.mailbox.length >= MAX_MAILBOX_JOBS) {
    throw new SquadError(
      'input_too_large',
      `"${subagent.alias}" already has ${MAX_MAILBOX_JOBS} unfinished jobs, which is the limit.`,
      'Wait for some to finish, cancel some, or use another subagent.',
    );
  }
  await checkBudget(tx.store, subagent.session_id, budget);
}

/** Stores a job in its subagent's mailbox. An urgent one goes before those that wait, but never before one that has begun. */
export async function addToMailbox<J extends SubagentJob>(tx: Transaction, subagent: Subagent, job: J): Promise<J> {
  const { mailbox } = subagent;
  mailbox.splice(job.urgent ? await urgentPlace(tx, mailbox) : mailbox.length, 0, job.id);
  job.runnable = mailbox[0] === job.id && !subagent.held;
  if (!tx.engine.kindOf(job).isCleanup) subagent.latest_job_id = job.id;
  storeJob(tx, job);
  return job;
}

/** The place behind the job that has begun, and behind the urgent ones that were sent earlier. */
async function urgentPlace(tx: Transaction, mailbox: string[]): Promise<number> {
  for (const [place, id] of mailbox.entries()) {
    const { runnable, urgent } = await tx.require(keys.subagentJob(id));
    if (!runnable && !urgent) return place;
  }
  return mailbox.length;
}

/** Takes a job that has ended out of its mailbox. */
export async function leaveMailbox(tx: Transaction, subagent: Subagent, job: SubagentJob): Promise<void> {
  subagent.mailbox = subagent.mailbox.filter((id) => id !== job.id);
  subagent.last_seen_at = tx.now;
  if (job.state !== 'cancelled' || job.started_at || subagent.latest_job_id !== job.id) return;
  // A job that was cancelled before it began should not give the subagent its status, so one in the mailbox does.
  for (const id of subagent.mailbox)
    if (!tx.engine.kindOf(await tx.require(keys.job(id))).isCleanup) subagent.latest_job_id = id;
}

/** Lets the first job in the mailbox join the line. */
export async function advanceMailbox(tx: Transaction, subagent: Subagent): Promise<void> {
  const [first] = subagent.mailbox;
  if (!first || subagent.held) return;
  const job = await tx.require(keys.job(first));
  if (job.runnable) return;
  job.runnable = true;
  lineUp(tx, job);
  if (!job.lane) tx.syncJob(job);
}
