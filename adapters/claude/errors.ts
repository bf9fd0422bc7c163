/** What Claude Code's results and errors mean. */
import { classify } from '../common/classify.ts';
import { cutOff, type Failure, type FailureKind, stopped, withWait } from '../common/failure.ts';
import type { RateLimitInfo, Result, Retry } from './protocol.ts';

/** By the `error` of an assistant message or a retry. The types that are not here say too little to go by. */
const ERROR_KINDS: Record<string, FailureKind> = {
  authentication_failed: 'auth',
  oauth_org_not_allowed: 'auth',
  account_on_hold: 'auth',
  verification_required: 'auth',
  cloud_credential_error: 'auth',
  billing_error: 'billing',
  overloaded: 'overloaded',
  model_not_found: 'invalid',
  max_output_tokens: 'cut_off',
};

/** By a result's `terminal_reason`: the kind of failure, and its cause for a result that gives none. */
const ENDINGS: Record<string, [FailureKind, string]> = {
  hook_stopped: ['stopped', 'a hook stopped the turn'],
  stop_hook_prevented: ['stopped', 'a Stop hook stopped the turn'],
  tool_deferred: ['stopped', 'a hook put off a tool call'],
  tool_deferred_unavailable: ['stopped', 'a tool call that a hook put off can no longer be made'],
  max_turns: ['stopped', 'it reached its limit of turns'],
  budget_exhausted: ['stopped', 'it spent its budget'],
  five_hour_line_reached: ['rate_limit', 'it reached its five-hour limit'],
  blocking_limit: ['input_too_large', 'its context is full'],
  prompt_too_long: ['input_too_large', 'the prompt is too long'],
  rapid_refill_breaker: ['input_too_large', 'its context fills again after each compaction'],
  image_error: ['invalid', 'an image could not be used'],
  conversation_ended: ['invalid', 'the model ended the conversation'],
  structured_output_retry_exhausted: ['invalid', 'the model gave no valid structured output'],
  malformed_tool_use_exhausted: ['transient', 'the model kept making malformed tool calls'],
  background_requested: ['transient', 'the turn was moved to the background'],
};
/** With these, the error itself tells what went wrong. */
const ERROR_ENDINGS = ['api_error', 'model_error', 'turn_setup_failed'];
const LIMITS_OF_ONE_MODEL = ['seven_day_opus', 'seven_day_sonnet'];

/** What Claude told in earlier messages, and leaves out of its result. */
export interface FailureSigns {
  errorType?: string;
  /** Such as `model`, `session` or `out_of_credits`. */
  limitKind?: string;
  limit?: RateLimitInfo;
  hookReason?: string;
}

/** Undefined only for a result that is a whole answer of the model's. */
export function resultFailure(result: Result, clues: FailureSigns = {}): Failure | undefined {
  const { terminal_reason: reason = 'completed', is_error: isError } = result;
  const said = result.errors?.join('\n') || result.result;
  if (isBlockedPrompt(result)) return stopped('a hook blocked the prompt', clues.hookReason ?? said);
  const [kind, cause = ''] = ENDINGS[reason] ?? [];
  if (kind === 'stopped') return stopped(cause, isError ? said : clues.hookReason);
  if (kind === 'rate_limit') return limitFailure({ kind, message: (isError && said) || cause }, clues);
  if (kind) return { kind, message: (isError && said) || cause };
  // An API error has the subtype `success` too.
  if (isError || ERROR_ENDINGS.includes(reason)) {
    return errorFailure(said || `the turn ended with ${result.subtype}`, result, clues);
  }
  if (reason !== 'completed') return stopped(`Claude Code ended the turn early, with the reason ${reason}`);
  if (result.stop_reason === 'refusal') return { kind: 'invalid', message: said || 'the model refused the request' };
  return ['max_tokens', 'model_context_window_exceeded'].includes(result.stop_reason ?? '') ? cutOff() : undefined;
}

/** Claude calls it a success when a hook keeps a message from the model. */
export function isBlockedPrompt({ is_error, prompt_ending, num_turns, terminal_reason }: Result): boolean {
  return !is_error && (prompt_ending?.kind.endsWith('_by_hook') || (num_turns === 0 && !terminal_reason));
}

function errorFailure(message: string, result: Result, clues: FailureSigns): Failure {
  const { errorType = '' } = clues;
  const guess = classify(message, result.api_error_status ?? undefined);
  const typed = ERROR_KINDS[errorType];
  // A cloud's credentials also fail to load when the network is down.
  if (typed) return { kind: typed === 'auth' && guess.kind === 'offline' ? 'offline' : typed, message };
  if (/^No conversation found/i.test(message)) return { kind: 'conversation_lost', message };
  if (errorType === 'rate_limit' || guess.kind === 'rate_limit') return limitFailure(guess, clues);
  const isRefused =
    errorType === 'invalid_request' || result.stop_reason === 'refusal' || message.includes('[auto_mode_unchecked]');
  return guess.kind === 'transient' && isRefused ? { kind: 'invalid', message } : guess;
}

/** Claude types an empty account as a rate limit too. A limit that will lift names the time. */
function limitFailure(guess: Failure, { limit, limitKind }: FailureSigns): Failure {
  const { message } = guess;
  const resetAt = (limit?.resetsAt ?? 0) * 1000;
  const lifts = limit?.status === 'rejected' && resetAt > Date.now();
  if (limitKind === 'out_of_credits' && !lifts) return { kind: 'billing', message };
  if (!lifts && (guess.kind === 'billing' || guess.kind === 'overloaded')) return guess;
  const isOfOneModel = limitKind === 'model' || (lifts && LIMITS_OF_ONE_MODEL.includes(limit.rateLimitType ?? ''));
  return { ...guess, kind: 'rate_limit', ...(lifts && { resetAt }), ...(isOfOneModel && { scope: 'model' }) };
}

/** The failure to report at once, if the server asked for a longer wait than Claude's own quick backoff. */
export function failureInsteadOfWaiting(retry: Retry): Failure | undefined {
  const { attempt, retry_delay_ms: delay, error_status: status, error, usage_limit: limit } = retry;
  if (delay < attempt * 1000) return undefined;
  const message = `API Error: ${status ?? 'no response'} (${error})`;
  const kind = ERROR_KINDS[error] ?? (status === null ? 'offline' : classify(message, status).kind);
  const failure = withWait({ kind, message }, delay);
  if (!limit) return failure;
  return limitFailure(failure, {
    limit: { status: 'rejected', resetsAt: limit.resets_at, rateLimitType: limit.rate_limit_type },
  });
}
