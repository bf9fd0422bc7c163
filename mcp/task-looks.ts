/** Reads the work that a task follows. Nothing here waits, so a task never counts as a caller that is blocked on a job. */
import type { JobResult } from '../client/engine.ts';
import type { Squad } from '../client/index.ts';
import { isFinal } from '../engine/model/index.ts';
import type { Standing, ToolAnswer, Work } from './results/answer.ts';
import { jobAnswer, jobsAnswer, standingOfJobs } from './results/jobs.ts';
import { planAnswer, standingOfPlan } from './results/plans.ts';

/** How the work stands. It changes nothing. Jobs that it finds ended go into `ended`, and are not read again. */
export async function lookAt(squad: Squad, work: Work, ended: Set<string>): Promise<Standing> {
  if ('plan' in work) return standingOfPlan(await squad.plans.show(work));
  const open = work.job_ids.filter((id) => !ended.has(id));
  const jobs = await Promise.all(
    open.map(async (id) => {
      const job = await turnOf(squad, id);
      if (isFinal(job.state)) ended.add(id);
      return job;
    }),
  );
  return standingOfJobs(jobs);
}

/** A message that was steered into a turn has that turn's result. */
async function turnOf(squad: Squad, job_id: string): Promise<JobResult> {
  const job = await squad.jobs.show({ job_id });
  return job.joined ? squad.jobs.show({ job_id: job.joined }) : job;
}

/** The work's result, whose questions then count as shown. `squad` must be one that is given no time to wait. */
export async function resultOf(squad: Squad, work: Work): Promise<ToolAnswer> {
  if ('plan' in work) return planAnswer(await squad.plans.show(work));
  const [job_id, ...others] = work.job_ids;
  if (job_id && others.length === 0) return jobAnswer(await squad.jobs.poll({ job_id }));
  return jobsAnswer((await squad.jobs.waitAll(work)).results);
}
