import { z } from 'zod';
import { SquadError } from '../base/errors.ts';
import { shown } from '../base/input/lenient.ts';
import { suggestion } from '../base/input/suggest.ts';
import { repositoryOf } from '../base/repository.ts';
import type { Engine } from '../core/engine.ts';
import type { Caller } from '../model/caller.ts';
import { type Plan, planId, type TaskNode } from '../model/plan.ts';
import { keys } from '../store/keys.ts';

export const planName = z.string().trim().describe("The plan's name");

/** By its name in the caller's repository, or by its id from anywhere. */
export async function findPlan({ store, host }: Engine, caller: Caller, name: string): Promise<Plan> {
  const plan =
    (await store.read(keys.plan(planId(host, repositoryOf(caller.cwd), name)))) ?? (await store.read(keys.plan(name)));
  if (plan) return plan;
  throw new SquadError('plan_not_found', `This repository has no plan called ${shown(name)}.`, 'See `squad tasks ls`.');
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
    `${near ? `Did you mean ${near}? ` : ''}See \`squad tasks ls ${name}\`.`,
  );
}

/** How the plan's history names whoever is calling. */
export function actorOf({ agent }: Caller): string {
  return agent ? `main agent (${agent.cli || 'unnamed'})` : 'user';
}
