/** Jobs' results as a model should see them: what to do next, and no failure that looks like a success. */
import type { JobResult } from '../../client/engine.ts';
import { isFinal, waitsForRetry } from '../../engine/model/index.ts';
import type { Standing, ToolAnswer } from './answer.ts';
import { type Fields, fits } from './envelope.ts';
import { leanJob, withoutEmpty } from './lean.ts';
import { shrink } from './shrink.ts';

const isFailure = ({ state }: JobResult) => state === 'failed' || state === 'timeout' || state === 'cancelled';

/** Gives the model's next step. It is said in the result itself, because not every main agent shows the guide. */
function nextStep(job: JobResult): string {
  if (waitsForRetry(job)) return 'The job does not go on by itself. Ask the user whether to retry or cancel it.';
  if (job.choices.some(({ kind }) => kind === 'permission'))
    return "A permission is the user's to give: ask them if you can. Answer each of choices with resolve_choice.";
  if (job.choices.length > 0) return 'Answer each of choices with resolve_choice.';
  if (!isFinal(job.state)) return 'The job goes on. Call wait_subagent with job_id; do not send it again.';
  if (job.parent?.kind === 'plan') return 'This was one step of a task. Call get_tasks for how its plan stands.';
  if (isFailure(job)) {
    const again = job.kind === 'workflow' ? 'workflow with action rerun' : 'send_to_subagent or subagent';
    return `The work is not done. ${job.error ? 'Follow error.hint. ' : ''}To try again, call ${again}.`;
  }
  if (job.kind === 'workflow') return 'For its steps, call workflow with action show.';
  if (job.worktree?.changed_files.length) return 'Call subagent with alias and action diff, then apply or discard.';
  return job.alias ? 'Follow up with send_to_subagent.' : 'Nothing is left to call.';
}

export function standingOfJobs(jobs: JobResult[]): Standing {
  const choices = jobs.flatMap(({ job_id, choices }) => choices.map((choice) => ({ ...choice, job_id })));
  return {
    work: { job_ids: jobs.map(({ job_id }) => job_id) },
    isGoing: jobs.some((job) => !isFinal(job.state) && job.choices.length === 0 && !waitsForRetry(job)),
    questions: choices.filter(({ kind }) => kind !== 'permission').map(({ choice_id }) => choice_id),
    permissions: choices.filter(({ kind }) => kind === 'permission'),
  };
}

/** A job as it is now, for a call that only looks at it or stops it. */
export function jobSnapshot(job: JobResult): ToolAnswer {
  const lead = { status: job.status, next: nextStep(job) };
  return { value: { ...lead, ...leanJob(job) }, whole: { ...lead, ...job }, failed: isFailure(job), jobs: [job] };
}

/** The result of a job that a call has started or waited for, for at most `timeout_ms`. */
export function jobAnswer(job: JobResult, timeout_ms?: number): ToolAnswer {
  return {
    ...jobSnapshot(job),
    standing: standingOfJobs([job]),
    waitAgain: async (squad) => jobAnswer(await squad.jobs.wait({ job_id: job.job_id, timeout_ms }), timeout_ms),
  };
}

export function jobsAnswer(jobs: JobResult[], wait: { until?: 'all' | 'any'; timeout_ms?: number } = {}): ToolAnswer {
  const standing = standingOfJobs(jobs);
  const job_ids = jobs.map(({ job_id }) => job_id);
  // A call that waits for any of them has what it asked for as soon as one has ended.
  if (wait.until === 'any' && jobs.some(({ state }) => isFinal(state))) standing.isGoing = false;
  return {
    value: listed(jobs, leanJob, leanBrief),
    whole: listed(jobs, (job) => job, brief),
    failed: jobs.every(isFailure),
    jobs,
    standing,
    waitAgain: async (squad) => jobsAnswer((await squad.jobs.waitAll({ job_ids, ...wait })).results, wait),
  };
}

type Form = (job: JobResult) => Fields;

/** Lists several jobs' results. If they do not fit, details are dropped first, and then all but ids and statuses. */
function listed(jobs: JobResult[], long: Form, short: Form): Fields {
  const mostUrgent =
    jobs.find(({ choices }) => choices.length > 0) ??
    jobs.find(({ state }) => !isFinal(state)) ??
    jobs.find(isFailure) ??
    jobs[0];
  const inForm = (form: Form, next = mostUrgent && nextStep(mostUrgent)) => ({
    unsuccessful: jobs.filter(isFailure).length,
    next,
    results: jobs.map(form),
  });
  if (fits(inForm(long))) return inForm(long);
  if (!('results_left_out' in shrink(inForm(short)).value)) return inForm(short);
  const advice = 'Too many results to show. Call wait_subagent with a few of these job_ids at a time.';
  return inForm(({ job_id, status }) => ({ job_id, status }), advice);
}

function brief(job: JobResult): Fields {
  const { job_id, alias, cli, state, status, reply, output, error, reason, choices, worktree, notices } = job;
  const checks = job.checks?.map(({ command, result }) => ({ command, result }));
  return { job_id, alias, cli, state, status, reply, output, error, reason, checks, choices, worktree, notices };
}

function leanBrief(job: JobResult): Fields {
  const { output, state, ...rest } = brief(job);
  return { ...withoutEmpty(rest), output };
}
