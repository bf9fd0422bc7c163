import type { Engine, Transaction } from '../core/index.ts';
import { isFinal, type Plan } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { PlanChange } from './change.ts';
import { conclude } from './outcomes.ts';
import { isLive, nextStep, startable } from './schedule.ts';
import { startStep } from './steps.ts';

/**
 * Records the results of a plan's ended jobs and starts the steps that can start, in one transaction for each task. It
 * goes by the records alone, so it is safe to repeat.
 */
export async function advancePlan(engine: Engine, planId: string): Promise<void> {
  while (await engine.transact((tx) => advanceOneTask(tx, planId)));
}

/** Moves one task on. Returns false if there was nothing to do. */
async function advanceOneTask(tx: Transaction, planId: string): Promise<boolean> {
  const plan = await tx.read(keys.plan(planId));
  if (!plan) return false;
  const change = new PlanChange(tx, plan);
  // The jobs are read outside the transaction: a running job changes all the time, and one that has ended never does.
  const jobs = await tx.store.readAll(plan.nodes.flatMap(({ busy }) => (busy ? [keys.subagentJob(busy.job_id)] : [])));
  const ended = jobs.find(({ state }) => isFinal(state));
  const node = ended ? plan.nodes.find(({ busy }) => busy?.job_id === ended.id) : startable(plan)[0];
  if (!node) return false;
  const entry = await change.entry(node);
  if (ended) await conclude(change, entry, ended);
  // The next step starts in the same transaction if it can, so that the task is not needlessly seen between steps.
  if (startable(plan)[0] === node) await startStep(change, entry, nextStep(node) ?? 'work');
  change.finish();
  return true;
}

/** Marks a live plan as restored from a backup. Each job that it starts is then held, so there is one to retry. */
export function holdPlan(plan: Plan): void {
  if (isLive(plan)) plan.restored = true;
}
