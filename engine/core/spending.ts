/** Holds jobs to their budgets, before an attempt starts and while it runs. */

import type { Usage } from '../../adapters/common/adapter.ts';
import type { Problem } from '../base/index.ts';
import { addUsage, type Job, overrun, scopes, sessionProblem } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { budgetProblem, sessionUsage } from './budget.ts';
import { requestCancel } from './cancel.ts';
import type { Transaction } from './engine.ts';

/** Why the job may spend no more, if that is so. */
export async function spendingProblem(tx: Transaction, job: Job): Promise<Problem | undefined> {
  return allowanceProblem(job) ?? budgetProblem(tx.store, job.session_id, job.settings.budget);
}

function allowanceProblem({ usage, parent, settings: { allowance } }: Job): Problem | undefined {
  if (!allowance || !overrun(usage, allowance)) return undefined;
  if (parent?.kind !== 'plan') {
    const hint = 'To allow more, the user adds the schedule again with a larger budget.';
    return { code: 'budget_exceeded', message: 'Its schedule has used its budget for the day.', hint };
  }
  return {
    code: 'budget_exceeded',
    message: 'The task has used its budget.',
    hint: 'Raise the budget in the plan, add it again, then reopen the task.',
  };
}

/**
 * Stops the running jobs that `spent` takes past a budget: the job that spent it, and the others of its session. The
 * session's counters do not have that amount until this transaction is committed.
 */
export async function stopOverspenders(tx: Transaction, spender: Job, spent: Usage): Promise<void> {
  await stop(tx, spender, allowanceProblem(spender));
  if (!spender.settings.budget) return;
  const total = addUsage(await sessionUsage(tx.store, spender.session_id), spent);
  if (!overrun(total, spender.settings.budget)) return;
  const running = await tx.store.ids(keys.jobs(scopes.all, 'running'));
  for (const { id, session_id } of await tx.store.readAll(running.map(keys.job))) {
    if (session_id !== spender.session_id) continue;
    const job = await tx.require(keys.job(id));
    await stop(tx, job, sessionProblem(total, job.settings.budget));
  }
}

async function stop(tx: Transaction, job: Job, problem: Problem | undefined): Promise<void> {
  if (!problem || job.state !== 'running' || job.cancel_requested) return;
  job.stopped_by = problem;
  await requestCancel(tx, job, 'its budget is spent');
}
