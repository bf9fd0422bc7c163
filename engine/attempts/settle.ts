/** What becomes of a job when an attempt ends. */

import type { Question } from '../../adapters/adapter.ts';
import type { Failure } from '../../adapters/failure.ts';
import { oneLine } from '../../adapters/text.ts';
import { extractChoices } from '../choices/blocks.ts';
import { raiseChoice } from '../choices/raise.ts';
import { contextReport } from '../context/guard.ts';
import { REPORT_PREFIX } from '../context/level.ts';
import { cancelBelow } from '../jobs/cancel.ts';
import { end, keepReply, loggedReply } from '../jobs/ending.ts';
import { addNotice } from '../jobs/job.ts';
import { logNotice } from '../jobs/log.ts';
import { readOutput } from '../jobs/schema.ts';
import { move } from '../jobs/transitions.ts';
import { postNotice } from '../notices/announce.ts';
import { keepFindings } from '../plans/evidence.ts';
import { keys } from '../store/keys.ts';
import { pauseCli, pauseReason, staggeredEnd } from './pause.ts';
import { emptyReply, keptDying, outputInvalid, problemFor, timedOut, worktreeBroken } from './problems.ts';
import type { Recording } from './record.ts';
import type { RunOutcome } from './run.ts';

const KEPT_ATTEMPTS = 20;
/** A job that kills its keeper, by filling memory for instance, must not do so for ever. */
const MAX_RECOVERIES = 20;
/** About a day, for a limit that never says when it lifts. */
const MAX_LIMITS = 100;
const CAUSE_CHARS = 300;

export async function settle(recording: Recording, outcome: RunOutcome): Promise<void> {
  const { tx, job, attempt } = recording;
  const cause = outcome.end === 'failed' ? oneLine(outcome.failure.message, CAUSE_CHARS) : undefined;
  const spent = outcome.end === 'failed' && outcome.failure.kind === 'transient';
  job.history = [
    ...job.history,
    { cli: job.cli, started_at: attempt.started_at, ended_at: tx.now, end: outcome.end, cause, spent },
  ].slice(-KEPT_ATTEMPTS);
  job.setbacks.failures += Number(spent);
  job.worked_ms += attempt.worked_ms;
  job.attempt = undefined;

  if (outcome.end === 'done') return move(tx, job, 'complete');
  if (outcome.end === 'found') {
    const problem = await keepFindings(recording, outcome.result);
    return problem ? end(recording, 'fail', '', problem) : move(tx, job, 'complete');
  }
  if (outcome.end === 'completed') return settleReply(recording, outcome.reply, outcome.questions);
  const partial = 'partial' in outcome ? outcome.partial : '';
  if (outcome.end === 'cancelled' || job.cancel_requested)
    return end(recording, 'cancel', partial || (await loggedReply(recording)));
  if (outcome.end === 'broken') return end(recording, 'fail', '', worktreeBroken(job, outcome.message));
  if (outcome.end === 'timeout') {
    await cancelBelow(tx, job);
    return end(recording, 'expire', partial, timedOut(job));
  }
  if (outcome.end === 'failed') return settleFailure(recording, outcome.failure, partial);
  if (outcome.end === 'suspended') return tryAgain(recording, 'Squad stopped the CLI; the conversation goes on.');
  const recoveries = ++job.setbacks.recoveries;
  if (recoveries > MAX_RECOVERIES) return end(recording, 'fail', '', keptDying(job));
  return tryAgain(
    recording,
    'The keeper died; the conversation goes on in a new one.',
    recoveries > 3 ? tx.now + backoff(recoveries - 3, 250, 10_000) : undefined,
  );
}

