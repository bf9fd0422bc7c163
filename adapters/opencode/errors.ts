import { LONGEST_RETRY_WAIT_MS } from '../acp/side-channel.ts';
import { classify } from '../common/classify.ts';
import { cutOff, type Failure, ofProvider, withWait } from '../common/failure.ts';
import type { Retry, SessionError } from './protocol.ts';

/** Undefined for an error that opencode may get over by itself, as it does a full context. */
export function sessionFailure({ name, data = {} }: SessionError): Failure | undefined {
  const message = data.message ?? 'the request failed';
  if (name === 'ProviderAuthError') return { kind: 'auth', message };
  if (name === 'MessageOutputLengthError') return cutOff();
  if (name !== 'APIError') return undefined;
  // The body has the provider's own code for the error.
  return ofProvider({ ...classify(`${message}\n${data.responseBody ?? ''}`, data.statusCode), message });
}

/** What it means if a turn's last request ended for this reason. */
export function stepFailure(reason: string | undefined): Failure | undefined {
  if (reason === 'content-filter') return { kind: 'invalid', message: "the provider's content filter ended the reply" };
  return reason === 'length' ? cutOff() : undefined;
}

/** One quick retry is let through. Its record has no HTTP status, but only a rate limit names a long wait at once. */
export function failureInsteadOfRetry({ attempt, message, next }: Retry): Failure | undefined {
  const failure = classify(message);
  const wait = next - Date.now();
  if (wait <= LONGEST_RETRY_WAIT_MS) return attempt > 1 || failure.kind === 'billing' ? ofProvider(failure) : undefined;
  return ofProvider(withWait(failure.kind === 'transient' ? { ...failure, kind: 'rate_limit' } : failure, wait));
}
