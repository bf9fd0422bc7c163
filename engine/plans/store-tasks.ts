import { isDeepStrictEqual } from 'node:util';
import type { Yaml } from '../base/index.ts';
import { MAX_PLAN_TASKS, NO_USAGE } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { PlanChange } from './change.ts';
import type { Definition } from './define.ts';
import { taskStep } from './find.ts';
import { rewoundStep } from './rules.ts';
import { rootsOf } from './scope.ts';

/** Adds new tasks to a plan and redefines old ones. Only a todo, blocked or cancelled task may be redefined. */
export async function storeTasks(
  change: PlanChange,
  definitions: Definition[],
  actor: string,
  refusal: Yaml<unknown>['refusal'],
) {
  const { tx, plan } = change;
  const [added, changed]: [string[], string[]] = [[], []];
  const nodes = new Map(plan.nodes.map((node) => [node.id, node]));
  await Promise.all(plan.nodes.map((node) => change.entry(node)));
  for (const [index, definition] of definitions.entries()) {
    const { id, depends_on, scope, resources } = definition.spec;
    const place = { depends_on, roots: rootsOf(scope), resources };
    const node = nodes.get(id);
    if (!node) {
      plan.nodes.push({ id, status: 'todo', ...place });
      const history = [{ at: tx.now, status: 'todo' as const, actor }];
      tx.write(keys.task(plan.id, id), {
        ...definition,
        starts: 0,
        reviews: 0,
        rounds: { repairs: 0, reviews: 0 },
        scorecards: [],
        usage: NO_USAGE,
        history,
      });
      change.announce(id, 'todo');
      added.push(id);
      continue;
    }
    const { task } = await change.entry(node);
    const isEditable = ['todo', 'blocked', 'cancelled'].includes(node.status);
    const isSameSpec = isDeepStrictEqual(task.spec, definition.spec);
    if (
      isSameSpec &&
      (!isEditable || isDeepStrictEqual([task.worker, task.reviewer], [definition.worker, definition.reviewer]))
    )
      continue;
    if (!isEditable) {
      const way =
        node.status === 'done' ? 'add the change as a new task' : `run ${taskStep('block', change.nameOf(node))} first`;
      throw refusal([
        {
          path: ['tasks', index],
          message: `${id} is ${node.status}, and differs from what was added. Restore it, or ${way}`,
        },
      ]);
    }
    Object.assign(node, place);
    if (node.step !== 'accept') node.step = rewoundStep(node.step, task.spec, definition.spec);
    Object.assign(task, { reviewer: undefined }, definition, { packet_id: isSameSpec ? task.packet_id : undefined });
    changed.push(id);
  }
  if (plan.nodes.length > MAX_PLAN_TASKS)
    throw refusal([{ path: ['tasks'], message: `a plan takes at most ${MAX_PLAN_TASKS} tasks in all` }]);
  return { added, changed };
}
