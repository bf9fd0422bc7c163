import type { RequestError } from '@agentclientprotocol/sdk';
import { classify } from '../common/classify.ts';
import { CliFailure, type Failure } from '../common/failure.ts';

const AUTH_REQUIRED = -32000;
export const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;

/** The agent's error response, as opposed to its death or silence. */
export class AgentError extends CliFailure {
  readonly code: number;

  constructor(error: RequestError) {
    super(failureFrom(error));
    this.code = error.code;
  }
}

function failureFrom({ code, message, data }: RequestError): Failure {
  const fields: Record<string, unknown> = typeof data === 'string' ? { details: data } : { ...(data as object) };
  // SDKs answer a bare "Internal error" and put the cause in `data`.
  const causes = [fields.details, fields.message].filter((cause) => typeof cause === 'string');
  const words = [message, ...causes.filter((cause) => !message.includes(cause))].join(': ');
  const failure = classify(words, [code, fields.status, fields.statusCode].find(isHttpError));
  if (failure.kind !== 'transient') return failure;
  if (code === INVALID_PARAMS || code === METHOD_NOT_FOUND) return { ...failure, kind: 'invalid' };
  return code === AUTH_REQUIRED ? { ...failure, kind: 'auth' } : failure;
}

function isHttpError(value: unknown): value is number {
  return typeof value === 'number' && value >= 400 && value < 600;
}
