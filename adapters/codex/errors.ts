import { classify } from '../common/classify.ts';
import { type Failure, type FailureKind, failureOf } from '../common/failure.ts';
import { Refusal } from '../process/requests.ts';
import type { RateLimits, TurnError } from './protocol.ts';

const KINDS: Record<string, FailureKind> = {
  contextWindowExceeded: 'input_too_large',
  usageLimitExceeded: 'rate_limit',
  rateLimitExceeded: 'rate_limit',
  apiKeySpendLimitExceeded: 'billing',
  projectSpendLimitExceeded: 'billing',
  organizationSpendLimitExceeded: 'billing',
  unauthorized: 'auth',
  serverOverloaded: 'overloaded',
  flexUnavailable: 'overloaded',
  policyCapacityUnavailable: 'overloaded',
  internalServerError: 'transient',
  sessionBudgetExceeded: 'stopped',
  modelNotFound: 'invalid',
  badRequest: 'invalid',
  inferenceHookDenied: 'stopped',
  cyberPolicy: 'invalid',
  bioPolicy: 'invalid',
  misalignmentPolicyViolation: 'invalid',
  tooManyDenials: 'invalid',
};

/** Errors that Codex gives no type, by its own fixed words. On a ChatGPT login it looks up the workspace's route first. */
const UNTYPED: [RegExp, FailureKind][] = [
  [/Incomplete response returned, reason: max_output_tokens/, 'cut_off'],
  [/Incomplete response returned, reason: content_filter/, 'invalid'],
  [/workspace routing discovery (failed|timed out)/, 'offline'],
  [/workspace routing discovery cancelled|changed during workspace routing discovery/, 'transient'],
  [/workspace routing discovery unauthorized/, 'auth'],
];
/** With no HTTP status, these mean that nothing answered. */
const CONNECTION_ERRORS = ['httpConnectionFailed', 'responseStreamConnectionFailed'];

const untypedKind = (message: string) => UNTYPED.find(([words]) => words.test(message))?.[1];

/** `limits` is what Codex last told of the usage limits in this turn. */
export function turnFailure(error: TurnError, limits: RateLimits, timeZone?: string): Failure {
  const info = error.codexErrorInfo ?? 'other';
  const [type = '', details] = typeof info === 'string' ? [info] : (Object.entries(info)[0] ?? []);
  const status = details?.httpStatusCode ?? undefined;
  const words = [error.message.replace(/^Reconnecting\.\.\. (\d+\/\d+)?/, ''), error.additionalDetails]
    .filter(Boolean)
    .join(': ');
  const guess = classify(words || error.message, status);
  const { message } = guess;
  const kind = kindOf(type, status, guess, limits);
  if (kind !== 'rate_limit') return { kind, message };
  const resetAt = resetOfFullWindow(limits) ?? guess.resetAt ?? resetOnClock(words, timeZone);
  const isOfOneModel = type === 'usageLimitExceeded' && (limits.limitId ?? 'codex') !== 'codex';
  return { kind, message, ...(resetAt && { resetAt }), ...(isOfOneModel && { scope: 'model' }) };
}

function kindOf(type: string, status: number | undefined, guess: Failure, limits: RateLimits): FailureKind {
  const typed = KINDS[type];
  // An empty account and a spend cap have the same type as a usage limit.
  if (type === 'usageLimitExceeded' && limits.rateLimitReachedType) {
    return limits.rateLimitReachedType === 'rate_limit_reached' ? 'rate_limit' : 'billing';
  }
  const isEmptyAccount = guess.kind === 'billing' || guess.message.startsWith('Quota exceeded. Check your plan');
  if (typed === 'rate_limit' && isEmptyAccount) return 'billing';
  const known = typed ?? untypedKind(guess.message);
  if (known || guess.kind !== 'transient') return known ?? guess.kind;
  if (CONNECTION_ERRORS.includes(type) && status === undefined) return 'offline';
  // Codex prints the body of a 400 without its status.
  return /^\{\s*"(error|detail)"/.test(guess.message) ? 'invalid' : 'transient';
}

/** Where WebSockets are blocked, Codex must use up its retries before it turns to HTTP, which may well work. */
export function isWebSocketTrouble({ kind, message }: Failure): boolean {
  return kind !== 'rate_limit' && /wss?:\/\/|websocket/i.test(message);
}

export function requestFailure(error: unknown): Failure {
  if (!(error instanceof Refusal)) return failureOf(error);
  const { message } = error;
  const kind = untypedKind(message);
  if (kind) return { kind, message };
  if (/no rollout found|invalid (thread|session) id|thread not found/i.test(message))
    return { kind: 'conversation_lost', message };
  if (/exceeds the maximum length/i.test(message)) return { kind: 'input_too_large', message };
  if (/active writer|overloaded|database is locked/i.test(message)) return { kind: 'transient', message };
  const failure = classify(message);
  return failure.kind === 'transient' ? { kind: 'invalid', message } : failure;
}

function resetOfFullWindow({ primary, secondary }: RateLimits): number | undefined {
  const resets = [primary, secondary].map((window) =>
    window && window.usedPercent >= 100 ? (window.resetsAt ?? 0) : 0,
  );
  const latest = Math.max(...resets) * 1000;
  return latest > Date.now() ? latest : undefined;
}

/** "Try again at 3:05 PM" or "at Jan 2nd, 2027 3:05 PM", on the CLI's clock and with the seconds cut off. */
function resetOnClock(message: string, timeZone?: string): number | undefined {
  const found = /try again at (?:(\w+ \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message);
  if (!found) return undefined;
  const [, day, year, time] = found;
  const now = Math.floor(Date.now() / 1000) * 1000;
  const [today, timeNow] = wallClock(now, timeZone);
  const wait = Date.parse(`${day ? day + year : today} ${time} UTC`) - Date.parse(`${today} ${timeNow} UTC`);
  return Number.isNaN(wait) ? undefined : now + wait + 60_000;
}

function wallClock(at: number, timeZone?: string): string[] {
  try {
    return new Date(at).toLocaleString('en-US', { timeZone, hourCycle: 'h23' }).split(', ');
  } catch {
    // TZ may hold a POSIX rule, which Intl does not know.
    return wallClock(at);
  }
}
