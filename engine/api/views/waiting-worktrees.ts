/** The worktrees whose changes nobody has applied or discarded yet. */

import { z } from 'zod';
import { iso } from '../../base/index.ts';
import { variablesOf } from '../../config/index.ts';
import { type Engine, findSubagent } from '../../core/index.ts';
import {
  type Caller,
  describeWorktree,
  isSurelyApplied,
  notSavedNotice,
  type Scope,
  type Subagent,
  type Worktree,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { shortfallOf } from '../../turns/index.ts';
import { projectOf } from './projects.ts';
import { project, texts, time, worktreeView } from './shapes.ts';
import { attemptKeyOf, firstTurnOf } from './turns.ts';

export const waitingWorktree = worktreeView.extend({
  subagent_id: z.string(),
  alias: z.string(),
  ref: z.string().describe('What the caller can name it by. The alias may mean another subagent there'),
  cli: z.string(),
  host: z.string(),
  project,
  task: z.string().describe('The start of what it was first asked'),
  attempt_at: z.string().optional().describe('Equal among the attempts at one task'),
  job_id: z.string().nullable().describe('Its latest job'),
  last_seen_at: time,
  notices: texts,
});

/** More than anyone lets wait. */
const MOST_COUNTED = 5000;

/** Lists them, newest first. It leaves out a plan's tasks, which the plan reports, and subagents that are at work. */
export async function waitingWorktrees(engine: Engine, caller: Caller, scope: Scope, limit: number) {
  const idle = await engine.store.newest(keys.waitingWork(scope), keys.subagent, { limit: MOST_COUNTED });
  const listed = [];
  let total = 0;
  for (const subagent of idle) {
    const { id, alias, setup, host, worktree, last_seen_at, latest_job_id } = subagent;
    if (!worktree || (await isApplied(engine, caller, subagent, worktree)) || ++total > limit) continue;
    const first = await firstTurnOf(engine.store, id);
    const named = await findSubagent(engine, caller, { alias }).catch(() => undefined);
    listed.push({
      subagent_id: id,
      alias,
      ref: named?.id === id ? alias : id,
      cli: setup.cli,
      host,
      project: await projectOf(engine, subagent),
      task: first?.summary ?? '',
      attempt_at: first && (await attemptKeyOf(engine.store, first)),
      job_id: latest_job_id ?? null,
      last_seen_at: iso(last_seen_at),
      ...describeWorktree(worktree),
      notices: withSaveError(await shortfallOf(engine, subagent), worktree),
    });
  }
  return { listed, total };
}

/** A job that failed for that very reason has said it already. */
function withSaveError(notices: string[], { save_error }: Worktree): string[] {
  return !save_error || notices.some((notice) => notice.includes(save_error))
    ? notices
    : [...notices, notSavedNotice(save_error)];
}

/** Whether all of the work is applied. After a later turn, git has to tell. */
export async function isApplied(
  engine: Engine,
  caller: Caller,
  subagent: Subagent,
  worktree: Worktree,
): Promise<boolean> {
  const { applied, head = worktree.base, repository } = worktree;
  if (!applied || worktree.is_edited || worktree.save_error) return false;
  if (isSurelyApplied(subagent, worktree) || subagent.host !== engine.host) return true;
  const site = { repository, env: variablesOf(caller.env) };
  return (await engine.ports.git.diff(site, applied, head, 0).catch(() => undefined))?.files.length === 0;
}
