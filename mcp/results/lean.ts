/** Leaves out of a result what tells a model nothing. */
import type { JobResult, SubagentView } from '../../client/engine.ts';
import { isMap } from '../../engine/base/index.ts';
import type { ToolAnswer } from './answer.ts';
import type { Fields } from './envelope.ts';

const isEmpty = (value: unknown) =>
  value === null || value === undefined || (typeof value === 'object' && Object.keys(value).length === 0);

/** Drops nulls and empty lists and objects, at any depth. It is only for Squad's own fields, and never for a user's data. */
export function withoutEmpty(fields: Fields): Fields {
  const visit = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(visit) : isMap(value) ? withoutEmpty(value) : value;
  const visited = Object.entries(fields).map(([name, value]) => [name, visit(value)] as const);
  return Object.fromEntries(visited.filter(([, value]) => !isEmpty(value)));
}

/** The answer that is a value without its empty fields. */
export function leanAnswer(whole: Fields): ToolAnswer {
  return { value: withoutEmpty(whole), whole };
}

/** A job's result without the prompt, times, twins such as `choice`, and whatever has its usual value. */
export function leanJob(job: JobResult): Fields {
  const { status, state, job_id, session_id, alias, cli, model, workflow, step_counts, attempts, retry_at } = job;
  const { reason, error, reply, output, checks, exit_code, stdout, stderr, choices, raw_tail, worktree, notices } = job;
  const fields = withoutEmpty({
    status,
    state: state === status ? undefined : state,
    job_id,
    session_id,
    alias,
    cli,
    model,
    profile: job.profile,
    workflow,
    step_counts,
    attempts: attempts > 1 ? attempts : undefined,
    retry_at,
    reason,
    error,
    reply,
    checks,
    exit_code,
    stdout: stdout || undefined,
    stderr: stderr || undefined,
    choices,
    raw_tail,
    worktree,
    context: job.context?.level === 'ok' ? undefined : job.context,
    progress: leanProgress(job.progress),
    // A subagent's status has its tokens and cost. A run has no such place.
    usage: job.kind === 'workflow' ? leanUsage(job.usage) : undefined,
    notices,
  });
  // The output is the user's own data, in which null and an empty list are answers.
  return output === undefined ? fields : { ...fields, output };
}

export function subagentAnswer(whole: SubagentView): ToolAnswer {
  const { context_telemetry, progress, usage, ...rest } = whole;
  return { value: withoutEmpty({ ...rest, progress: leanProgress(progress), usage: leanUsage(usage) }), whole };
}

function leanProgress(progress: JobResult['progress']) {
  if (!progress?.run_active) return undefined;
  const { assessment, elapsed_ms, idle_ms, output_events, new_output_events } = progress;
  return { assessment, elapsed_ms, idle_ms, output_events, new_output_events };
}

function leanUsage({ cost_usd = 0, ...tokens }: JobResult['usage']) {
  const amounts = { ...tokens, cost_usd: Number(cost_usd.toFixed(6)) };
  return Object.fromEntries(Object.entries(amounts).filter(([, amount]) => amount > 0));
}
