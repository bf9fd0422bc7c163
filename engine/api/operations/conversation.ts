/** The operations that read a subagent's work turn by turn, and beside that of its rivals. */

import { z } from 'zod';
import type { Engine } from '../../core/index.ts';
import { findJob, findSubagent, subagentRef } from '../../core/index.ts';
import type { Caller, Subagent } from '../../model/index.ts';
import { asTurn, hasChanges, SHOWN_DIFF_CHARS, standingChecksOf } from '../../model/index.ts';
import { findOwner, worktreePlaceOf } from '../../turns/index.ts';
import { ANYONE } from '../definition/access.ts';
import { jobId } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { projectOf } from '../views/projects.ts';
import { project, texts } from '../views/shapes.ts';
import { describeSubagent, subagentView } from '../views/subagent.ts';
import { attemptsBeside, describeTurn, firstTurnOf, standingChecks, turnsOf, turnView } from '../views/turns.ts';
import { isApplied } from '../views/waiting-worktrees.ts';

const REPLY_BYTES = 4000;

const workState = z
  .enum(['none', 'waiting', 'applied', 'merged', 'discarded'])
  .describe('What has become of the changes in its worktree');

async function workStateOf(engine: Engine, caller: Caller, subagent: Subagent): Promise<z.output<typeof workState>> {
  const { worktree } = subagent;
  if (worktree?.fate === 'discarded') return 'discarded';
  if (worktree?.fate === 'merged') return 'merged';
  if (worktree && (await isApplied(engine, caller, subagent, worktree))) return 'applied';
  return worktree && hasChanges(worktree) ? 'waiting' : 'none';
}

export const listTurns = operation({
  summary: 'A subagent with its latest turns, oldest first, for a screen',
  route: 'GET /v1/subagents/turns',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ ...subagentRef, limit: z.int().positive().max(10_000).default(20) }),
  output: z.object({
    subagent: subagentView,
    project,
    work: workState,
    task: z.object({ plan_id: z.string(), task: z.string() }).optional().describe('The task that it does or reviews'),
    attempts: z.int().describe('How many subagents try its task, itself included'),
    checks: standingChecks,
    turns: z.array(turnView),
    has_earlier: z.boolean(),
  }),
  async run(engine, caller, { limit, ...ref }) {
    const { store } = engine;
    const subagent = await findSubagent(engine, caller, ref);
    const { turns, has_earlier } = await turnsOf(store, subagent, limit);
    return {
      subagent: await describeSubagent(engine, subagent),
      project: await projectOf(engine, subagent),
      work: await workStateOf(engine, caller, subagent),
      task: subagent.task && { plan_id: subagent.task.plan_id, task: subagent.task.task_id },
      attempts: (await attemptsBeside(store, subagent)).length,
      checks:
        standingChecksOf(subagent, turns) ??
        (has_earlier ? standingChecksOf(subagent, (await turnsOf(store, subagent)).turns) : undefined),
      turns: await Promise.all(turns.map((turn) => describeTurn(engine, subagent, turn))),
      has_earlier,
    };
  },
});

export const diffTurn = operation({
  summary: 'What one turn has changed in its worktree',
  route: 'GET /v1/jobs/:job_id/diff',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ job_id: jobId }),
  output: z.object({ job_id: z.string(), changed_files: texts, diff: z.string() }),
  async run(engine, caller, { job_id }) {
    const job = await findJob(engine, caller, job_id);
    const turn = asTurn(job);
    if (!turn?.changed) return { job_id: job.id, changed_files: [], diff: '' };
    const site = worktreePlaceOf(engine, caller, await findOwner(engine, caller, { subagent_id: turn.subagent_id }));
    const { files, diff } = await engine.ports.git.diff(site, turn.changed.from, turn.changed.to, SHOWN_DIFF_CHARS);
    return { job_id: job.id, changed_files: files, diff };
  },
});

export const compareAttempts = operation({
  summary: 'The subagents that were given the same task as this one, with what each has made of it',
  route: 'GET /v1/subagents/compare',
  effect: 'reads',
  access: ANYONE,
  input: z.object(subagentRef),
  output: z.object({
    task: z.string().describe('The start of it'),
    project,
    attempts: z.array(
      z.object({
        subagent: subagentView,
        work: workState,
        job: turnView.optional().describe('Its latest turn'),
        reply: z.string().optional().describe("The start of that turn's reply"),
        checks: standingChecks,
        worked_ms: z.number(),
      }),
    ),
  }),
  async run(engine, caller, ref) {
    const { store } = engine;
    const found = await findSubagent(engine, caller, ref);
    const attempts = (await attemptsBeside(store, found)).map(async (subagent) => {
      const turns = (await turnsOf(store, subagent)).turns.filter(({ joined }) => !joined);
      const latest = turns.at(-1);
      return {
        subagent: await describeSubagent(engine, subagent),
        work: await workStateOf(engine, caller, subagent),
        job: latest && (await describeTurn(engine, subagent, latest)),
        reply: latest?.reply_id && (await store.textStart(latest.reply_id, REPLY_BYTES)),
        checks: standingChecksOf(subagent, turns),
        worked_ms: turns.reduce((sum, { worked_ms, attempt }) => sum + worked_ms + (attempt?.worked_ms ?? 0), 0),
      };
    });
    return {
      task: (await firstTurnOf(store, found.id))?.summary ?? '',
      project: await projectOf(engine, found),
      attempts: await Promise.all(attempts),
    };
  },
});
