/** A job as MCP, HTTP and `--json` show it. */

import { z } from 'zod';
import { iso, withKind } from '../../base/index.ts';
import { commandOutput } from '../../commands/index.ts';
import { type Engine, openChoices, parkedAhead } from '../../core/index.ts';
import {
  asTurn,
  describeChoice,
  describeTelemetry,
  describeWorktree,
  hasSubagent,
  isAsking,
  isFinal,
  JOB_STATES,
  type Job,
  statusOf,
  subagentFields,
  waitsForAnswer,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { describeContext, readOutput } from '../../turns/index.ts';
import { runOutput, runUsage } from '../../workflows/index.ts';
import { choiceView } from './choice.ts';
import { heldUp, heldUpFields } from './held-up.ts';
import { describeProgress, progressView } from './progress.ts';
import { commandRun, contextView, problem, telemetry, texts, time, usage, worktreeView } from './shapes.ts';
import { whyWaiting } from './waiting.ts';

export const jobKind = z.string().describe('turn, spawn, close, sync, check, integrate, command or workflow');

export const stepCounts = z.object({ total: z.int(), failed: z.int() });

export const jobSummary = z
  .object({
    job_id: z.string(),
    kind: jobKind,
    state: z.enum(JOB_STATES),
    status: z.string().describe('A final state, or running, choice_requested, native_cli_blocked or ready'),
    actions: z.array(z.enum(['wait', 'answer', 'cancel', 'retry'])).describe('What can be done with it now'),
    session_id: z.string(),
    subagent_id: z.string().nullable().describe('This, the alias and the CLI are null for a command and a workflow'),
    alias: z.string().nullable(),
    cli: z.string().nullable(),
    model: z.string().nullable(),
    profile: z.string(),
    host: z.string(),
    prompt: z.string(),
    attempts: z.int(),
    retry_of: z.string().nullable(),
    retried_by: z.string().optional(),
    parent: z
      .object({ kind: z.string(), id: z.string(), task: z.string().optional(), step: z.string().optional() })
      .optional()
      .describe('The job that delegated it, or the plan or run that it works for'),
    workflow: z.string().optional().describe("This and step_counts are a run's"),
    step_counts: stepCounts.optional(),
    retry_at: time.optional(),
    reason: z.string().optional().describe('Why it waits, or was cancelled'),
    error: problem.optional(),
    usage,
    created_at: time,
    started_at: time.nullable(),
    finished_at: time.nullable(),
  })
  .meta({ id: 'JobSummary' });

export const jobRow = jobSummary.extend(heldUpFields);

export const jobResult = jobSummary
  .extend({
    message_id: z.string().optional(),
    reply: z.string().optional(),
    output: z
      .unknown()
      .optional()
      .describe('The reply as the object that output_schema asked for, or what a workflow returned'),
    checks: z.array(commandRun).optional(),
    exit_code: z.int().nullable().optional().describe("This, stdout and stderr are a command's"),
    stdout: z.string().optional(),
    stderr: z.string().optional(),
    choices: z.array(choiceView).describe('The questions that it waits on'),
    choice_requested: z.boolean().optional(),
    choice: choiceView.optional(),
    raw_tail: z.string().optional(),
    worktree: worktreeView.optional(),
    context: contextView.nullable(),
    context_telemetry: telemetry.nullable(),
    progress: progressView.nullable(),
    notices: texts,
  })
  .meta({ id: 'JobResult' });

export const jobResults = z.object({ results: z.array(jobResult) });

export type JobSummary = z.output<typeof jobSummary>;
export type JobRow = z.output<typeof jobRow>;
export type JobResult = z.output<typeof jobResult>;

/** Describes a job from its record alone, without reading the store. */
export function summarizeJob(engine: Engine, job: Job): JobSummary {
  return {
    job_id: job.id,
    kind: job.kind,
    state: job.state,
    status: job.kind === 'spawn' && job.state === 'completed' ? 'ready' : statusOf(job),
    actions: actionsOn(engine, job),
    session_id: job.session_id,
    ...subagentFields(job),
    model: (hasSubagent(job) && job.model) || null,
    profile: hasSubagent(job) ? job.profile : job.level,
    host: job.host,
    prompt: job.summary,
    attempts: attemptsOf(job),
    retry_of: job.retry_of ?? null,
    retried_by: job.retried_by,
    parent: job.parent,
    ...(job.kind === 'workflow' && {
      workflow: job.workflow.name,
      step_counts: { total: job.counts.steps, failed: job.counts.failed },
    }),
    retry_at: iso(job.retry_at) ?? undefined,
    reason: job.reason,
    error: job.error && withKind(job.error),
    usage: job.usage,
    created_at: iso(job.created_at),
    started_at: iso(job.started_at),
    finished_at: iso(job.finished_at),
  };
}

function attemptsOf({ kind, started_at, attempt, history, setbacks }: Job): number {
  // A subagent goes on where a crash cut it off, but a command begins anew.
  if (kind === 'command') return history.length + Number(attempt !== undefined);
  // A failure that has been counted, with its retry yet to begin, adds none.
  return started_at ? setbacks.failures + Number(attempt !== undefined || history.at(-1)?.spent !== true) : 0;
}

function actionsOn(engine: Engine, job: Job): JobSummary['actions'] {
  const { retry, isCleanup } = engine.kindOf(job);
  // A plan's jobs are run again by reopening their task, and a run's by its rerun.
  if (isFinal(job.state)) return retry && job.state !== 'completed' && !engine.managerOf(job) ? ['retry'] : [];
  const allowed = {
    wait: true,
    answer: isAsking(job),
    cancel: !isCleanup && !job.cancel_requested,
    retry: job.state === 'delayed',
  };
  return (['wait', 'answer', 'cancel', 'retry'] as const).filter((action) => allowed[action]);
}

export function jobRows(engine: Engine, jobs: Job[]): Promise<JobRow[]> {
  return Promise.all(jobs.map(async (job) => ({ ...summarizeJob(engine, job), ...(await heldUp(engine.store, job)) })));
}

/** Gives a job's full result. Unlike `awaitResult`, it does not mark questions as shown for a message to answer. */
export async function describeJob(engine: Engine, job: Job, seenOutputEvents = 0): Promise<JobResult> {
  const [subagent, reply, asking] = await Promise.all([
    hasSubagent(job) ? engine.store.require(keys.subagent(job.subagent_id)) : undefined,
    job.reply_id ? engine.store.text(job.reply_id) : undefined,
    waitsForAnswer(job) ? job : parkedAhead(engine, job),
  ]);
  const turn = asTurn(job);
  const choices = (asking ? await openChoices(engine.store, asking) : []).map((choice) => ({
    ...describeChoice(choice),
    ...(job.kind === 'workflow' && { alias: choice.asker?.alias }),
  }));
  return {
    ...summarizeJob(engine, job),
    reason: await whyWaiting(engine, job, subagent),
    message_id: job.reply_id ?? turn?.message_id,
    reply,
    output: turn?.schema && job.state === 'completed' ? await outputOf(engine, job, reply ?? '') : undefined,
    checks: turn?.checks && (turn.checks.runs ?? []),
    ...(job.kind === 'command' && { exit_code: job.exit_code, ...(await commandOutput(engine.store, job)) }),
    ...(job.kind === 'workflow' && {
      output: await runOutput(engine.store, job),
      usage: await runUsage(engine.store, job),
    }),
    choices,
    ...(choices[0] && { choice_requested: true, choice: choices[0] }),
    raw_tail: job.state === 'completed' ? undefined : job.output.tail || undefined,
    worktree: subagent?.worktree && describeWorktree(subagent.worktree),
    context: subagent && hasSubagent(job) ? describeContext(subagent, job.context) : null,
    context_telemetry: subagent ? describeTelemetry(subagent) : null,
    progress: job.state === 'completed' ? null : describeProgress(job, seenOutputEvents, engine.now()),
    notices: job.notices,
  };
}

async function outputOf({ store }: Engine, job: Job, reply: string): Promise<unknown> {
  const read = await readOutput(reply, await store.text(job.id));
  return 'output' in read ? read.output : undefined;
}

export async function wholePrompt({ store }: Engine, job: Job): Promise<string> {
  if (job.kind === 'turn' && job.message_id) return store.text(job.message_id);
  return job.kind === 'command' ? job.command : job.summary;
}
