export type FailureKind =
  /** A server error or a crash: another attempt may work. */
  | 'transient'
  /** The model's service could not be reached at all. */
  | 'offline'
  /** The service answers, but has no capacity for anyone just now. */
  | 'overloaded'
  | 'rate_limit'
  | 'auth'
  | 'billing'
  /** A bad flag, model or request, or a refusal: the same attempt would fail again. */
  | 'invalid'
  /** The program is not there. */
  | 'missing'
  | 'conversation_lost'
  | 'input_too_large'
  /** The model stopped at its limit of tokens, so its reply is not whole. */
  | 'cut_off'
  /** A hook or a limit that the user set up in the CLI blocked the prompt or ended the turn early. */
  | 'stopped';

/** How far a usage limit reaches: the whole login, one of a CLI's several providers, or one model. */
export type LimitScope = 'account' | 'provider' | 'model';

export interface Failure {
  kind: FailureKind;
  /** The cause in the CLI's own words, where it gave any. */
  message: string;
  /** When a rate limit lifts, in epoch milliseconds, if the CLI said. */
  resetAt?: number;
  /** What a rate limit covers. Absent means the account. */
  scope?: LimitScope;
}

export class CliFailure extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export function invalid(message: string): CliFailure {
  return new CliFailure({ kind: 'invalid', message });
}

/** The wait that a server names is when its rate limit lifts. */
export function withWait(failure: Failure, waitMs: number): Failure {
  return failure.kind === 'rate_limit' ? { ...failure, resetAt: Date.now() + Math.round(waitMs) } : failure;
}

export function failureOf(error: unknown): Failure {
  if (error instanceof CliFailure) return error.failure;
  return { kind: 'transient', message: error instanceof Error ? error.message : String(error) };
}

const BILLING =
  /credit balance|insufficient[_ ](quota|credits?|balance|funds)|exceeded your current quota|billing|payment required|spend limit/i;
const AUTH =
  /not logged in|\/login|unauthori[sz]ed|authentication|invalid.{0,12}api.?key|incorrect api key|no api key|missing environment variable/i;
const RATE_LIMIT = /rate.?limit|usage limit|too many requests|hit your.{0,20}limit|resource.exhausted/i;
const OFFLINE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|waiting for network|(unable to|cannot) connect|connection (refused|error)|fetch failed/i;
const TOO_LARGE = /prompt is too long|context.(length|window).{0,12}exceeded|maximum context length|input.too.large/i;
const UNKNOWN_FLAG = /unknown (option|flag|argument)|unexpected argument|unrecognized (option|argument)/i;
const UNKNOWN_MODEL = /model.{0,60}(not.found|not exist|not supported)/i;

/** The sign of a CLI whose version differs from what its adapter knows. */
export function isUnknownFlag({ kind, message }: Failure): boolean {
  return kind === 'invalid' && UNKNOWN_FLAG.test(message);
}

/** The fallback for a CLI that gives no typed error: the HTTP status where known, else its words. */
export function classify(message: string, status?: number): Failure {
  const kind = kindOf(message, status ?? statusIn(message));
  const waitMs = waitIn(message);
  return waitMs > 0 ? withWait({ kind, message }, waitMs) : { kind, message };
}

function kindOf(message: string, status: number | undefined): FailureKind {
  if (status !== undefined && status >= 500) return 'transient';
  // Providers send an empty account as 400 or 429, so the words decide before those statuses do.
  if (status === 402) return 'billing';
  // A rate limit may point to a billing page too, but only it names its end.
  if (BILLING.test(message)) return waitIn(message) > 0 ? 'rate_limit' : 'billing';
  if (status === 429 || RATE_LIMIT.test(message)) return 'rate_limit';
  if (status === 401 || status === 403 || AUTH.test(message)) return 'auth';
  if (status === 413 || TOO_LARGE.test(message)) return 'input_too_large';
  if (OFFLINE.test(message)) return 'offline';
  if (status === 400 || status === 404 || status === 422) return 'invalid';
  if (UNKNOWN_FLAG.test(message) || UNKNOWN_MODEL.test(message)) return 'invalid';
  return 'transient';
}

function statusIn(message: string): number | undefined {
  const found = /(?:^|status(?: code)?:? |error:? |HTTP )([45]\d\d)\b/i.exec(message);
  return found ? Number(found[1]) : undefined;
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** In milliseconds, or 0 if the message names none. */
function waitIn(message: string): number {
  const span = /(?:try again|retry|resets?) (?:in|after) ((?:\d+(?:\.\d+)? ?[a-z]+[ ,]*)+)/i.exec(message)?.[1] ?? '';
  let total = 0;
  for (const [, amount, unit = ''] of span.toLowerCase().matchAll(/([\d.]+) ?(ms|milli|[smhd])/g)) {
    total += Number(amount) * (UNIT_MS[unit] ?? 1);
  }
  return total;
}
