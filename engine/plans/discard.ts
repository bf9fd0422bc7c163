import { SquadError } from '../base/index.ts';
import type { Transaction } from '../core/index.ts';
import type { Subagent } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { PlanChange } from './change.ts';
import { findNode, taskStep } from './find.ts';

/**
 * Updates a plan when the work of one of its subagents is discarded, and refuses unless that subagent is closed. A task
 * that still counted on the work is blocked, and starts anew when reopened.
 */
export async function releaseFromTask(tx: Transaction, subagent: Subagent, actor: string) {
  const plan = subagent.task && (await tx.read(keys.plan(subagent.task.plan_id)));
  if (!plan || !subagent.task) return;
  const change = new PlanChange(tx, plan);
  const entry = await change.entry(findNode(plan, subagent.task.task_id));
  const { node, task } = entry;
  const isCurrent = task.subagent_id === subagent.id;
  if (!subagent.closed_at || (isCurrent && node.busy)) {
    const name = change.nameOf(node);
    throw new SquadError(
      'validation_error',
      `"${subagent.alias}" still works on the task ${name}.`,
      `Run ${taskStep('cancel', name)} first.`,
    );
  }
  const summary = `The work of ${subagent.alias} was discarded.`;
  if (isCurrent && node.status !== 'done' && node.status !== 'cancelled')
    change.block(entry, summary, undefined, actor);
  else change.log({ actor, task: node.id, kind: 'status', summary });
  change.finish(true);
}
