import { z } from 'zod';
import { iso } from '../base/ids.ts';
import type { Engine } from '../core/engine.ts';
import { findSubagent, subagentRef } from '../core/find-subagent.ts';
import { findSession, listing } from '../core/sessions.ts';
import { subagentStatus } from '../core/subagent-status.ts';
import { scopeOf } from '../model/caller.ts';
import { describeTelemetry, type Subagent } from '../model/subagent.ts';
import { describeWorktree } from '../model/worktree.ts';
import { keys } from '../store/keys.ts';
import { describeContext } from '../turns/subagents/context-guard.ts';
import { operation } from './operation.ts';
import { heldUp } from './views/held-up.ts';
import { describeProgress, outputCount } from './views/progress.ts';

export const getSubagentStatus = operation(
  z.object({ ...subagentRef, after_output_event_count: outputCount }),
  async (engine, caller, { after_output_event_count, ...ref }) =>
    describeSubagent(engine, await findSubagent(engine, caller, ref), after_output_event_count),
);

export const listSubagents = operation(z.object(listing), async (engine, caller, args) => {
  if (args.session_id) await findSession(engine, caller, args.session_id);
  const subagents = await engine.store.newest(keys.subagents(scopeOf(caller, args)), keys.subagent, {
    limit: args.limit,
  });
  return Promise.all(subagents.map((subagent) => describeSubagent(engine, subagent)));
});

export type SubagentView = Awaited<ReturnType<typeof describeSubagent>>;

async function describeSubagent(engine: Engine, subagent: Subagent, seenOutputEvents = 0) {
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
