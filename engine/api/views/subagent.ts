import { z } from 'zod';
import { iso } from '../../base/index.ts';
import { type Engine, subagentStatus } from '../../core/index.ts';
import { describeTelemetry, describeWorktree, type Scope, type Subagent } from '../../model/index.ts';
import { keys, type Selection } from '../../store/index.ts';
import { describeContext } from '../../turns/index.ts';
import { heldUp, heldUpFields } from './held-up.ts';
import { describeProgress, progressView } from './progress.ts';
import { contextView, telemetry, time, usage, worktreeView } from './shapes.ts';

export const subagentView = z
  .object({
    id: z.string(),
    alias: z.string(),
    cli_type: z.string(),
    role: z.string(),
    agent: z.string().nullable(),
    parent_id: z.string().nullable(),
    status: z.string(),
    actions: z
      .array(z.enum(['send', 'stop', 'diff', 'sync', 'apply', 'discard']))
      .describe('What can be done with it now'),
    ...heldUpFields,
    native_session_id: z.string().nullable(),
    session_id: z.string(),
    cwd: z.string(),
    host: z.string(),
    model: z.string().nullable(),
    reasoning_effort: z.string().nullable(),
    profile: z.string(),
    job_id: z.string().nullable().describe('Its present job, or else its latest'),
    queued_jobs: z.int(),
    usage,
    last_seen_at: time,
    raw_tail: z.string().nullable(),
    worktree: worktreeView.optional(),
    context: contextView.nullable(),
    context_telemetry: telemetry.nullable(),
    progress: progressView.nullable(),
  })
  .meta({ id: 'Subagent' });
export type SubagentView = z.output<typeof subagentView>;

export async function describeSubagent(
  engine: Engine,
  subagent: Subagent,
  seenOutputEvents = 0,
): Promise<SubagentView> {
  const { id, alias, role, cwd, host, session_id, setup, conversation, mailbox } = subagent;
  const jobId = mailbox[0] ?? subagent.latest_job_id;
  const job = jobId ? await engine.store.read(keys.job(jobId)) : undefined;
  return {
    id,
    alias,
    cli_type: setup.cli,
    role,
    agent: subagent.agent?.name ?? null,
    parent_id: subagent.ancestors.at(-1) ?? null,
    status: subagentStatus(engine, subagent, job),
    actions: actionsOnSubagent(engine, subagent),
    ...(job && (await heldUp(engine.store, job))),
    native_session_id: conversation.native_id ?? null,
    session_id,
    cwd,
    host,
    model: conversation.model ?? setup.model ?? null,
    reasoning_effort: setup.effort ?? null,
    profile: setup.profile,
    job_id: job?.id ?? null,
    queued_jobs: Math.max(0, mailbox.length - 1),
    usage: subagent.usage,
    last_seen_at: iso(subagent.last_seen_at),
    raw_tail: job?.output.tail || null,
    worktree: subagent.worktree && describeWorktree(subagent.worktree),
    context: describeContext(subagent),
    context_telemetry: describeTelemetry(subagent),
    progress: job ? describeProgress(job, seenOutputEvents) : null,
  };
}

function actionsOnSubagent(
  engine: Engine,
  { closed_at, mailbox, worktree, task, host }: Subagent,
): SubagentView['actions'] {
  const hasWork = worktree !== undefined && worktree.fate !== 'discarded' && host === engine.host;
  const isOwnAndIdle = hasWork && !task && mailbox.length === 0;
  const allowed = {
    send: !closed_at || worktree?.fate === 'merged',
    stop: !closed_at,
    diff: hasWork,
    sync: isOwnAndIdle && !closed_at,
    apply: isOwnAndIdle,
    discard: hasWork && (!task || closed_at !== undefined),
  };
  return (['send', 'stop', 'diff', 'sync', 'apply', 'discard'] as const).filter((action) => allowed[action]);
}

/** The subagents of a scope, newest first. */
export async function subagentViews(engine: Engine, scope: Scope, selection: Selection<Subagent>) {
  const { records, next_cursor } = await engine.store.page(keys.subagents(scope), keys.subagent, selection);
  return { subagents: await Promise.all(records.map((subagent) => describeSubagent(engine, subagent))), next_cursor };
}
