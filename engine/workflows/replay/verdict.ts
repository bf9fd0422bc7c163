/** What a run's outcome is, once its script has ended. */

import { listed, oneLine } from '../../../adapters/text/text.ts';
import { type Problem, stepTo } from '../../base/index.ts';
import { type Program, type ScriptEnding, type Step, stepName, type Thrown } from '../../model/index.ts';
import { withPlace } from '../source/place.ts';

interface Played {
  ending: Exclude<ScriptEnding, { how: 'lost' }>;
  steps: Step[];
  programs: Map<string, Program>;
  /** Absent for a rehearsal. */
  runId?: string;
}

const NAMED_STEPS = 5;

/** Undefined if the run has succeeded. */
export function problemOfRun({ ending, steps, programs, runId }: Played): Problem | undefined {
  const failed = steps.filter(({ state }) => state === 'failed');
  const rerun = (flags = {}) => stepTo('workflows.rerun', { job_id: runId, ...flags });
  const afterwards = (advice: string, flags = {}) =>
    runId ? `${advice} Then ${rerun(flags)} keeps the results that still hold.` : advice;
  const inCode = (message: string, advice = 'Correct the workflow.'): Problem => ({
    code: 'workflow_failed',
    message,
    hint: afterwards(advice, [...programs.values()][0]?.file ? { latest: true } : { script: 'THE CORRECTED SCRIPT' }),
  });
  const ofSteps = (lead: string, culprit?: Step): Problem => {
    const named = failed
      .slice(0, NAMED_STEPS)
      .map((step) => `${stepName(step)}: ${oneLine(step.error?.message ?? '', 300)}`);
    const more = failed.length > NAMED_STEPS ? [`And ${failed.length - NAMED_STEPS} more.`] : [];
    const { is_refusal, hint = '' } = culprit?.error ?? {};
    const advice =
      (is_refusal && hint) || (runId ? `${stepTo('workflows.show', { job_id: runId })} has each cause.` : '');
    return { code: 'steps_failed', message: [lead, ...named, ...more].join('\n'), hint: afterwards(advice) };
  };
  const count = `${failed.length} of ${steps.length} step${steps.length === 1 ? '' : 's'} failed`;

  if (ending.how === 'refused')
    return { code: 'validation_error', message: ending.message, hint: 'Correct the arguments.' };
  if (ending.how === 'stopped') return inCode(withPlace(ending, programs), ending.hint);
  const overspent = failed.find(({ error }) => error?.code === 'budget_exceeded')?.error;
  if (overspent) return { code: overspent.code, message: `${overspent.message} ${count}.`, hint: overspent.hint };
  const culprit = (thrown: Thrown) => failed.find(({ id }) => id === thrown.step);
  if (ending.how === 'threw') {
    if (!ending.step) return inCode(withPlace(ending, programs));
    return ofSteps(
      withPlace({ ...ending, message: `${count}, and the workflow ended there.` }, programs),
      culprit(ending),
    );
  }
  const [ofStep] = ending.unheeded.flatMap((thrown) => culprit(thrown) ?? []);
  if (ofStep) return ofSteps(`${count}, so the output lacks their part.`, ofStep);
  const [bug] = ending.unheeded;
  return bug && inCode(`${withPlace(bug, programs)}. The workflow went on, so the output lacks that part.`);
}

/** What the result of a run that has returned should mention besides. */
export function noticesOfRun(ending: ScriptEnding, steps: Step[], problem: Problem | undefined): string[] {
  if (ending.how !== 'returned') return [];
  const names = (some: Step[]) => listed(some.map(stepName), NAMED_STEPS);
  const failed = steps.filter(({ state }) => state === 'failed');
  const unfinished = steps.filter(({ state, kind }) => state === 'running' && kind !== 'sleep');
  return [
    !problem && failed.length > 0 && `The workflow went on after these steps failed: ${names(failed)}.`,
    unfinished.length > 0 &&
      `It returned without waiting for these steps, so they were cancelled: ${names(unfinished)}.`,
    ending.unbegun > 0 && `It returned without awaiting its last calls, so ${ending.unbegun} of them never began.`,
  ].filter((notice) => notice !== false);
}
