/** How the steps of a workflow's run are drawn, wherever they are shown. */
import type { StepView } from '../../client/engine.ts';
import { isFinal, type JobState } from '../../engine/model/index.ts';
import { clock, span, spending } from './format.ts';
import { fitLine } from './layout.ts';
import { type Line, toneOfState } from './paint.ts';

/** A dry run's steps have no times. */
type ShownStep = Pick<StepView, 'id' | 'kind' | 'label' | 'phase' | 'state' | 'kept' | 'cli' | 'error'> &
  Partial<StepView>;

const MARKS: Record<JobState, string> = {
  completed: '✓',
  failed: '✗',
  timeout: '✗',
  cancelled: '-',
  running: '›',
  queued: '·',
  delayed: '·',
  parked: '?',
};

/** Every step under its phase, with the cause of each failure. */
export function stepLines(steps: ShownStep[], withIds = false): Line[] {
  return [...byPhase(steps)].flatMap(([phase, members]) => [
    ...phaseLine(phase, members),
    ...members.flatMap((step) => [
      stepLine(step, withIds),
      ...(step.error ? [{ text: fitLine(`      ${step.error.message}`, 400), tone: 'red' } as Line] : []),
    ]),
  ]);
}

/** The phases with as many steps as fit: first the unfinished ones, then the failed, then the latest. */
export function liveStepLines(steps: ShownStep[], announced: string[], rows: number): Line[] {
  const phases = byPhase(steps);
  const coming = announced.filter((title) => !phases.has(title)).map((text): Line => ({ text, tone: 'dim' }));
  const rank = ({ state }: ShownStep) => (state === 'queued' ? 2 : !isFinal(state) ? 0 : state === 'failed' ? 1 : 3);
  const room = Math.max(0, rows - phases.size - coming.length);
  const chosen = new Set(
    steps
      .toReversed()
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, room),
  );
  const lines = [...phases].flatMap(([phase, members]) => [
    ...phaseLine(phase, members),
    ...members.filter((step) => chosen.has(step)).map((step) => stepLine(step)),
  ]);
  return [...lines, ...coming].slice(0, rows);
}

function byPhase(steps: ShownStep[]): Map<string | null, ShownStep[]> {
  const phases = new Map<string | null, ShownStep[]>();
  for (const step of steps) {
    const members = phases.get(step.phase) ?? [];
    members.push(step);
    phases.set(step.phase, members);
  }
  return phases;
}

function phaseLine(phase: string | null, steps: ShownStep[]): Line[] {
  if (phase === null) return [];
  const count = (state: JobState) => steps.filter((step) => step.state === state).length;
  const failed = count('failed') > 0 ? `, ${count('failed')} failed` : '';
  return [{ text: fitLine(`${phase} (${count('completed')}/${steps.length}${failed})`), tone: 'bold' }];
}

function stepLine(
  { id, kind, label, state, kept, cli, until, usage, started_at, finished_at }: ShownStep,
  withId = false,
): Line {
  const hasTime = started_at && !kept && state !== 'queued';
  const details = [
    kept ? 'kept' : state === 'parked' ? 'waits for an answer' : (state === 'queued' || state === 'cancelled') && state,
    until
      ? `until ${clock(until)}`
      : hasTime && span((finished_at ? Date.parse(finished_at) : Date.now()) - Date.parse(started_at)),
    usage && spending(usage),
    withId && id,
  ];
  const what = `  ${MARKS[state]} ${cli ?? kind} ${fitLine(label, 60)}`;
  return {
    text: [what, ...details.filter(Boolean)].join(' · '),
    tone: state === 'completed' ? undefined : toneOfState(state),
  };
}
