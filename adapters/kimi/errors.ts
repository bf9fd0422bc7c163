import { classify } from '../common/classify.ts';
import { type Failure, type FailureKind, ofProvider, stopped } from '../common/failure.ts';
import type { TurnEnded } from './wire.ts';

/** By Kimi's error code. It types a spent plan as a refused login and an empty account as a rate limit, so those are not here. */
const KINDS: Record<string, FailureKind> = {
  'provider.connection_error': 'offline',
  'provider.overloaded': 'overloaded',
  'provider.filtered': 'invalid',
  'context.overflow': 'input_too_large',
  'loop.max_steps_exceeded': 'stopped',
  'auth.login_required': 'auth',
  'auth.token_missing': 'auth',
  'model.not_found': 'invalid',
  'model.config_invalid': 'invalid',
};

/** Undefined for a turn that Kimi completed, or that was cancelled, which ACP reports truly. */
export function turnFailure({ reason, error }: TurnEnded): Failure | undefined {
  if (reason === 'completed' || reason === 'cancelled') return undefined;
  if (reason !== 'failed') return stopped(`Kimi Code ended the turn as ${reason}`, error?.message);
  const message = error?.message ?? 'Kimi Code failed without giving a cause';
  const guess = classify(message, error?.details?.statusCode);
  const kind = KINDS[error?.code ?? ''];
  if (kind) return { kind, message };
  const isLimit = guess.kind === 'transient' && error?.code === 'provider.rate_limit';
  return ofProvider(isLimit ? { kind: 'rate_limit', message } : guess);
}
