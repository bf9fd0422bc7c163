/** A job's whole life. Every change of state goes through `move`, inside the transaction that checked its cause. */

import { aboutJob } from '../model/events.ts';
import { isFinal, type Job, type JobState, statusOf } from '../model/job.ts';
import type { Subagent } from '../model/subagent.ts';
import { keys, scopes } from '../store/keys.ts';
import { timeScore } from '../store/store.ts';
import type { Transaction } from '../store/transaction.ts';
import { returnFromFallback } from '../turns/subagents/fallback-return.ts';
import { announce } from './notices.ts';
import { withdrawChoices } from './raise-choice.ts';

export const TRANSITIONS = {
  start: { from: ['queued', 'delayed'], to: 'running' },
  /** Its attempt ended and another follows at once. */
  requeue: { from: ['running'], to: 'queued' },
  delay: { from: ['queued', 'running', 'delayed'], to: 'delayed' },
  park: { from: ['running'], to: 'parked' },
  /** Its question was answered, or it was restored from a backup and has been retried. */
  resume: { from: ['parked', 'delayed'], to: 'queued' },
  complete: { from: ['running'], to: 'completed' },
  /** Its message was steered into the running turn. */
  join: { from: ['queued'], to: 'completed' },
  fail: { from: ['running'], to: 'failed' },
  /** It cannot start or go on, because its budget is spent or every try meets the same error. */
  refuse: { from: ['queued', 'delayed'], to: 'failed' },
  expire: { from: ['running'], to: 'timeout' },
  cancel: { from: ['queued', 'running', 'delayed', 'parked'], to: 'cancelled' },
} as const satisfies Record<string, { from: JobState[]; to: JobState }>;

export type Transition = keyof typeof TRANSITIONS;

export async function move(tx: Transaction, job: Job, transition: Transition): Promise<void> {
  const { from, to } = TRANSITIONS[transition];
  const before = job.state;
  if (!(from as readonly JobState[]).includes(before))
    throw new Error(`${job.id} cannot ${transition} while ${before}`);
  for (const scope of stateScopes(job)) tx.command('ZREM', keys.jobs(scope, before), job.id);
  job.state = to;
  if (to !== 'delayed') job.retry_at = undefined;
  job.pause_key = undefined;
  if (to !== 'delayed' && to !== 'cancelled') job.reason = undefined;
  if (before === 'running') {
    for (const slot of job.slots.splice(0)) tx.command('SREM', slot, job.id);
    if (job.kind !== 'close') tx.command('ZADD', keys.warm(job.host), timeScore(tx.now), job.subagent_id);
  }

  // A running job's processor tells BullMQ itself, and is delivered again if it dies first.
  if (before === 'running' && (to === 'parked' || isFinal(to))) tx.command('SREM', keys.unsettled(job.host), job.id);
  else if (before !== 'running' && (transition === 'resume' || isFinal(to))) needsProcessor(tx, job);

  if (isFinal(to)) await finish(tx, job);
  recordState(tx, job);
  announce(tx, job, before);
  if (job.task && (to === 'parked' || to === 'delayed' || transition === 'resume' || isFinal(to))) {
    tx.emit({ type: 'plan', plan_id: job.task.plan_id, session_id: job.session_id, host: job.host, due: true });
  }
}

/** Lists the job under its state and tells those who wait. */
export function recordState(tx: Transaction, job: Job): void {
  for (const scope of stateScopes(job)) tx.command('ZADD', keys.jobs(scope, job.state), timeScore(tx.now), job.id);
  const { state, kind, alias, cli, host, queue } = job;
  tx.emit({ type: 'job', ...aboutJob(job), state, status: statusOf(job), kind, alias, cli, host, queue });
}

function stateScopes(job: Job) {
  return job.scopes.filter((scope) => scope !== scopes.session(job.session_id));
}

function needsProcessor(tx: Transaction, job: Job): void {
  tx.command('SADD', keys.unsettled(job.host), job.id);
  tx.rescheduled.add(job.id);
}

async function finish(tx: Transaction, job: Job): Promise<void> {
  job.finished_at = tx.now;
  job.runnable = false;
  if (job.delivery) tx.command('DEL', keys.text(job.delivery.id));
  job.delivery = undefined;
  await withdrawChoices(tx, job);

  const subagent = await tx.require(keys.subagent(job.subagent_id));
  subagent.mailbox = subagent.mailbox.filter((id) => id !== job.id);
  subagent.last_seen_at = tx.now;
  returnFromFallback(job, subagent);
  if (job.state === 'cancelled' && !job.started_at && subagent.latest_job_id === job.id) await stepBack(tx, subagent);
  if (subagent.conversation.worked) subagent.conversation.established = true;
  if (job.kind === 'spawn' && job.state !== 'completed') await abandon(tx, subagent);
  await advanceMailbox(tx, subagent);
}

/** A job that was taken back before it began says nothing of a subagent that has other work ahead. */
async function stepBack(tx: Transaction, subagent: Subagent): Promise<void> {
  for (const id of subagent.mailbox.toReversed()) {
    if ((await tx.require(keys.job(id))).kind === 'close') continue;
    subagent.latest_job_id = id;
    return;
  }
}

/** A spawn that did not succeed frees its alias, and takes with it what was sent meanwhile. */
async function abandon(tx: Transaction, subagent: Subagent): Promise<void> {
  subagent.closed_at ??= tx.now;
  for (const id of subagent.mailbox.toReversed()) {
    const job = await tx.require(keys.job(id));
    if (job.kind === 'close') continue;
    job.reason = 'its subagent did not start';
    await move(tx, job, 'cancel');
  }
}

/** Lets the first job in the mailbox run. */
export async function advanceMailbox(tx: Transaction, subagent: Subagent): Promise<void> {
  const [first] = subagent.mailbox;
  if (!first || subagent.held) return;
  const job = await tx.require(keys.job(first));
  if (job.runnable) return;
  job.runnable = true;
  needsProcessor(tx, job);
}
