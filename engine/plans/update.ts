/** The coordinator's decisions. */
import { z } from 'zod';
import { type Caller, patienceOf, refuseReadOnly, refuseSubagent } from '../caller.ts';
import { loadConfig } from '../config/load.ts';
import type { Engine } from '../engine.ts';
import { SquadError } from '../errors.ts';
import { keepsZero } from '../input/placeholders.ts';
import { requestCancel } from '../jobs/cancel.ts';
import { senderOf } from '../jobs/turn.ts';
import { operation } from '../operation.ts';
import { keys } from '../store/keys.ts';
import { copyEnvironment } from '../subagents/environment.ts';
import { savePlanEnvironment } from './environment.ts';
import { actorOf, findNode, findPlan, planName } from './find.ts';
import { type Entry, Ledger } from './ledger.ts';
import type { Plan } from './plan.ts';
import { describeTask, watchPlan } from './view.ts';

export const TASK_ACTIONS = ['accept', 'revise', 'block', 'cancel', 'reopen'] as const;
export type TaskAction = (typeof TASK_ACTIONS)[number];

type Decide = (ledger: Ledger, entry: Entry, actor: string, note?: string) => Promise<void> | void;

const DECIDE: Record<TaskAction, Decide> = { accept, revise, block, cancel, reopen };

export const decideTask = operation(
  z.object({
    plan: planName,
    task: z.string(),
    action: z.enum(TASK_ACTIONS),
    note: z.string().trim().max(5000).optional(),
    wait_ms: keepsZero(z.int().nonnegative())
      .optional()
      .describe('How long to wait for the merge, or for its job to stop'),
  }),
  async (engine, caller, { plan: name, task: taskId, action, note, wait_ms }) => {
    refuseSubagent(caller, `${action} the tasks of a plan`);
    refuseReadOnly(caller, `${action} the tasks of a plan`);
    const found = await findPlan(engine, caller, name);
    const { id } = findNode(found, taskId);
    if (action === 'reopen') await refreshEnvironment(engine, caller, found);
    await engine.transact(async (tx) => {
      const ledger = new Ledger(engine, tx, await tx.require(keys.plan(found.id)));
      const entry = await ledger.entry(findNode(ledger.plan, id));
      if (entry.node.busy?.step === 'integrate' && action !== 'accept') {
        const hint = `Wait for that, or stop it with \`squad jobs cancel ${entry.node.busy.job_id}\`.`;
        throw new SquadError('validation_error', `${ledger.nameOf(entry.node)} is being merged.`, hint);
      }
      await DECIDE[action](ledger, entry, actorOf(caller), note || undefined);
      ledger.plan.sender = senderOf(engine, caller) ?? ledger.plan.sender;
      ledger.finish(true);
    });
    // An acceptance is not the last word: the merge and the plan's checks may still send the task back.
    const isSettled = (plan: Plan) => {
      const { next, busy, status } = findNode(plan, id);
      return action === 'accept'
        ? next !== 'integrate' && busy?.step !== 'integrate'
        : !busy || status === 'in_progress' || status === 'todo';
    };
    return describeTask(engine, await watchPlan(engine, found.id, isSettled, patienceOf(caller, wait_ms)), id);
  },
);

/** The fix for a blocked task is often a key or a PATH that the coordinator has set since. */
async function refreshEnvironment(engine: Engine, caller: Caller, plan: Plan): Promise<void> {
  if (plan.host !== engine.host) return;
  await savePlanEnvironment(engine, caller, loadConfig(engine.home, plan.repository, caller.env).config, plan);
}

function refusal(ledger: Ledger, { node }: Entry, cause: string, hint: string): SquadError {
  return new SquadError('validation_error', `${ledger.nameOf(node)} ${cause}.`, hint);
}

