/** Which of a run's results a rerun keeps. */

import { listed } from '../../../adapters/text/text.ts';
import { SquadError, shown, stepTo } from '../../base/index.ts';
import { type Step, type StepKind, stepsBegun, WITNESSES, WORK } from '../../model/index.ts';

interface Rerun {
  /** The step that is repeated whatever its result, with all that began after it had ended. */
  from?: Step;
  /** The workflow's files are read again, so its children's are too. */
  isLatest: boolean;
  /** The code is not the same as in the run before. */
  isEdited: boolean;
  /** The subagents that can take no more work. */
  closed: Set<string>;
  /** Those of them for which the edited code has more work. */
  outgrown?: Set<string>;
  /** The run has succeeded, so nothing more was wanted of its conversations. */
  isComplete: boolean;
}

const PAID_FOR: StepKind[] = ['agent', 'send', 'ask', 'apply', 'discard'];

const endOf = (step?: Step) => step?.order ?? Number.POSITIVE_INFINITY;
const isWell = ({ state, is_unwell }: Step) => state === 'completed' && !is_unwell;

/** Gives the steps as the new run starts with them: with their results, and not yet reached. */
export function stepsToKeep(steps: Step[], rerun: Rerun): Step[] {
  const { from, isLatest } = rerun;
  const isAfter = ({ index, after }: Step) => index === undefined || after >= endOf(from);
  const isWanted = (step: Step) =>
    (isLatest && step.kind === 'workflow') || (from && (step.id === from.id || isAfter(step)));
  const paidFor = steps.filter(({ kind, state }) => state === 'completed' && PAID_FOR.includes(kind));
  const current = withoutOutdated(steps, rerun);
  const holding = new Set(current.filter((step) => !isWanted(step) && (isWell(step) || wasDealtWith(step, paidFor))));
  // With every result kept it would only fail again, so the last command that had failed gets another try.
  const begun = stepsBegun(steps);
  const wouldFailAgain = !rerun.isComplete && !rerun.isEdited && begun.every((step) => holding.has(step));
  const lastFailed = begun.findLast((step) => step.kind === 'sh' && !isWell(step));
  if (wouldFailAgain && lastFailed) holding.delete(lastFailed);
  const kept = new Set(inWholeConversations(current, holding, rerun));
  // A sleep that lasted into a step which runs again may be that step's timeout, or the pause before its next try.
  const repeated = current.filter((step) => !kept.has(step) && step.kind !== 'sleep' && step.kind !== 'workflow');
  const firstRepeat = repeated.reduce((first, { after }) => Math.min(first, after), Number.POSITIVE_INFINITY);

  const equals = new Map<string, number>();
  for (const { content } of steps) equals.set(content, (equals.get(content) ?? 0) + 1);
  return [...kept]
    .filter((step) => step.kind !== 'sleep' || endOf(step) <= firstRepeat)
    .map((step) => ({
      ...step,
      index: undefined,
      usage: undefined,
      spent: undefined,
      is_kept: true,
      is_unique: (equals.get(step.content) === 1 && (step.index !== undefined || step.is_unique)) || undefined,
    }));
}

/** Leaves out the results that the run before had been given and never reached, where its own work may have overtaken them. */
function withoutOutdated(steps: Step[], { isComplete, isEdited }: Rerun): Step[] {
  const hasWorked = stepsBegun(steps).some(({ kind, is_kept }) => !is_kept && WORK.includes(kind));
  const isOutdated = ({ kind, handle }: Step) =>
    isComplete || (hasWorked && (isEdited || (WITNESSES.includes(kind) && !handle)));
  return steps.filter((step) => step.index !== undefined || !isOutdated(step));
}

/**
 * Whether the script has answered a command's exit code, or a conflict, with more work in the same branch. Another result
 * would lead it another way, and that work would be done twice.
 */
function wasDealtWith(step: Step, paidFor: Step[]): boolean {
  const later = paidFor.filter(
    ({ after, branch }) => after >= endOf(step) && `${branch}/`.startsWith(`${step.branch}/`),
  );
  if (step.kind === 'sh') return step.state === 'completed' && later.some(({ kind }) => kind !== 'discard');
  const isGivenUp =
    step.kind === 'apply' && later.some(({ kind, handle }) => kind === 'discard' && handle === step.handle);
  return isGivenUp && later.some(({ kind }) => kind === 'apply');
}

/** A conversation is kept up to its first step that is repeated, and only if it can go on from there. */
function inWholeConversations(steps: Step[], holding: Set<Step>, { closed, outgrown, isComplete }: Rerun): Step[] {
  const ofHandles = steps.filter(({ handle }) => handle);
  const finished = new Set(
    ofHandles
      .filter((step) => isWell(step) && (step.kind === 'apply' || step.kind === 'discard'))
      .map(({ subagent_id }) => subagent_id),
  );
  const repeatsFrom = new Map<string | undefined, number>();
  for (const step of ofHandles) {
    const { subagent_id: id } = step;
    const isClosed = closed.has(id ?? '');
    const needsNoMore = (isComplete || finished.has(id)) && !outgrown?.has(id ?? '');
    if (holding.has(step) && (!isClosed || needsNoMore)) continue;
    const first = isClosed ? 0 : endOf(step);
    repeatsFrom.set(id, Math.min(first, repeatsFrom.get(id) ?? first));
  }
  return [...holding].filter(
    (step) => !step.handle || endOf(step) < (repeatsFrom.get(step.subagent_id) ?? Number.POSITIVE_INFINITY),
  );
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
