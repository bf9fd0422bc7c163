/**
 * Where a task goes once its work has been judged. These are plain functions of the task's record; `outcomes.ts` and
 * `rounds.ts` carry out what they decide. Every way back to the subagent has a cap, so no task goes round for ever.
 */
import { isDeepStrictEqual } from 'node:util';
import type { Integration } from '../worktrees/worktree.ts';
import type { Step, Task } from './plan.ts';
import type { Scorecard } from './review.ts';
import type { TaskSpec } from './spec.ts';

const REVIEW_ROUNDS = 2;
const RECHECKS = 2;

/** Whether a failed check or merge may go back to the subagent once more. */
export function mayRepair({ rounds, spec }: Task): boolean {
  return rounds.repairs < spec.rounds;
}

export function routeReview({ rounds, spec }: Task, { result }: Scorecard) {
  if (result === 'pass') return 'offer';
  if (result === 'could_not_run') return 'no_verdict';
  return rounds.reviews < (spec.reviewer?.rounds ?? REVIEW_ROUNDS) ? 'revise' : 'out_of_rounds';
}

/** A subagent that says that it has not finished is believed, whatever its checks say. */
export function isAcceptedInAdvance({ spec, report }: Task): boolean {
  return spec.accept === 'checks' && report?.outcome !== 'partial';
}

export function routeMerge({ rounds }: Task, result: Integration) {
  if (result.outcome === 'merged') return 'done';
  if (result.outcome === 'changed') return (rounds.rechecks ?? 0) < RECHECKS ? 'recheck' : 'keeps_changing';
  // A check that could not be started says nothing about the work, so the subagent has nothing to mend.
  const isUnjudged = result.outcome === 'checks_failed' && !result.runs.some((run) => run.result === 'fail');
  return isUnjudged ? 'could_not_run' : 'repair';
}

/**
 * The step that a blocked task goes on from after its definition has changed. What it has done was for the old one, so
 * it goes back as far as the change reaches. Undefined means that it starts anew.
 */
export function rewoundStep(step: Step | undefined, old: TaskSpec, spec: TaskSpec): Step | undefined {
  const differs = (...fields: (keyof TaskSpec)[]) => fields.some((key) => !isDeepStrictEqual(old[key], spec[key]));
  if (!step || spec.depends_on.some((id) => !old.depends_on.includes(id))) return undefined;
  if (differs('objective', 'acceptance')) return 'work';
  return step === 'review' && differs('checks', 'scope', 'expect_changes') ? 'check' : step;
}
