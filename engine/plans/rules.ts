/**
 * Where a task goes once its work has been judged. These are plain functions of the task's record; `outcomes.ts` and
 * `rounds.ts` carry out what they decide. Every way back to the subagent has a cap, so no task goes round for ever.
 */

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  type CommandRun,
  failureLines,
  type Integration,
  type Scorecard,
  type Task,
  type TaskSpec,
  type TaskStep,
} from '../model/index.ts';
import { rootsOf } from './scope.ts';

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

/**
 * Whether `accept: checks` accepts the task without the coordinator. It does not if the subagent says that it has not
 * finished, whatever the checks say, or if the reviewer was not shown the whole change.
 */
export function isAcceptedInAdvance(task: Task): boolean {
  return task.spec.accept === 'checks' && task.report?.outcome !== 'partial' && unseenByReviewer(task).length === 0;
}

export function unseenByReviewer({ reviewer, scorecards }: Task): string[] {
  return (reviewer && scorecards.at(-1)?.unseen) || [];
}

/** Matches a check that is spelt out in the plan rather than a project's suite. It states the task's own goal. */
const INLINE_ASSERTION =
  /(^|[;&|(!]\s*|\bif )(test|\[\[?|grep|rg|cmp|diff|cat|ls|jq|(node|ruby|perl) -e|python3? -c)\s/;
const ASKS_FOR_GREEN = /\b(fix|repair|mend)\b|\b(make|get)\b[^.\n]*\b(pass(es|ing)?|green)\b/i;

/**
 * Whether a check failed in the same way before the task began, and is unrelated to it. Many checks fail until their
 * task is done, so this holds only if neither the task's words nor the names of its files tie the two together.
 */
export function wasRedAlready(
  { spec, evidence }: Task,
  { command, output, first_error = '', fails_on_base }: CommandRun,
): boolean {
  if (!fails_on_base || INLINE_ASSERTION.test(command)) return false;
  const asked = `${spec.title}\n${spec.objective}`;
  if (ASKS_FOR_GREEN.test(asked) || asked.includes(command)) return false;
  const failure = [command, ...failureLines(`${first_error}\n${output}`)].join('\n');
  const words = new Set(failure.toLowerCase().split(/[^\p{L}\p{N}]+/u));
  const isNamed = (path: string) => {
    const stem = posix
      .basename(path)
      .toLowerCase()
      .split(/[^\p{L}\p{N}]+/u)
      .filter((word) => !/^(tests?|specs?|src|lib)?$/.test(word));
    return failure.includes(path) || (stem[0] !== undefined && stem[0].length > 2 && words.has(stem[0]));
  };
  const own = [
    ...(evidence?.changed_files ?? []),
    ...rootsOf(spec.scope),
    ...(asked.match(/[\w/-]{1,200}\.[a-z]\w{0,9}\b/g) ?? []),
  ];
  return !own.some((path) => path !== '' && isNamed(path));
}

export function routeMerge({ rounds }: Task, result: Integration) {
  if (result.outcome === 'merged') return 'done';
  if (result.outcome === 'changed') return (rounds.rechecks ?? 0) < RECHECKS ? 'recheck' : 'keeps_changing';
  // A check that could not be started says nothing about the work, so the subagent has nothing to mend.
  const isUnjudged = result.outcome === 'checks_failed' && !result.runs.some((run) => run.result === 'fail');
  return isUnjudged ? 'could_not_run' : 'repair';
}

/**
 * Returns the step that a blocked task goes on from after its definition has changed, or undefined if it starts anew.
 * Its work so far was for the old definition, so it goes back as far as the change reaches.
 */
export function rewoundStep(step: TaskStep | undefined, old: TaskSpec, spec: TaskSpec): TaskStep | undefined {
  const differs = (...fields: (keyof TaskSpec)[]) => fields.some((key) => !isDeepStrictEqual(old[key], spec[key]));
  if (!step || spec.depends_on.some((id) => !old.depends_on.includes(id))) return undefined;
  if (differs('objective', 'acceptance')) return 'work';
  return step === 'review' && differs('checks', 'scope', 'expect_changes') ? 'check' : step;
}
