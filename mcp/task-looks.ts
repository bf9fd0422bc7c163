/** Reads the work that a task follows. A poll does not wait, so the user is still told of what its model is not. */
import type { JobResult } from '../client/engine.ts';
import type { Squad } from '../client/index.ts';
import { isFinal } from '../engine/model/index.ts';
import type { Standing, ToolAnswer, Work } from './results/answer.ts';
import { jobAnswer, jobsAnswer, standingOfJobs } from './results/jobs.ts';
import { planAnswer, standingOfPlan } from './results/plans.ts';

/**
 * How the work stands. It changes nothing. Jobs that it finds ended go into `ended`, and are not read again. The
 * questions of the jobs in `elsewhere` are left to the tasks that follow those.
 */
export async function lookAt(
  squad: Squad,
  work: Work,
  ended: Set<string>,
  elsewhere: string[] = [],
): Promise<Standing> {
  if ('plan' in work) return standingOfPlan(await squad.plans.show(work));
  const open = work.job_ids.filter((id) => !ended.has(id));
  const jobs = await Promise.all(
    open.map(async (id) => {
      const job = await turnOf(squad, id);
      if (isFinal(job.state)) ended.add(id);
      return job.state === 'queued' && job.choices.length > 0 ? withoutQuestionsOf(squad, job, elsewhere) : job;
    }),
  );
  const standing = standingOfJobs(jobs);
  return { ...standing, isGoing: standing.isGoing || jobs.some(({ state }) => state === 'queued') };
}

/** A queued job shows the questions of the job that is ahead of it. */
async function withoutQuestionsOf(squad: Squad, job: JobResult, askers: string[]): Promise<JobResult> {
  const { choices } = await squad.choices.list({ session_id: job.session_id });
  const theirs = choices.filter(({ job_id }) => job_id && askers.includes(job_id)).map(({ choice_id }) => choice_id);
  return { ...job, choices: job.choices.filter(({ choice_id }) => !theirs.includes(choice_id)) };
}

/** A message that was steered into a turn has that turn's result. */
async function turnOf(squad: Squad, job_id: string): Promise<JobResult> {
  const job = await squad.jobs.show({ job_id });
  return job.joined ? squad.jobs.show({ job_id: job.joined }) : job;
}

/** The work's result, whose questions then count as shown. So does a plan's, for which it takes a wait. `squad` must be given only a moment for that. */
export async function resultOf(squad: Squad, work: Work): Promise<ToolAnswer> {
  if ('plan' in work) return planAnswer(await squad.plans.show({ ...work, wait_ms: 1 }));
  const [job_id, ...others] = work.job_ids;
  if (job_id && others.length === 0) return jobAnswer(await squad.jobs.poll({ job_id }));
  return jobsAnswer((await squad.jobs.waitAll(work)).results);
}
