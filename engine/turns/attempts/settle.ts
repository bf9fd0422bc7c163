/** What becomes of a job when an attempt ends. */

import type { Failure, FailureKind } from '../../../adapters/common/failure.ts';
import { oneLine } from '../../../adapters/text/text.ts';
import { cliOf, readCliEnvironment } from '../../config/index.ts';
import { cancelBelow, closeAttempt, end, loggedReply, tryAgain } from '../../core/index.ts';
import {
  addNotice,
  afterSetback,
  pauseReason,
  type RunOutcome,
  type SubagentJob,
  staggered,
} from '../../model/index.ts';
import { isOnUntriedFallback } from '../subagents/fallback-return.ts';
import { ruleOutFallback } from './handover.ts';
import { startPause } from './pause.ts';
import { keptDying, problemFor, stalled, timedOut, worktreeBroken } from './problems.ts';
import type { OnSuccess, Recording } from './recording.ts';

const CAUSE_CHARS = 300;
const OUTAGES: Partial<Record<FailureKind, string>> = {
  offline: "the model's service cannot be reached",
  overloaded: "the model's service is overloaded",
};
/** Failures that are not a fallback's fault, so no other is tried. A fallback must not get round a user's hook. */
const ENDS_THE_JOB: FailureKind[] = ['rate_limit', 'stopped', 'cut_off'];

export async function settle<J extends SubagentJob>(
  recording: Recording<J>,
  outcome: RunOutcome,
  onSuccess: OnSuccess<J>,
): Promise<void> {
  const { tx, job, attempt } = recording;
  const cause = causeOf(outcome);
  const spent = outcome.end === 'failed' && outcome.failure.kind === 'transient';
  closeAttempt(tx, job, attempt, { cli: job.cli, end: outcome.end, cause, spent });
  if (outcome.end === 'completed' || outcome.end === 'done' || outcome.end === 'found' || outcome.end === 'exited')
    return onSuccess(recording, outcome);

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
  if (next.action !== 'retry') return end(recording, 'fail', '', keptDying(job, cause));
  return tryAgain(recording, cause ?? 'The keeper died; the conversation goes on in a new one.', next.at);
}

function causeOf(outcome: RunOutcome): string | undefined {
  const cause = outcome.end === 'failed' ? outcome.failure.message : outcome.end === 'lost' ? outcome.cause : undefined;
  return cause === undefined ? undefined : oneLine(cause, CAUSE_CHARS);
}

async function settleFailure(recording: Recording, failure: Failure, partial: string): Promise<void> {
  const { tx, job, subagent } = recording;
  const cause = oneLine(failure.message, CAUSE_CHARS);
  const { setbacks, next } = afterSetback(job, failure, tx);
  job.setbacks = setbacks;
  if (next.action === 'fail') {
    const problem = problemFor(job, subagent, failure);
    if (job.kind !== 'turn' || !isOnUntriedFallback(job, subagent) || ENDS_THE_JOB.includes(failure.kind))
      return end(recording, 'fail', partial, problem);
    const notice = `The fallback ${job.cli} is passed over. ${problem.message}`;
    addNotice(job, notice);
    ruleOutFallback(tx, subagent, job);
    return tryAgain(recording, notice);
  }
  if (next.action === 'retry')
    return tryAgain(recording, `${OUTAGES[failure.kind] ?? `attempt ${setbacks.failures} failed`}: ${cause}`, next.at);

  const env = readCliEnvironment(tx.engine.home, subagent.id, cliOf(subagent.setup)) ?? {};
  const login = { host: job.host, setup: subagent.setup, env };
  const { key, pause } = await startPause(tx, login, { scope: failure.scope, until: next.until, cause });
  // A turn with a fallback is queued again at once, and its next start looks for a CLI that can take over.
  const returnsAtOnce = job.kind === 'turn' && subagent.fallback.length > 0;
  await tryAgain(recording, pauseReason(pause), returnsAtOnce ? undefined : staggered(pause.until, tx));
  if (job.state === 'delayed') job.pause_key = key;
}
