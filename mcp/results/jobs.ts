/** Jobs' results as a model should see them: what to do next, and no failure that looks like a success. */
import type { JobResult } from '../../client/engine.ts';
import { waitsForRetry } from '../../engine/model/index.ts';
import { type Fields, fits, type ToolAnswer } from './envelope.ts';
import { shrink } from './shrink.ts';

const isFailure = ({ state }: JobResult) => state === 'failed' || state === 'timeout' || state === 'cancelled';

/** Gives the model's next step. It is said in the result itself, because not every main agent shows the guide. */
function nextStep({ status, choices, ...job }: JobResult): string | undefined {
  if (waitsForRetry(job)) return 'The job does not go on by itself. Ask the user whether to retry or cancel it.';
  if (choices.length > 0) return 'Answer each of choices with resolve_choice, then call wait_subagent with job_id.';
  return status === 'running' ? 'The job goes on. Call wait_subagent with job_id; do not send it again.' : undefined;
}

export function jobAnswer(job: JobResult): ToolAnswer {
  const { status, ...rest } = job;
  return { value: { status, next: nextStep(job), ...rest }, failed: isFailure(job) };
}

/** Gives several jobs' results. If they do not fit, details are dropped first, and then all but ids and statuses. */
export function jobsAnswer(jobs: JobResult[]): ToolAnswer {
  const failures = jobs.filter(isFailure).length;
  const listed = (form: (job: JobResult) => Fields, next?: string) => ({
    unsuccessful: failures,
    next: next ?? jobs.map(nextStep).find(Boolean),
    results: jobs.map(form),
  });
  const failed = failures === jobs.length;
  const whole = listed((job) => job);
  if (fits(whole)) return { value: whole, failed };
  const short = listed(brief);
  if (!('results_left_out' in shrink(short).value)) return { value: short, failed };
  const advice = 'Too many results to show. Call wait_subagent with a few of these job_ids at a time.';
  return { value: listed(({ job_id, status }) => ({ job_id, status }), advice), failed };
}

function brief({
  job_id,
  alias,
  cli,
  state,
  status,
  reply,
  output,
  error,
  reason,
  choices,
  worktree,
  notices,
  checks: runs,
}: JobResult): Fields {
  const checks = runs?.map(({ command, result }) => ({ command, result }));
  return { job_id, alias, cli, state, status, reply, output, error, reason, checks, choices, worktree, notices };
}
