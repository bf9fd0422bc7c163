/** A job as MCP, HTTP and `--json` show it. */

import { iso } from '../../base/ids.ts';
import { commandOutput } from '../../commands/kind.ts';
import { parkedAhead } from '../../core/await.ts';
import type { Engine } from '../../core/engine.ts';
import { describeChoice } from '../../model/choice.ts';
import { statusOf } from '../../model/job.ts';
import { asTurn, hasSubagent, type Job, subagentFields } from '../../model/job-kinds.ts';
import { describeTelemetry } from '../../model/subagent.ts';
import { describeWorktree } from '../../model/worktree.ts';
import { keys } from '../../store/keys.ts';
import { readOutput } from '../../turns/content/output-schema.ts';
import { describeContext } from '../../turns/subagents/context-guard.ts';
import { heldUp } from './held-up.ts';
import { describeProgress } from './progress.ts';
import { whyWaiting } from './waiting.ts';

export type JobSummary = ReturnType<typeof summarizeJob>;
export type JobRow = Awaited<ReturnType<typeof jobRow>>;
export type JobResult = Awaited<ReturnType<typeof describeJob>>;

/** What the record alone can tell. */
export function summarizeJob(job: Job) {
  const { failures } = job.setbacks;
  return {
    job_id: job.id,
    kind: job.kind,
    state: job.state,
    status: job.kind === 'spawn' && job.state === 'completed' ? 'ready' : statusOf(job),
    session_id: job.session_id,
    ...subagentFields(job),
    model: (hasSubagent(job) && job.model) || null,
    profile: hasSubagent(job) ? job.profile : job.level,
    host: job.host,
    prompt: job.summary,
    // A failure that has been counted, with its retry yet to begin, adds none.
    attempts: job.started_at ? failures + Number(job.attempt !== undefined || job.history.at(-1)?.spent !== true) : 0,
    retry_of: job.retry_of ?? null,
    parent: job.parent ?? null,
    retry_at: iso(job.retry_at) ?? undefined,
    reason: job.reason,
    error: job.error,
    usage: job.usage,
    created_at: iso(job.created_at),
    started_at: iso(job.started_at),
    finished_at: iso(job.finished_at),
  };
}

/** A job in a listing. */
async function jobRow({ store }: Engine, job: Job) {
  return { ...summarizeJob(job), ...(await heldUp(store, job)) };
}

export function jobRows(engine: Engine, jobs: Job[]): Promise<JobRow[]> {
  return Promise.all(jobs.map((job) => jobRow(engine, job)));
}

/** It only reads. `awaitResult` is what gives a caller a question that a message may then answer. */
export async function describeJob(engine: Engine, job: Job, seenOutputEvents = 0) {
  const [subagent, reply, asking] = await Promise.all([
    hasSubagent(job) ? engine.store.require(keys.subagent(job.subagent_id)) : undefined,
    job.reply_id ? engine.store.text(job.reply_id) : undefined,
    job.state === 'parked' ? job : parkedAhead(engine, job),
  ]);
  const turn = asTurn(job);
  const choices = asking ? await openChoices(engine, asking) : [];
  return {
    ...summarizeJob(job),
    reason: await whyWaiting(engine, job, subagent),
    message_id: job.reply_id ?? turn?.message_id,
    reply,
    output: turn?.schema && job.state === 'completed' ? await outputOf(engine, job, reply ?? '') : undefined,
    checks: turn?.checks && (turn.checks.runs ?? []),
    ...(job.kind === 'command' && { exit_code: job.exit_code, ...(await commandOutput(engine.store, job)) }),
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

async function openChoices({ store }: Engine, job: Job) {
  const choices = await store.readAll(job.choices.filter(({ pending }) => pending).map(({ id }) => keys.choice(id)));
  return choices.filter(({ status }) => status === 'pending').map(describeChoice);
}
