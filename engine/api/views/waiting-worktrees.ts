/** The worktrees whose changes nobody has applied or discarded yet. */

import { iso } from '../../base/ids.ts';
import { variablesOf } from '../../config/environments/files.ts';
import type { Engine } from '../../core/engine.ts';
import { findSubagent } from '../../core/find-subagent.ts';
import type { Caller } from '../../model/caller.ts';
import type { Scope } from '../../model/scopes.ts';
import type { Subagent } from '../../model/subagent.ts';
import { describeWorktree, type Worktree } from '../../model/worktree.ts';
import { keys } from '../../store/keys.ts';
import { shortfallOf } from '../../turns/worktrees/find.ts';

/** Newest first. A plan speaks for the worktrees of its tasks, and a subagent at work has nothing to apply yet. */
export async function waitingWorktrees(engine: Engine, caller: Caller, scope: Scope, limit: number) {
  const idle = await engine.store.newest(keys.subagents(scope), keys.subagent, {
    limit,
    where: ({ worktree, task, mailbox }) =>
      worktree !== undefined && !worktree.fate && worktree.changed_files.length > 0 && !task && mailbox.length === 0,
  });
  const waiting = [];
  for (const subagent of idle) {
    const { id, alias, setup, host, worktree, last_seen_at } = subagent;
    if (!worktree || (await isApplied(engine, caller, subagent, worktree))) continue;
    const named = await findSubagent(engine, caller, { alias }).catch(() => undefined);
    waiting.push({
      subagent_id: id,
      alias,
      /** What a command of the caller's takes for it. The alias may mean another subagent there. */
      ref: named?.id === id ? alias : id,
      cli: setup.cli,
      host,
      last_seen_at: iso(last_seen_at),
      ...describeWorktree(worktree),
      notices: await shortfallOf(engine, subagent),
    });
  }
  return waiting;
}

/** `applied` need not be a commit that was saved, so only git can tell whether a later turn has changed more. */
async function isApplied(engine: Engine, caller: Caller, subagent: Subagent, worktree: Worktree): Promise<boolean> {
  const { applied, head = worktree.base, repository } = worktree;
  if (!applied) return false;
  if (applied === head || subagent.runs === 1 || subagent.host !== engine.host) return true;
  const site = { repository, env: variablesOf(caller.env) };
  return (await engine.ports.git.diff(site, applied, head, 0).catch(() => undefined))?.files.length === 0;
}
