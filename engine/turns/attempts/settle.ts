/** What becomes of a job when an attempt ends. */

import type { Failure, FailureKind } from '../../../adapters/common/failure.ts';
import { oneLine } from '../../../adapters/text/text.ts';
import { REPORT_PREFIX } from '../../config/context/level.ts';
import { readCliEnvironment } from '../../config/environments/files.ts';
import { cancelBelow } from '../../core/cancel.ts';
import { end, keepReply, loggedReply } from '../../core/ending.ts';
import { logNotice } from '../../core/log.ts';
import { postNotice } from '../../core/notices.ts';
import { raiseChoice } from '../../core/raise-choice.ts';
import { move } from '../../core/transitions.ts';
import { extractChoices } from '../../model/choice-blocks.ts';
import { addNotice } from '../../model/job.ts';
import { afterSetback } from '../../model/retry-policy.ts';
import type { Completed, RunOutcome } from '../../model/run.ts';
import { cliOf } from '../../model/subagent.ts';
import { judgeTurn } from '../../model/turn-checks.ts';
import { keepFindings } from '../../plans/evidence.ts';
import { closingQuestion } from '../../plans/report.ts';
import { readOutput } from '../content/output-schema.ts';
import { afterSync } from '../requests/sync.ts';
import { contextReport } from '../subagents/context-guard.ts';
import { isOnUntriedFallback } from '../subagents/fallback-return.ts';
import { dropDelivery, ruleOutFallback } from './handover.ts';
import { pauseReason, staggered, startPause } from './pause.ts';
import {
  emptyReply,
  keptDying,
  outputInvalid,
  problemFor,
  stalled,
  submoduleChanged,
  timedOut,
  worktreeBroken,
} from './problems.ts';
import type { Recording } from './record.ts';

const KEPT_ATTEMPTS = 20;
const CAUSE_CHARS = 300;
const OUTAGES: Partial<Record<FailureKind, string>> = {
  offline: "the model's service cannot be reached",
  overloaded: "the model's service is overloaded",
};
/** These are not the fault of a fallback. Another must not be used to get round a hook of the user's. */
const ENDS_THE_JOB: FailureKind[] = ['rate_limit', 'stopped', 'cut_off'];

export async function settle(recording: Recording, outcome: RunOutcome): Promise<void> {
  const { tx, job, attempt } = recording;
  const cause = outcome.end === 'failed' ? oneLine(outcome.failure.message, CAUSE_CHARS) : undefined;
  const spent = outcome.end === 'failed' && outcome.failure.kind === 'transient';
  job.history = [
    ...job.history,
    { cli: job.cli, started_at: attempt.started_at, ended_at: tx.now, end: outcome.end, cause, spent },
  ].slice(-KEPT_ATTEMPTS);
  job.worked_ms += attempt.worked_ms;
  job.attempt = undefined;

  if (outcome.end === 'done') return move(tx, job, 'complete');
  if (outcome.end === 'found' && !job.task && 'unresolved' in outcome.result) {
    await afterSync(recording, outcome.result);
    return move(tx, job, 'complete');
  }
  if (outcome.end === 'found') {
    const problem = await keepFindings(recording, outcome.result);
    return problem ? end(recording, 'fail', '', problem) : move(tx, job, 'complete');
  }
  if (outcome.end === 'completed') return settleReply(recording, outcome);
  const partial = 'partial' in outcome ? outcome.partial : '';
  if (outcome.end === 'cancelled' || job.cancel_requested)
    return end(recording, 'cancel', partial || (await loggedReply(recording)));
  if (outcome.end === 'broken') return end(recording, 'fail', '', worktreeBroken(job, outcome.message));
  if (outcome.end === 'timeout') {
    await cancelBelow(tx, job);
    return end(recording, 'expire', partial, outcome.stalled ? stalled(job) : timedOut(job));
  }
  if (outcome.end === 'failed') return settleFailure(recording, outcome.failure, partial);
  if (outcome.end === 'suspended') return tryAgain(recording, 'Squad stopped the CLI; the conversation goes on.');
  const { setbacks, next } = afterSetback(job, { kind: 'lost_keeper' }, tx);
  job.setbacks = setbacks;
  if (next.action !== 'retry') return end(recording, 'fail', '', keptDying(job));
  return tryAgain(recording, 'The keeper died; the conversation goes on in a new one.', next.at);
}