function accept(ledger: Ledger, entry: Entry, actor: string, note?: string): void {
  const { node, task } = entry;
  if (node.status === 'done' || task.acceptance) return;
  const isOverruling = task.blocker?.step === 'review' && task.evidence?.result === 'pass';
  if (isOverruling && !note)
    throw refusal(ledger, entry, 'has no pass from its reviewer', 'To accept it all the same, say why in a note.');
  if (isOverruling) for (const status of ['in_progress', 'needs_review'] as const) ledger.move(entry, status, actor);
  if (node.status !== 'needs_review' || task.evidence?.result !== 'pass') {
    throw refusal(
      ledger,
      entry,
      `is ${node.status}, and only a task that has passed its checks can be accepted`,
      task.blocker?.reason ?? (node.status === 'cancelled' ? 'Reopen it first.' : 'Wait until it is needs_review.'),
    );
  }
  task.acceptance = { by: actor, note };
  task.feedback = undefined;
  node.next = 'integrate';
  ledger.log({
    actor,
    task: node.id,
    kind: 'status',
    summary: isOverruling ? 'accepted over its reviewer' : 'accepted',
    revision: task.evidence.commit,
  });
}

async function stopJob({ tx }: Ledger, { node }: Entry, reason: string): Promise<void> {
  if (node.busy) await requestCancel(tx, await tx.require(keys.job(node.busy.job_id)), reason);
}

async function revise(ledger: Ledger, entry: Entry, actor: string, note?: string): Promise<void> {
  const { node, task } = entry;
  if (!note) throw refusal(ledger, entry, 'cannot be sent back without a note', 'Say in the note what to change.');
  if (!task.subagent_id || node.status === 'todo')
    throw refusal(ledger, entry, 'has not begun', 'Change it in the plan, and add that again.');
  if (task.blocker && !task.blocker.step) return reopen(ledger, entry, actor, note);
  ledger.move(entry, 'in_progress', actor, `sent back: ${note}`);
  await stopJob(ledger, entry, 'its task was sent back');
  task.feedback = [`The coordinator sent your work back:\n${note}`, task.feedback].filter(Boolean).join('\n\n');
  Object.assign(task, { acceptance: undefined, rounds: { repairs: 0, reviews: 0 } });
  node.next = 'work';
}

async function block(ledger: Ledger, entry: Entry, actor: string, note?: string): Promise<void> {
  const { node, task } = entry;
  const pending = node.status === 'needs_review' ? 'check' : (node.next ?? node.busy?.step);
  const step = task.blocker ? task.blocker.step : pending;
  ledger.block(entry, note ?? 'The coordinator blocked it.', step === 'review' ? 'check' : step, actor);
  await stopJob(ledger, entry, 'its task was blocked');
}

async function cancel(ledger: Ledger, entry: Entry, actor: string, note?: string): Promise<void> {
  const { node, task } = entry;
  if (node.status === 'cancelled') return;
  ledger.move(entry, 'cancelled', actor, note ?? 'no reason was given');
  Object.assign(task, { acceptance: undefined, feedback: undefined });
  node.next = undefined;
  if (node.busy) await stopJob(ledger, entry, 'its task was cancelled');
  else await ledger.release(task.subagent_id);
}

/** A blocked task goes on where it stopped, if it can. Any other starts anew, from the present result. */
async function reopen(ledger: Ledger, entry: Entry, actor: string, note?: string): Promise<void> {
  const { node, task } = entry;
  if (!['blocked', 'done', 'cancelled'].includes(node.status))
    throw refusal(ledger, entry, `is ${node.status}, so there is nothing to reopen`, 'Use revise to send it back.');
  if (node.busy) throw refusal(ledger, entry, 'is still being stopped', 'Try again in a moment.');
  task.rounds = { repairs: 0, reviews: 0 };
  const step = task.blocker?.step;
  if (step && task.subagent_id) {
    // From the check, since a person may have mended the worktree meanwhile.
    node.next = note || step === 'work' ? 'work' : 'check';
    if (note) task.feedback = [note, task.feedback].filter(Boolean).join('\n\n');
    const { engine, plan } = ledger;
    if (plan.host === engine.host) copyEnvironment(engine.home, plan.id, task.subagent_id);
    return ledger.move(entry, 'in_progress', actor, note ?? 'reopened');
  }
  const earlier = node.status === 'blocked' && task.subagent_id;
  const worktree = earlier ? (await ledger.tx.require(keys.subagent(earlier))).worktree : undefined;
  const branch = worktree?.fate !== 'discarded' && worktree?.branch;
  if (earlier) await ledger.release(earlier);
  ledger.move(entry, 'todo', actor, note ?? 'reopened');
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
