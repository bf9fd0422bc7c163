/** Stores the outcomes of steps that have ended. */

import { recordAsking, settleChoice, spend, type Transaction } from '../../core/index.ts';
import { addUsage, type Choice, isAsking, type Job, type Step, type WorkflowJob } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { UNANSWERED } from '../calls/check.ts';
import type { Replay } from '../replay/replay.ts';
import type { RunChange } from './change.ts';
import { finishJobStep } from './job-steps.ts';
import type { Arrival } from './starter.ts';

interface Ended {
  jobs: Job[];
  arrivals: Arrival[];
  /** The sleeps that are over, and the questions that are answered or out of time. */
  waits: Step[];
}

/** Gives each its place among the results, by the time at which it ended. */
export async function finishSteps(change: RunChange, replay: Replay, { jobs, arrivals, waits }: Ended): Promise<void> {
  const { tx, run } = change;
  if (jobs.length > 0) await change.countUsage();
  const ofJobs = jobs.flatMap((job) => {
    const step = job.parent?.kind === 'workflow' && replay.running.get(job.parent.step);
    return step ? [{ at: job.finished_at ?? tx.now, store: () => finishJobStep(change, step, job) }] : [];
  });
  const ofArrivals = arrivals.map(({ step, at, outcome, notices = [], usage }) => ({
    at,
    store() {
      if (usage) {
        spend(tx, run.session_id, usage);
        run.usage = addUsage(run.usage, usage);
      }
      change.notice(notices);
      change.finish({ ...step, usage }, outcome);
    },
  }));
  const ofWaits = await Promise.all(
    waits.map(async (step) => {
      const choice = step.choice_id ? await tx.require(keys.choice(step.choice_id)) : undefined;
      return {
        at: choice?.settled_at ?? step.until ?? tx.now,
        store: () => (choice ? finishQuestion(change, step, choice) : change.finish(step, {})),
      };
    }),
  );
  for (const { store } of [...ofJobs, ...ofArrivals, ...ofWaits].sort((a, b) => a.at - b.at)) await store();
}

function finishQuestion(change: RunChange, step: Step, choice: Choice): void {
  const { tx, run } = change;
  if (choice.status === 'pending') settleChoice(tx, choice);
  run.choices = run.choices.filter(({ id }) => id !== choice.id);
  ceaseAsking(tx, run);
  const { answer } = choice;
  change.finish(step, answer ? { json: JSON.stringify(answer.selected ?? answer.text) } : UNANSWERED);
}

/** Tells those who wait, if the last question of a run that is at work has gone. */
export function ceaseAsking(tx: Transaction, run: WorkflowJob): void {
  if (!run.asks_at_work || isAsking(run)) return;
  run.asks_at_work = undefined;
  recordAsking(tx, run);
}
