import type { Engine } from '../core/engine.ts';
import { isFinal } from '../model/job.ts';
import { keys } from '../store/keys.ts';
import { PlanChange } from './change.ts';
import { conclude } from './outcomes.ts';
import { nextStep, startable } from './schedule.ts';
import { startStep } from './steps.ts';

/** Takes in the jobs that have ended, and starts what can start. It goes by the records alone, so it is safe to repeat. */
export function advancePlan(engine: Engine, planId: string): Promise<void> {
  return engine.transact(async (tx) => {
    const plan = await tx.read(keys.plan(planId));
    if (!plan) return;
    const change = new PlanChange(engine, tx, plan);
    // Outside the transaction: a running job changes all the time, and one that has ended never does.
    const jobs = await tx.store.readAll(plan.nodes.flatMap(({ busy }) => (busy ? [keys.job(busy.job_id)] : [])));
    for (const job of jobs.filter(({ state }) => isFinal(state))) {
      const node = plan.nodes.find(({ busy }) => busy?.job_id === job.id);
      if (!node?.busy) continue;
      const entry = await change.entry(node);
      await conclude(change, entry, node.busy.step, job);
    }
    // A step that is refused frees its place for another.
    for (let ready = startable(plan); ready.length > 0; ready = startable(plan)) {
      for (const node of ready) await startStep(change, await change.entry(node), nextStep(node) ?? 'work');
    }
    change.finish();
  });
}
