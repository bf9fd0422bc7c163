/** Finds and reopens a task's author, the subagent that did it, so that it can be asked even after the merge. */

import { SquadError } from '../base/index.ts';
import { copyEnvironment } from '../config/index.ts';
import { awaitJobs, CANCEL_WAIT_MS, type Engine, findSubagent, type SubagentRef } from '../core/index.ts';
import { type Caller, type Subagent, waitOptionsOf } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { findNode, findPlan } from './find.ts';

/** Finds a subagent by its alias or id, or a task's author by PLAN:TASK. */
export function findRecipient(engine: Engine, caller: Caller, ref: SubagentRef): Promise<Subagent> {
  return findSubagent(engine, caller, ref).catch(async (error) => {
    const [, name, id] = /^([^:]+):(.+)$/.exec(ref.alias ?? '') ?? [];
    const plan = name && id && (await findPlan(engine, caller, name).catch(() => undefined));
    if (!plan) throw error;
    const { subagent_id } = await engine.store.require(keys.task(plan.id, findNode(plan, id).id));
    if (subagent_id) return engine.store.require(keys.subagent(subagent_id));
    throw new SquadError(
      'subagent_not_found',
      `${ref.alias} has not begun, so it has no subagent.`,
      'Wait until it has.',
    );
  });
}

/** Reopens the author of a merged task, whose next turn restores its worktree. Other subagents are left alone. */
export async function recallAuthor(engine: Engine, caller: Caller, found: Subagent): Promise<Subagent> {
  if (!found.task || found.worktree?.fate !== 'merged' || found.host !== engine.host) return found;
  // A pending close has to finish first, since it would remove what is made here.
  const closing = await engine.store.readAll(found.mailbox.map(keys.job));
  if (closing.length > 0)
    await awaitJobs(engine, closing, 'all', { ...waitOptionsOf(caller, CANCEL_WAIT_MS), onAccepted: undefined });
  return engine.transact(async (tx) => {
    const subagent = await tx.require(keys.subagent(found.id));
    const { worktree, task, mailbox } = subagent;
    if (!task || worktree?.fate !== 'merged' || mailbox.length > 0) return subagent;
    copyEnvironment(engine.home, task.plan_id, subagent.id);
    subagent.closed_at = undefined;
    Object.assign(worktree, { fate: undefined, applied: worktree.head });
    return subagent;
  });
}

export function authorNotices({ task, worktree }: Subagent): string[] {
  return task && worktree?.applied
    ? ['Its task is merged, so what it changes now stays in its worktree. To change the result, reopen the task.']
    : [];
}
