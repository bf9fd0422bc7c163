/** When a run can do without its process, and what it then waits for. */

import { delay, move } from '../../core/index.ts';
import { isAsking, type Job, type Step, stepName } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import type { RunChange } from './change.ts';

/** A run stays loaded through a shorter wait, since starting its script again would cost more. */
const SHORTEST_REST_MS = 2000;

interface Rest {
  /** When it must go on at the latest. Absent if only an answer or a retry can move it. */
  until?: number;
  reason: string;
}

/** Undefined if any of the unfinished steps is at work, or about to be. `jobs` are those of the steps, by their ids. */
export function restOf(steps: Step[], jobs: Map<string, Job>, now: number): Rest | undefined {
  const waits = steps.map((step): Rest | undefined => {
    if (step.kind === 'sleep') return { until: step.until, reason: 'it sleeps' };
    if (step.kind === 'ask') return { until: step.until, reason: 'it waits for an answer' };
    const job = jobs.get(step.job_id ?? '');
    if (job?.state === 'parked') return { reason: `${stepName(step)} waits for an answer` };
    return job?.state === 'delayed'
      ? { until: job.retry_at, reason: `${stepName(step)} waits: ${job.reason}` }
      : undefined;
  });
  if (waits.includes(undefined)) return undefined;
  const end = (rest?: Rest) => rest?.until ?? Number.MAX_SAFE_INTEGER;
  const [first] = waits.sort((a, b) => end(a) - end(b));
  return first && end(first) - now > SHORTEST_REST_MS ? first : undefined;
}

/** Parks or delays the run, if the records still allow it. They are read in the transaction, so no change is missed. */
export async function goToRest(change: RunChange, steps: Step[]): Promise<boolean> {
  const { tx, run } = change;
  const jobs = await Promise.all(steps.flatMap(({ job_id }) => (job_id ? tx.require(keys.job(job_id)) : [])));
  const rest = restOf(steps, new Map(jobs.map((job) => [job.id, job])), tx.now);
  if (!rest || run.choices.some(({ pending }) => !pending)) return false;
  await change.countUsage();
  change.writeLog();
  Object.assign(run, { attempt: undefined, asks_at_work: undefined });
  if (!isAsking(run)) await delay(tx, run, rest.reason, rest.until);
  else {
    await move(tx, run, 'park');
    run.wake_at = rest.until;
    if (rest.until !== undefined) tx.wake(run.host, 'workflow', run.id, rest.until);
  }
  return true;
}
