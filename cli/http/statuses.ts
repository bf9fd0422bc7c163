import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { ErrorKind } from '../../client/index.ts';
import { type ErrorCode, KIND_OF_CODE } from '../../engine/base/index.ts';

const OF_KIND: Record<ErrorKind, ContentfulStatusCode> = {
  invalid: 400,
  not_found: 404,
  forbidden: 409,
  conflict: 409,
  unavailable: 503,
};

/** The codes whose status is not that of their kind. A CLI's login is not the caller's, so it is 503 and never 401. */
const OF_CODE: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  input_too_large: 413,
  rate_limited: 429,
  internal_error: 500,
  cli_failed: 502,
  empty_reply: 502,
  reply_cut_off: 502,
  turn_stopped: 502,
  output_invalid: 502,
  send_timeout: 504,
};

/** The status of a refusal. A job that fails is a result, and so has 200. */
export function httpStatusOf(code: ErrorCode): ContentfulStatusCode {
  return OF_CODE[code] ?? OF_KIND[KIND_OF_CODE[code]];
}
