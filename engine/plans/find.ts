import { z } from 'zod';
import { repositoryOf, SquadError, shown, stepTo, suggestion } from '../base/index.ts';
import type { Engine } from '../core/index.ts';
import { type Caller, type Plan, planId, type TaskNode } from '../model/index.ts';
import { keys } from '../store/index.ts';

export const planName = z.string().trim().describe("The plan's name in this repository, or its id");

/** Finds a plan by its name in the caller's repository, or by its id from anywhere. */
export async function findPlan({ store, host }: Engine, caller: Caller, name: string): Promise<Plan> {
  if (caller.hasNoDirectory && !name.startsWith('plan_')) {
    const message = `The request does not say which repository has the plan ${shown(name)}.`;
    throw new SquadError('validation_error', message, "Give cwd as an absolute path, or use the plan's id.");
  }
  const plan =
    (await store.read(keys.plan(planId(host, repositoryOf(caller.cwd), name)))) ?? (await store.read(keys.plan(name)));
  if (plan) return plan;
  throw new SquadError(
    'plan_not_found',
    `This repository has no plan called ${shown(name)}.`,
    `See ${stepTo('plans.list')}.`,
  );
}

export function findNode({ name, nodes }: Plan, id: string): TaskNode {
  const node = nodes.find((some) => some.id.toLowerCase() === id.trim().toLowerCase());
  if (node) return node;
  const near = suggestion(
    id,
    nodes.map((some) => some.id),
  );
  throw new SquadError(
    'task_not_found',
    `The plan ${name} has no task ${shown(id)}.`,
    `${near ? `Did you mean ${near}? ` : ''}See ${stepTo('plans.show', { plan: name })}.`,
  );
}

/** Returns the name that the plan's history gives to the caller. */
export function actorOf({ agent }: Caller): string {
  return agent ? `main agent (${agent.cli || 'unnamed'})` : 'user';
}

/** Returns the `stepTo` placeholder that suggests an action on a task in a message. `name` is PLAN:TASK. */
export function taskStep(action: string, name: string): string {
  const [plan, task] = name.split(':');
  return action === 'show' ? stepTo('tasks.show', { plan, task }) : stepTo('tasks.decide', { plan, task, action });
}
