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
  /** The prompt holds images, which the CLI or its model does not take. Nothing was sent. */
  | 'no_images'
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
  /** The next step, where it was Squad that refused, and not the CLI. */
  hint?: string;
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

export function cutOff(): Failure {
  return { kind: 'cut_off', message: 'the model reached its limit of tokens before the reply was whole' };
}

/** `reason` is what the hook or the limit itself said. */
export function stopped(cause: string, reason?: string): Failure {
  return { kind: 'stopped', message: reason?.trim() ? `${cause}: ${reason.trim()}` : cause };
}

/** Under a CLI that serves several providers, a usage limit is only that of the provider in use. */
export function ofProvider(failure: Failure): Failure {
  return failure.kind === 'rate_limit' ? { ...failure, scope: 'provider' } : failure;
}
