import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { ErrorCode } from '../../engine/base/errors.ts';

/** For refusals. A job that fails is a result, and so has 200. */
export const STATUS_OF: Record<ErrorCode, ContentfulStatusCode> = {
  validation_error: 400,
  unknown_cli_type: 400,
  permission_profile_unknown: 400,
  claude_input_requires_english: 400,
  images_unsupported: 400,
  config_invalid: 400,

  session_not_found: 404,
  subagent_not_found: 404,
  artifact_not_found: 404,
  job_not_found: 404,
  agent_not_found: 404,
  plan_not_found: 404,
  task_not_found: 404,

  alias_in_use: 409,
  choice_settled: 409,
  subagent_closed: 409,
  idempotency_conflict: 409,
  apply_conflict: 409,
  check_failed: 409,
  command_failed: 409,
  command_interrupted: 409,
  git_failed: 409,
  context_guard: 409,
  context_lost: 409,
  depth_limit: 409,
  budget_exceeded: 409,

  input_too_large: 413,
  rate_limited: 429,
  internal_error: 500,

  cli_failed: 502,
  empty_reply: 502,
  reply_cut_off: 502,
  turn_stopped: 502,
  output_invalid: 502,

  adapter_unavailable: 503,
  // The CLI's login and account, not the caller's: 401 would send them looking at their token.
  auth_required: 503,
  billing: 503,
  store_unavailable: 503,

  send_timeout: 504,
};
