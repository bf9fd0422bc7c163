import { listChoices } from '../../../engine/api/choices.ts';
import { listJobs } from '../../../engine/api/jobs.ts';
import { listPlans } from '../../../engine/api/plans.ts';
import type { JobSummary } from '../../../engine/api/views/job.ts';
import type { PlanView } from '../../../engine/api/views/plan.ts';
import type { SquadEvent } from '../../../engine/model/events.ts';
import { fitLine } from '../../terminal/layout.ts';
import type { Call, Reader } from './link.ts';

export type PendingChoice = Awaited<ReturnType<typeof listChoices>>[number];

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
    const on = (type: SquadEvent['type'], read: (call: Call) => Promise<void>): Reader => ({
      matters: (event) => event.type === type,
      read,
    });
    this.readers = [
      on('choice', async (call) => {
        const pending = await call(listChoices, { all: scope.all, limit: MOST });
        this.choices = pending.filter(({ kind }) => kind !== 'terminal');
        this.blocked = pending.filter(({ kind }) => kind === 'terminal');
      }),
      on('job', async (call) => {
        this.running = await call(listJobs, { all: scope.all, state: 'running', limit: MOST });
      }),
      on('plan', async (call) => {
        this.plans = await call(listPlans, { all: scope.all, limit: MOST_PLANS });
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
