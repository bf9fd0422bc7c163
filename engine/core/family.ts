/** Subagents that delegate: how deep they may go, whom they may direct, and what ends with them. */

import { forbidden, SquadError } from '../base/index.ts';
import type { Config } from '../config/index.ts';
import { type Caller, hasSubagent, type Job, type Parent, refuseSubagent, type Subagent } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';

/** Gives the calling subagent, or throws if it may not delegate. Gives undefined for a person or a main agent. */
export async function delegatingParent({ store }: Engine, caller: Caller): Promise<Subagent | undefined> {
  if (!caller.subagentId) return undefined;
  const parent = await store.read(keys.subagent(caller.subagentId));
  if (parent && parent.max_depth > 0) return parent;
  throw new SquadError(
    'depth_limit',
    `You are a subagent${parent ? ` at depth ${parent.ancestors.length + 1}` : ''} and may not delegate further.`,
    "Do the work yourself. Only an agent's maxDepth allows delegating, and never beyond what its ancestors allow.",
  );
}

/** Gives the calling subagent's turn. Work that it hands out belongs to that turn, so a cancel can never miss it. */
export async function delegatingTurn(tx: Transaction, caller: Caller): Promise<Parent | undefined> {
  if (!caller.subagentId) return undefined;
  const [current] = (await tx.require(keys.subagent(caller.subagentId))).mailbox;
  const job = current ? await tx.require(keys.job(current)) : undefined;
  if (job?.attempt && !job.cancel_requested) return { kind: 'job', id: job.id };
  throw new SquadError(
    'subagent_closed',
    'Your own turn has ended or is being cancelled, so you cannot hand out work.',
    'Stop here.',
  );
}

export async function adopt(tx: Transaction, child: Subagent, { limits }: Config): Promise<void> {
  const [rootId] = child.ancestors;
  if (!rootId) return;
  const root = await tx.require(keys.subagent(rootId));
  const size = (root.descendants?.length ?? 0) + 1;
  if (size >= limits.subagents_per_tree) {
    throw new SquadError(
      'budget_exceeded',
      `The tree of "${root.alias}" would have more than ${limits.subagents_per_tree} subagents, which is the limit.`,
      'Do the work yourself, or send it to a subagent that you have. The limit is limits.subagents_per_tree.',
    );
  }
  for (const id of child.ancestors) {
    const ancestor = await tx.require(keys.subagent(id));
    ancestor.descendants = [...(ancestor.descendants ?? []), child.id];
  }
}

/** Refuses a subagent any target not below it, which may have wider permissions, wait for it, or need its slot. */
export function checkDescendant(caller: Caller, target: Subagent, action: string): void {
  if (!caller.subagentId || target.ancestors.includes(caller.subagentId)) return;
  const whom = target.id === caller.subagentId ? 'itself' : `"${target.alias}", which it did not start`;
  throw forbidden(`A subagent may not ${action} ${whom}.`, 'Say in your reply what you need.');
}

export async function checkMayDirect({ store }: Engine, caller: Caller, job: Job, action: string): Promise<void> {
  if (!caller.subagentId) return;
  if (!hasSubagent(job)) return refuseSubagent(caller, `${action} the user`);
  checkDescendant(caller, await store.require(keys.subagent(job.subagent_id)), action);
}