async function settleReply(recording: Recording, { reply, questions = [], checked }: Completed): Promise<void> {
  const { tx, job, subagent } = recording;
  const { text, asked } = extractChoices(reply);
  // Nobody reads a task's reply as it comes, so a question in plain words would go unanswered.
  const inProse = job.task && !job.schema && asked.length + questions.length === 0 && closingQuestion(text);
  if (inProse) asked.push({ kind: 'question', question: inProse, options: [] });
  subagent.conversation.established = true;
  dropDelivery(tx, job);
  job.steered = undefined;
  // What is left was asked in this turn, which ended without its answer.
  job.choices = job.choices.filter(({ taken, told }) => !taken && !told);
  for (const question of [...asked, ...questions]) {
    raiseChoice(tx, job, question);
    logNotice(tx, job, `Asks: ${question.question}`);
  }

  if (job.choices.length > 0 && job.cancel_requested) return end(recording, 'cancel', text);
  const submodules = subagent.worktree?.unsaved?.submodules ?? [];
  if (job.choices.length === 0 && submodules.length > 0) {
    keepReply(recording, text);
    return end(recording, 'fail', '', submoduleChanged(job, subagent, submodules));
  }
  if (job.choices.length === 0 && text.trim() === '') return end(recording, 'fail', '', emptyReply(job));
  job.reply_id = undefined;
  keepReply(recording, text);
  reportContext(recording);
  if (job.choices.length === 0) return settleChecks(recording, text, checked);
  return move(tx, job, job.choices.some(({ pending }) => pending) ? 'park' : 'requeue');
}

async function settleChecks(recording: Recording, reply: string, checked: Completed['checked']): Promise<void> {
  const { job } = recording;
  const verdict = job.checks ? judgeTurn(job, job.checks, checked) : 'pass';
  if (verdict === 'pass') return settleOutput(recording, reply);
  if (job.cancel_requested) return end(recording, 'cancel', '');
  if (verdict !== 'repair') return end(recording, 'fail', '', verdict);
  return tryAgain(recording, `${job.checks?.faults?.join(' ')} It goes back to the subagent.`);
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
  const { engine, tx, job, subagent } = recording;
  const cause = oneLine(failure.message, CAUSE_CHARS);
  const { setbacks, next } = afterSetback(job, failure, tx);
  job.setbacks = setbacks;
  if (next.action === 'fail') {
    const problem = problemFor(job, subagent, failure);
    if (!isOnUntriedFallback(job, subagent) || ENDS_THE_JOB.includes(failure.kind))
      return end(recording, 'fail', partial, problem);
    const notice = `The fallback ${job.cli} is passed over. ${problem.message}`;
    addNotice(job, notice);
    ruleOutFallback(tx, subagent, job);
    return tryAgain(recording, notice);
  }
  if (next.action === 'retry')
    return tryAgain(recording, `${OUTAGES[failure.kind] ?? `attempt ${setbacks.failures} failed`}: ${cause}`, next.at);

  const env = readCliEnvironment(engine.home, subagent.id, cliOf(subagent.setup)) ?? {};
  const login = { host: job.host, setup: subagent.setup, env };
  const { key, pause } = await startPause(tx, login, { scope: failure.scope, until: next.until, cause });
  // With a fallback it returns at once, and the next start looks for a CLI that can take over.
  const returnsAtOnce = job.kind === 'turn' && subagent.fallback.length > 0;
  await tryAgain(recording, pauseReason(pause), returnsAtOnce ? undefined : staggered(pause.until, tx));
  if (job.state === 'delayed') job.pause_key = key;
}

async function tryAgain({ tx, job }: Recording, reason: string, at?: number): Promise<void> {
  logNotice(tx, job, reason);
  if (job.choices.some(({ pending }) => pending)) return move(tx, job, 'park');
  if (at === undefined) return move(tx, job, 'requeue');
  await move(tx, job, 'delay');
  job.reason = reason;
  job.retry_at = at;
}
