export type ErrorCode =
  | 'validation_error'
  | 'unknown_cli_type'
  | 'permission_profile_unknown'
  | 'session_not_found'
  | 'subagent_not_found'
  | 'artifact_not_found'
  | 'job_not_found'
  | 'alias_in_use'
  | 'adapter_unavailable'
  | 'send_timeout'
  | 'claude_input_requires_english'
  | 'choice_settled'
  | 'subagent_closed'
  | 'idempotency_conflict'
  | 'auth_required'
  | 'billing'
  | 'rate_limited'
  | 'cli_failed'
  | 'empty_reply'
  | 'reply_cut_off'
  | 'turn_stopped'
  | 'context_lost'
  | 'context_guard'
  | 'depth_limit'
  | 'budget_exceeded'
  | 'output_invalid'
  | 'agent_not_found'
  | 'git_failed'
  | 'apply_conflict'
  | 'check_failed'
  | 'command_failed'
  | 'command_interrupted'
  | 'plan_not_found'
  | 'task_not_found'
  | 'input_too_large'
  | 'images_unsupported'
  | 'config_invalid'
  | 'store_unavailable'
  | 'internal_error';

/** The message names the cause; the hint is the next step. */
export interface Problem {
  code: ErrorCode;
  message: string;
  hint: string;
}

/** A refusal that a user can act on. Anything else that is thrown is a bug in Squad. */
export class SquadError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isDiskFull(error: unknown): boolean {
  return error instanceof Error && 'code' in error && (error.code === 'ENOSPC' || error.code === 'EDQUOT');
}

/** The system refused a file or a socket, which is how a sandbox shows from the inside. */
export function isForbidden(error: unknown): boolean {
  return error instanceof Error && 'code' in error && ['EPERM', 'EACCES', 'EROFS'].includes(String(error.code));
}

export const SANDBOX_HINT =
  "A coding CLI's sandbox forbids this. From inside one, use Squad's MCP tools, which run outside it, or ask to run the command outside the sandbox.";

export function problemOf(error: unknown): Problem {
  if (error instanceof SquadError) return { code: error.code, message: error.message, hint: error.hint };
  if (isDiskFull(error)) {
    const hint = 'Free some space, then try again. The jobs that were accepted are kept, and go on.';
    return { code: 'store_unavailable', message: `The disk is full: ${messageOf(error)}`, hint };
  }
  if (isForbidden(error)) {
    const hint = `${SANDBOX_HINT} Anywhere else, check the permissions.`;
    return { code: 'store_unavailable', message: `Squad was refused access: ${messageOf(error)}`, hint };
  }
  return { code: 'internal_error', message: messageOf(error), hint: "The logs in Squad's home may say more." };
}