async function settleReply(recording: Recording, reply: string, questions: Question[] = []): Promise<void> {
  const { tx, job, subagent } = recording;
  const { text, asked } = extractChoices(reply);
  subagent.conversation.established = true;
  if (job.delivery) tx.command('DEL', keys.text(job.delivery.id));
  job.delivery = undefined;
  // What is left was asked in this turn, which ended without its answer.
  job.choices = job.choices.filter(({ taken, told }) => !taken && !told);
  for (const question of [...asked, ...questions]) {
    raiseChoice(tx, job, question);
    logNotice(tx, job, `Asks: ${question.question}`);
  }

  if (job.choices.length > 0 && job.cancel_requested) return end(recording, 'cancel', text);
  if (job.choices.length === 0 && text.trim() === '') return end(recording, 'fail', '', emptyReply(job));
  job.reply_id = undefined;
  keepReply(recording, text);
  reportContext(recording);
  if (job.choices.length === 0) return settleOutput(recording, text);
  return move(tx, job, job.choices.some(({ pending }) => pending) ? 'park' : 'requeue');
}

/** A reply that does not fit its schema goes back once. */
async function settleOutput(recording: Recording, reply: string): Promise<void> {
  const { tx, job } = recording;
  const read = job.schema && (await readOutput(reply, await tx.store.text(job.id)));
  if (!job.schema || !read || 'output' in read) return move(tx, job, 'complete');
  const faults = oneLine(read.faults, 2000);
  if (job.cancel_requested) return end(recording, 'cancel', '');
  if (job.schema.faults) return end(recording, 'fail', '', outputInvalid(job, faults));
  job.schema.faults = faults;
  return tryAgain(recording, `The reply does not fit the schema, so it goes back once: ${faults}`);
}

/** In the result for whoever sent the job, and as a notice for whoever started the subagent. */
function reportContext({ tx, job, subagent }: Recording): void {
  const text = contextReport(subagent);
  if (!text) return;
  // It replaces the warning that the send carried, which has the older figures.
  job.notices = job.notices.filter((notice) => !notice.startsWith(REPORT_PREFIX));
  addNotice(job, text);
  const { spawner } = subagent;
  if (spawner && spawner.id !== job.sender?.id) postNotice(tx, job.session_id, subagent.id, { text, to: spawner });
}

async function settleFailure(recording: Recording, failure: Failure, partial: string): Promise<void> {
  const { tx, job, subagent } = recording;
  const { setbacks } = job;
  const cause = oneLine(failure.message, CAUSE_CHARS);
  if (failure.kind === 'transient' && setbacks.failures < job.settings.attempts) {
    return tryAgain(
      recording,
      `attempt ${setbacks.failures} failed: ${cause}`,
      tx.now + backoff(setbacks.failures, 2000, 120_000),
    );
  }
  if (failure.kind === 'offline' || failure.kind === 'overloaded') {
    return tryAgain(
      recording,
      `the model's service cannot be reached: ${cause}`,
      tx.now + backoff(++setbacks.outages, 2000, 60_000),
    );
  }
  if (failure.kind === 'rate_limit' && ++setbacks.limits <= (job.settings.pauses ?? MAX_LIMITS)) {
    // A reset that has already passed would otherwise bring the job straight back, again and again.
    const named =
      failure.resetAt !== undefined && (failure.resetAt > tx.now || setbacks.limits < 3) ? failure.resetAt : undefined;
    const pause = await pauseCli(tx, job.host, {
      cli: job.cli,
      cause,
      until: named ?? tx.now + backoff(setbacks.limits, 10_000, 900_000),
    });
    // With a fallback it returns at once, and the next start looks for a CLI that can take over.
    return tryAgain(
      recording,
      pauseReason(pause),
      subagent.fallback.length > 0 ? undefined : staggeredEnd(pause, tx.now),
    );
  }
  return end(recording, 'fail', partial, problemFor(job, subagent, failure));
}

/** Doubles with each try. Jittered, so that jobs which failed together do not return together. */
function backoff(tries: number, firstMs: number, maxMs: number): number {
  return Math.round(Math.min(firstMs * 2 ** (tries - 1), maxMs) * (0.5 + Math.random() / 2));
}

async function tryAgain({ tx, job }: Recording, reason: string, at?: number): Promise<void> {
  logNotice(tx, job, reason);
  if (job.choices.some(({ pending }) => pending)) return move(tx, job, 'park');
  if (at === undefined) return move(tx, job, 'requeue');
  await move(tx, job, 'delay');
  job.reason = reason;
  job.retry_at = at;
}
