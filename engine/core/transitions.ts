/** Changes a job's state. Every such change goes through here, inside the transaction that checked its cause. */

import {
  aboutJob,
  hasSubagent,
  isFinal,
  type Job,
  type JobState,
  jobAbove,
  scopes,
  statusOf,
  TRANSITIONS,
  type Transition,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Transaction } from './engine.ts';
import { noteEnd, notePause } from './happenings.ts';
import { leaveLineAndSlots, lineUp } from './line.ts';
import { advanceMailbox, leaveMailbox } from './mailbox.ts';
import { announce } from './notices.ts';
import { withdrawChoices } from './raise-choice.ts';
import { countAsWarm } from './warm.ts';

export async function move(tx: Transaction, job: Job, transition: Transition): Promise<void> {
  const { from, to } = TRANSITIONS[transition];
  const before = job.state;
  if (!(from as readonly JobState[]).includes(before))
    throw new Error(`${job.id} cannot ${transition} while ${before}`);

  for (const scope of stateScopes(job)) tx.unindex(keys.jobs(scope, before), job.id);
  job.state = to;
  job.retry_at = undefined;
  job.pause_key = undefined;
  if (to !== 'cancelled') job.reason = undefined;
  if (to === 'queued') lineUp(tx, job);
  else if (to !== 'running') leaveLineAndSlots(tx, job);
  if (hasSubagent(job)) countAsWarm(tx, job, before);
  if (isFinal(to)) await finish(tx, job);
  // A running job's processor tells BullMQ itself, and is delivered again if it dies first.
  if (before !== 'running' && to !== 'running') tx.syncJob(job);

  recordState(tx, job);
  announce(tx, job, before);
  const manager = tx.engine.managerOf(job);
  if (job.parent && manager && transition !== 'start' && transition !== 'requeue') {
    await manager.childMoved(tx, job.parent, job);
    if (isFinal(to)) tx.wake(job.host, job.parent.kind, job.parent.id);
  }
}

/** Delays a job until `at`. Without a time, the job waits until someone retries it. */
export async function delay(tx: Transaction, job: Job, reason: string, at?: number): Promise<void> {
  await move(tx, job, 'delay');
  job.reason = reason;
  job.retry_at = at;
  if (at === undefined) return;
  tx.syncJob(job, at);
  notePause(tx, job, at);
}

/** Lists the job under its state, and tells those who wait. */
export function recordState(tx: Transaction, job: Job): void {
  for (const scope of stateScopes(job)) tx.index(keys.jobs(scope, job.state), job.id);
  const { state, kind, host, queue } = job;
  tx.emit({ type: 'job', ...aboutJob(job), state, status: statusOf(job), kind, host, queue });
}

/** Tells those who wait, and its sender, that a job has begun or ceased to ask while its state stayed the same. */
export function recordAsking(tx: Transaction, job: Job): void {
  recordState(tx, job);
  announce(tx, job, 'parked');
}

/** Gives the scopes that index the job by state. Sessions are small, so they have no such index. */
function stateScopes(job: Job) {
  return job.scopes.filter((scope) => scope !== scopes.session(job.session_id));
}

async function finish(tx: Transaction, job: Job): Promise<void> {
  job.finished_at = tx.now;
  job.runnable = false;
  await withdrawChoices(tx, job);
  const above = jobAbove(job);
  if (above) tx.removeMember(keys.children(above), job.id);
  const subagent = hasSubagent(job) && (await tx.require(keys.subagent(job.subagent_id)));
  if (subagent) await leaveMailbox(tx, subagent, job);
  await tx.engine.kindOf(job).ended?.(tx, job);
  if (subagent) await advanceMailbox(tx, subagent);
  await noteEnd(tx, job);
  if (job.started_by) tx.wake(job.started_by.host, job.started_by.kind, job.started_by.id);
}
