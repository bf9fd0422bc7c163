/** What each decision does to a task. The coordinator, who decides, is the person or main agent running the plan. */

import { SquadError, stepTo } from '../base/index.ts';
import { copyEnvironment } from '../config/index.ts';
import { requestCancel } from '../core/index.ts';
import type { TaskAction } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { PlanChange, TaskEntry } from './change.ts';
import { isBlockedByReview } from './schedule.ts';

type Decide = (change: PlanChange, entry: TaskEntry, actor: string, note?: string) => Promise<void> | void;

/** The handler of each action. `decideOnTask` takes a cancelled or dropped task's commits out in the same step. */
export const DECIDE: Record<TaskAction, Decide> = { accept, revise, block, cancel, drop: cancel, reopen };

export function taskRefusal(change: PlanChange, { node }: TaskEntry, cause: string, hint: string): SquadError {
  return new SquadError('validation_error', `${change.nameOf(node)} ${cause}.`, hint);
}

function accept(change: PlanChange, entry: TaskEntry, actor: string, note?: string): void {
  const { node, task } = entry;
  if (node.status === 'done' || task.acceptance) return;
  const isOverruling = isBlockedByReview(node) && task.evidence?.result === 'pass';
  if (isOverruling && !note)
    throw taskRefusal(change, entry, 'has no pass from its reviewer', 'To accept it all the same, say why in a note.');
  if (isOverruling) for (const status of ['in_progress', 'needs_review'] as const) change.move(entry, status, actor);
  if (node.status !== 'needs_review' || task.evidence?.result !== 'pass') {
    throw taskRefusal(
      change,
      entry,
      `is ${node.status}, and only a task that has passed its checks can be accepted`,
      task.blocker?.reason ??
        (node.status === 'cancelled' ? 'Reopen it first.' : `See what it waits for with ${stepTo('plans.list')}.`),
    );
  }
  task.acceptance = { by: actor, note };
  task.feedback = undefined;
  node.step = 'integrate';
  change.log({
    actor,
    task: node.id,
    kind: 'status',
    summary: isOverruling ? 'accepted over its reviewer' : 'accepted',
    revision: task.evidence.commit,
  });
}

async function stopJob({ tx }: PlanChange, { node }: TaskEntry, reason: string): Promise<void> {
  if (!node.busy) return;
  node.busy.is_overruled = true;
  await requestCancel(tx, await tx.require(keys.job(node.busy.job_id)), reason);
}

async function revise(change: PlanChange, entry: TaskEntry, actor: string, note?: string): Promise<void> {
  const { node, task } = entry;
  if (!note) throw taskRefusal(change, entry, 'cannot be sent back without a note', 'Say in the note what to change.');
  if (!task.subagent_id || node.status === 'todo')
    throw taskRefusal(change, entry, 'has not begun', 'Change it in the plan, and add that again.');
  if (node.status === 'blocked' && !node.step) return reopen(change, entry, actor, note);
  change.move(entry, 'in_progress', actor, `sent back: ${note}`);
  await stopJob(change, entry, 'its task was sent back');
  task.feedback = [`The coordinator sent your work back:\n${note}`, task.feedback].filter(Boolean).join('\n\n');
  Object.assign(task, { acceptance: undefined, rounds: { repairs: 0, reviews: 0 } });
  node.step = 'work';
}

async function block(change: PlanChange, entry: TaskEntry, actor: string, note?: string): Promise<void> {
  const { status, step } = entry.node;
  // Work that was waiting for a review or an acceptance is checked again, since a person may change it meanwhile.
  const from = status === 'needs_review' || step === 'review' || step === 'accept' ? 'check' : step;
  change.block(entry, note ?? 'The coordinator blocked it.', from, actor);
  await stopJob(change, entry, 'its task was blocked');
}

async function cancel(change: PlanChange, entry: TaskEntry, actor: string, note?: string): Promise<void> {
  const { node, task } = entry;
  if (node.status === 'cancelled') return;
  const wasDone = node.status === 'done';
  change.move(entry, 'cancelled', actor, note ?? 'no reason was given');
  if (wasDone) await blockDependents(change, entry, actor);
  Object.assign(task, { acceptance: undefined, feedback: undefined, reviewed_by: undefined });
  if (node.busy) await stopJob(change, entry, 'its task was cancelled');
  else await change.release(task.subagent_id);
}

/** Blocks the dependents that have begun, which would otherwise be merged without the work that they build on. */
async function blockDependents(change: PlanChange, { node }: TaskEntry, actor: string): Promise<void> {
  for (const other of change.plan.nodes) {
    if (!other.depends_on.includes(node.id) || !['in_progress', 'needs_review'].includes(other.status)) continue;
    await block(change, await change.entry(other), actor, `It builds on ${node.id}, which was dropped.`);
  }
}

/** Resumes a blocked task where it stopped if it can, and starts any other anew. Both get the present result. */
async function reopen(change: PlanChange, entry: TaskEntry, actor: string, note?: string): Promise<void> {
  const { node, task } = entry;
  if (!['blocked', 'done', 'cancelled'].includes(node.status))
    throw taskRefusal(
      change,
      entry,
      `is ${node.status}, so there is nothing to reopen`,
      'Use revise to send it back. To hand it to another CLI, block it first.',
    );
  if (node.busy) throw taskRefusal(change, entry, 'is still being stopped', 'Try again in a moment.');
  task.rounds = { repairs: 0, reviews: 0 };
  const { step } = node;
  if (step && task.subagent_id) {
    // It goes back at least to the check, since a person may have mended the worktree meanwhile.
    node.step = note || step === 'work' ? 'work' : 'check';
    if (note) task.feedback = [note, task.feedback].filter(Boolean).join('\n\n');
    const { engine, tx, plan } = change;
    const { worktree } = await tx.require(keys.subagent(task.subagent_id));
    if (worktree && worktree.base !== plan.head) worktree.onto = plan.head;
    if (plan.host === engine.host) copyEnvironment(engine.home, plan.id, task.subagent_id);
    return change.move(entry, 'in_progress', actor, note ?? 'reopened');
  }
  const worktree = task.subagent_id ? (await change.tx.require(keys.subagent(task.subagent_id))).worktree : undefined;
  const branch = node.status !== 'done' && worktree?.fate !== 'discarded' && worktree?.branch;
  await change.release(task.subagent_id);
  change.move(entry, 'todo', actor, note ?? 'reopened');
  const cleared = {
    subagent_id: undefined,
    packet_id: undefined,
    report: undefined,
    evidence: undefined,
    diff_artifact_id: undefined,
    reviewed_by: undefined,
  };
  const feedback = [note, branch && `An earlier try at it is on the branch ${branch}.`].filter(Boolean).join('\n\n');
  Object.assign(task, cleared, { scorecards: [], feedback: feedback || undefined });
}
