/** The steps that every attempt has, whatever its job's kind: taking the job, recording its run, and trying again. */

import type { Answer } from '../../adapters/common/adapter.ts';
import { checkNotFull } from '../base/index.ts';
import {
  type Attempt,
  isAsking,
  isDelayOver,
  isReady,
  type Job,
  type JournalEntry,
  type PastAttempt,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import { end, loggedReply } from './ending.ts';
import type { Engine, Transaction } from './engine.ts';
import { lineUp } from './line.ts';
import { logNotice } from './log.ts';
import { spendingProblem } from './spending.ts';
import { delay, move } from './transitions.ts';

const KEPT_ATTEMPTS = 20;

/**
 * Makes `owner` the job's processor: of its open attempt if it has one, and else of a new one. A job that may not run
 * now comes back in another state than `running`, and one that was pruned as undefined.
 */
export async function takeJob(engine: Engine, jobId: string, owner: string): Promise<Job | undefined> {
  const { job, hasStarted } = await engine.transact(async (tx) => {
    const job = await tx.read(keys.job(jobId));
    if (!job) return {};
    if (isDelayOver(job, tx.now)) await move(tx, job, 'resume');
    // A job of an older format, or from an import, may not have been in line yet.
    lineUp(tx, job);
    const hasStarted = isReady(job) && (await start(tx, job));
    if (job.state === 'running' && job.attempt) job.attempt.owner = owner;
    return { job, hasStarted };
  });
  return (job && hasStarted && (await engine.kindOf(job).begun?.(engine, job))) || job;
}

async function start(tx: Transaction, job: Job): Promise<boolean> {
  const kind = tx.engine.kindOf(job);
  if (!kind.isCleanup) checkNotFull(tx.engine.home);
  const spent = await spendingProblem(tx, job);
  if (spent) await end({ tx, job }, 'fail', await loggedReply({ tx, job }), spent);
  else await kind.begin(tx, job);
  if (!isReady(job)) return false;
  job.started_at ??= tx.now;
  job.running_since = tx.now;
  await move(tx, job, 'start');
  return true;
}

export function newAttempt({ now }: Transaction, run: number): Attempt {
  return { run, owner: '', cursor: 0, worked_ms: 0, started_at: now };
}

export function isOwnedBy(job: Job, owner: string): boolean {
  return job.state === 'running' && job.attempt?.owner === owner;
}

/** Folds a keeper's journal, up to `cursor`, into the records. Nothing is written unless `owner` is still the processor. */
export function recordEntries<J extends Job>(
  engine: Engine,
  { id }: J,
  owner: string,
  entries: JournalEntry[],
  cursor: number,
): Promise<J> {
  return engine.transact(async (tx) => {
    const job = (await tx.require(keys.job(id))) as J;
    const { attempt } = job;
    if (!attempt || !isOwnedBy(job, owner)) return job;
    attempt.cursor = cursor;
    attempt.worked_ms = entries.reduce((most, { worked }) => Math.max(most, worked), attempt.worked_ms);
    Object.assign(job.setbacks, { errors: undefined, last_error: undefined });
    await engine.kindOf(job).record?.(tx, job, attempt, entries);
    return job;
  });
}

/** Moves the open attempt into the job's history. */
export function closeAttempt(
  tx: Transaction,
  job: Job,
  { started_at, worked_ms }: Attempt,
  how: Omit<PastAttempt, 'started_at' | 'ended_at'>,
): void {
  job.history = [...job.history, { ...how, started_at, ended_at: tx.now, used: job.usage }].slice(-KEPT_ATTEMPTS);
  job.worked_ms += worked_ms;
  job.attempt = undefined;
}

/** Schedules another attempt: once the open questions are answered, at the time `at`, or at once. */
export function tryAgain({ tx, job }: { tx: Transaction; job: Job }, reason: string, at?: number): Promise<void> {
  logNotice(tx, job, reason);
  if (isAsking(job)) return move(tx, job, 'park');
  return at === undefined ? move(tx, job, 'requeue') : delay(tx, job, reason, at);
}

/** The answers for the requests that a job's keeper still holds in this run. */
export async function owedAnswers(
  { store }: Engine,
  job: Job,
  { run }: Attempt,
): Promise<{ ask: number; answers: Answer[] }[]> {
  const held = job.choices.filter(({ ask, taken }) => ask?.run === run && !taken);
  const asks = new Set(held.flatMap(({ ask }) => ask?.id ?? []));
  return Promise.all(
    [...asks].map(async (ask) => {
      const choices = await store.readAll(
        held.filter((raised) => raised.ask?.id === ask).map(({ id }) => keys.choice(id)),
      );
      return { ask, answers: choices.map(({ answer }) => ({ selected: answer?.selected, text: answer?.text })) };
    }),
  );
}
