/** What a run's outcome is, once its script has ended. */

import { listed, oneLine } from '../../../adapters/text/text.ts';
import { argumentNamed, type Problem, stepTo } from '../../base/index.ts';
import { type Program, type ScriptEnding, type Step, stepName, type Thrown } from '../../model/index.ts';
import { withPlace } from '../source/place.ts';

interface Played {
  ending: Exclude<ScriptEnding, { how: 'lost' }>;
  steps: Step[];
  /** The run's own comes first. */
  programs: Map<string, Program>;
  /** The steps of an earlier play that the last one never called. */
  unmet: Step[];
  /** Absent for a rehearsal. */
  runId?: string;
}

const NAMED_STEPS = 5;

/** Undefined if the run has succeeded. */
export function problemOfRun(played: Played): Problem | undefined {
  const { ending, steps, programs } = played;
  const failed = steps.filter(({ state }) => state === 'failed');
  const count = `${failed.length} of ${steps.length} step${steps.length === 1 ? '' : 's'} failed`;
  const inCode = (message: string, advice = ''): Problem => ({
    code: 'workflow_failed',
    message,
    hint: hintOf(played, advice, true),
  });

  if (ending.how === 'refused')
    return { code: 'validation_error', message: ending.message, hint: 'Correct the arguments.' };
  if (ending.how === 'stopped') return inCode(withPlace(ending, programs), ending.hint);
  const overspent = failed.find(({ error }) => error?.code === 'budget_exceeded')?.error;
  if (overspent) return { code: overspent.code, message: `${overspent.message} ${count}.`, hint: overspent.hint };
  const culprits = (thrown: Thrown[]) => failed.filter(({ id }) => thrown.some(({ step }) => step === id));
  if (ending.how === 'threw') {
    if (!ending.step) return inCode(withPlace(ending, programs));
    return ofSteps(
      played,
      withPlace({ ...ending, message: `${count}, and the workflow ended at this one:` }, programs),
      culprits([ending]),
    );
  }
  const lacking = culprits(ending.unheeded);
  if (lacking.length > 0) return ofSteps(played, `${count}, and the output lacks the part of:`, lacking);
  const [bug] = ending.unheeded;
  if (bug)
    return inCode(
      `${withPlace(bug, programs).replace(/\.?$/, '.')} The workflow went on, so the output lacks that part.`,
    );
  if (steps.length > 0 || ending.unbegun === 0) return undefined;
  return inCode(
    'The workflow returned without awaiting its calls, so none of them began.',
    'Await them, or return their promise.',
  );
}

function ofSteps(played: Played, lead: string, culprits: Step[]): Problem {
  const named = culprits
    .slice(0, NAMED_STEPS)
    .map((step) => `${stepName(step)}: ${oneLine(step.error?.message ?? '', 300)}`);
  const more = culprits.length > NAMED_STEPS ? [`And ${culprits.length - NAMED_STEPS} more.`] : [];
  const { is_refusal = false, hint = '' } = culprits[0]?.error ?? {};
  const show = played.runId ? `${stepTo('workflows.show', { job_id: played.runId })} has each cause.` : '';
  return {
    code: 'steps_failed',
    message: [lead, ...named, ...more].join('\n'),
    hint: hintOf(played, is_refusal ? hint : show, is_refusal),
  };
}

/** The advice, and on a line of its own how to go on. `mayNeedEdit` says that the cause may lie in the workflow's code. */
function hintOf({ runId, programs }: Played, advice: string, mayNeedEdit: boolean): string {
  const [{ file, is_bundled } = {} as Partial<Program>] = programs.values();
  if (!runId) return advice || 'The cause may be a result that was made up, such as the empty output of a command.';
  const edit = file
    ? `Add ${argumentNamed('latest')} if you edit the file`
    : 'Add the corrected script if you change it';
  const options =
    mayNeedEdit && !is_bundled ? ` ${edit}, and ${argumentNamed('from')} to repeat a step that completed.` : '';
  return `${advice}\n${stepTo('workflows.rerun', { job_id: runId })} keeps the results that still hold.${options}`.trim();
}

/** What the result of a run that has returned should mention besides. */
export function noticesOfRun({ ending, steps, programs, unmet }: Played, problem: Problem | undefined): string[] {
  if (ending.how !== 'returned') return [];
  const names = (some: Step[]) => listed(some.map(stepName), NAMED_STEPS);
  const caught = steps.filter(
    ({ id, state }) => state === 'failed' && !ending.unheeded.some(({ step }) => step === id),
  );
  const unfinished = steps.filter(({ state, kind }) => state === 'running' && kind !== 'sleep');
  return [
    ...ending.notices.map((notice) => withPlace(notice, programs)),
    caught.length > 0 && `The workflow went on after these steps failed: ${names(caught)}.`,
    unfinished.length > 0 &&
      `It returned without waiting for these steps, so they were cancelled: ${names(unfinished)}.`,
    !problem &&
      ending.unbegun > 0 &&
      `It returned without awaiting its last calls, so ${ending.unbegun} of them never began.`,
    unmet.length > 0 &&
      `Played again, it returned without calling ${names(unmet)}. Read whatever may change inside step().`,
  ].filter((notice) => notice !== false);
}
