/** What a caller can do about an error: correct the request, name something else, ask the user, wait, or mend the setup. */
export const ERROR_KINDS = ['invalid', 'not_found', 'forbidden', 'conflict', 'unavailable'] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

/** Every error's code, with the kind that it usually has. */
export const KIND_OF_CODE = {
  validation_error: 'invalid',
  unknown_cli_type: 'invalid',
  permission_profile_unknown: 'invalid',
  claude_input_requires_english: 'invalid',
  input_too_large: 'invalid',
  images_unsupported: 'invalid',
  config_invalid: 'invalid',
  session_not_found: 'not_found',
  subagent_not_found: 'not_found',
  artifact_not_found: 'not_found',
  job_not_found: 'not_found',
  agent_not_found: 'not_found',
  plan_not_found: 'not_found',
  task_not_found: 'not_found',
  workflow_not_found: 'not_found',
  schedule_not_found: 'not_found',
  depth_limit: 'forbidden',
  budget_exceeded: 'forbidden',
  turn_stopped: 'forbidden',
  alias_in_use: 'conflict',
  choice_settled: 'conflict',
  subagent_closed: 'conflict',
  idempotency_conflict: 'conflict',
  context_lost: 'conflict',
  context_guard: 'conflict',
  git_failed: 'conflict',
  apply_conflict: 'conflict',
  check_failed: 'conflict',
  command_failed: 'conflict',
  output_invalid: 'conflict',
  workflow_failed: 'conflict',
  steps_failed: 'conflict',
  step_cancelled: 'conflict',
  adapter_unavailable: 'unavailable',
  send_timeout: 'unavailable',
  auth_required: 'unavailable',
  billing: 'unavailable',
  rate_limited: 'unavailable',
  cli_failed: 'unavailable',
  empty_reply: 'unavailable',
  reply_cut_off: 'unavailable',
  command_interrupted: 'unavailable',
  store_unavailable: 'unavailable',
  internal_error: 'unavailable',
} as const satisfies Record<string, ErrorKind>;

export type ErrorCode = keyof typeof KIND_OF_CODE;

/** An error as it is stored. The message names the cause, and the hint is the next step. */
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
    readonly kind: ErrorKind = KIND_OF_CODE[code],
  ) {
    super(message);
  }
}

/** A refusal of something that this caller may not do, however it asks. */
export function forbidden(message: string, hint: string): SquadError {
  return new SquadError('validation_error', message, hint, 'forbidden');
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

/** Any error as a caller is shown it. */
export function problemOf(error: unknown): Problem & { kind: ErrorKind } {
  if (!(error instanceof SquadError)) return withKind(unexpectedProblem(error));
  return { code: error.code, kind: error.kind, message: error.message, hint: error.hint };
}

export function withKind({ code, message, hint }: Problem): Problem & { kind: ErrorKind } {
  return { code, kind: KIND_OF_CODE[code], message, hint };
}

function unexpectedProblem(error: unknown): Problem {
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
