/** Which of a run's results a rerun keeps. */

import { listed } from '../../../adapters/text/text.ts';
import { SquadError, shown, stepTo } from '../../base/index.ts';
import { type Step, stepsBegun } from '../../model/index.ts';

interface Rerun {
  /** The step that is repeated whatever its result, with all that began after it had ended. */
  from?: Step;
  /** The workflow's files are read again, so its children's are too. */
  isLatest: boolean;
  /** The subagents that can take no more work. */
  closed: Set<string>;
}

/** Gives the steps as the new run starts with them: with their results, and not yet reached. */
export function stepsToKeep(steps: Step[], { from, isLatest, closed }: Rerun): Step[] {
  const isAfter = ({ index, after }: Step) => index === undefined || after >= (from?.order ?? Number.POSITIVE_INFINITY);
  const holds = (step: Step) =>
    step.state === 'completed' &&
    !step.is_unwell &&
    !(isLatest && step.kind === 'workflow') &&
    !(from && (step.id === from.id || isAfter(step)));

  // A conversation is kept up to its first step that is repeated, and only if it can go on from there.
  const repeatsFrom = new Map<string | undefined, number>();
  for (const { subagent_id, order = Number.POSITIVE_INFINITY } of steps.filter((step) => step.handle && !holds(step))) {
    const first = closed.has(subagent_id ?? '') ? 0 : order;
    repeatsFrom.set(subagent_id, Math.min(first, repeatsFrom.get(subagent_id) ?? first));
  }
  const isInTime = ({ handle, subagent_id, order = 0 }: Step) =>
    !handle || order < (repeatsFrom.get(subagent_id) ?? Number.POSITIVE_INFINITY);

  const equals = new Map<string, number>();
  for (const { content } of steps) equals.set(content, (equals.get(content) ?? 0) + 1);
  return steps
    .filter((step) => holds(step) && isInTime(step))
    .map((step) => ({
      ...step,
      index: undefined,
      usage: undefined,
      spent: undefined,
      is_kept: true,
      is_unique: (equals.get(step.content) === 1 && (step.index !== undefined || step.is_unique)) || undefined,
    }));
}

/** Finds a step by its id, its label or the start of its id. */
export function findStep(steps: Step[], word: string, runId: string): Step {
  const begun = stepsBegun(steps);
  const tests: ((step: Step) => boolean)[] = [
    ({ id, job_id }) => id === word || job_id === word,
    ({ label }) => label === word,
    ({ id }) => id.startsWith(word),
  ];
  const [found, ...others] = tests.map((test) => begun.filter(test)).find(({ length }) => length > 0) ?? [];
  if (found && others.length === 0) return found;
  throw new SquadError(
    'validation_error',
    found
      ? `${shown(word)} fits several steps: ${listed(
          [found, ...others].map(({ id }) => id),
          5,
        )}.`
      : `${runId} has no step ${shown(word)}.`,
    `Give a step's id, from ${stepTo('workflows.show', { job_id: runId })}.`,
  );
}
