import type { JobSummary, PlanView } from '../../../client/engine.ts';
import type { ResultOf } from '../../../client/index.ts';
import type { StoreEvent } from '../../../engine/model/index.ts';
import { fitLine } from '../../terminal/layout.ts';
import type { Call, Reader } from './link.ts';

export type PendingChoice = ResultOf<'choices.list'>['choices'][number];

const MOST = 1000;
const MOST_PLANS = 100;

/** In one line. A terminal's prompt is the end of its screen. */
export function gistOf({ kind, question }: PendingChoice): string {
  return fitLine(kind === 'terminal' ? (question.trimEnd().split('\n').at(-1) ?? '') : question, 200);
}

/** What runs and what waits for a person. The header counts it, whatever the view. */
export class Summary {
  choices: PendingChoice[] = [];
  blocked: PendingChoice[] = [];
  running: JobSummary[] = [];
  plans: PlanView[] = [];
  readonly readers: Reader[];

  constructor(scope: { all: boolean }) {
    const on = (type: StoreEvent['type'], read: (call: Call) => Promise<void>): Reader => ({
      matters: (event) => event.type === type,
      read,
    });
    this.readers = [
      on('choice', async (call) => {
        const { choices: pending } = await call('choices.list', { all: scope.all, limit: MOST });
        this.choices = pending.filter(({ kind }) => kind !== 'terminal');
        this.blocked = pending.filter(({ kind }) => kind === 'terminal');
      }),
      on('job', async (call) => {
        this.running = (await call('jobs.list', { all: scope.all, state: 'running', limit: MOST })).jobs;
      }),
      on('plan', async (call) => {
        this.plans = (await call('plans.list', { all: scope.all, limit: MOST_PLANS })).plans;
      }),
    ];
  }

  choiceOf(jobId: string): PendingChoice | undefined {
    return [...this.choices, ...this.blocked].find(({ job_id }) => job_id === jobId);
  }

  get waitingTasks(): number {
    return this.plans.reduce((sum, { counts }) => sum + (counts.needs_review ?? 0) + (counts.blocked ?? 0), 0);
  }
}
