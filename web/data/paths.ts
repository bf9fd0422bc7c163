/** The address of each view. Notifications link to the same ones. */
import type { JobSummary } from './types.ts';

const part = encodeURIComponent;

export const paths = {
  subagent: (id: string, turn?: string) => `/subagents/${part(id)}${turn ? `?turn=${part(turn)}` : ''}`,
  review: (id: string, turn?: string) => `/subagents/${part(id)}/review${turn ? `?turn=${part(turn)}` : ''}`,
  compare: (id: string) => `/subagents/${part(id)}/compare`,
  details: (jobId: string) => `/jobs/${part(jobId)}/details`,
  run: (id: string) => `/runs/${part(id)}`,
  plan: (id: string) => `/plans/${part(id)}`,
  result: (planId: string) => `/plans/${part(planId)}/review`,
  task: (planId: string, task: string) => `/plans/${part(planId)}/tasks/${part(task)}`,
  schedule: (id: string) => `/schedules/${part(id)}`,
  /** For a job of which only the id is known. */
  job: (id: string) => `/jobs/${part(id)}`,
};

/** Where a job is best seen. */
export function pathOfJob({ kind, job_id, subagent_id }: JobSummary): string {
  if (kind === 'workflow') return paths.run(job_id);
  return kind === 'turn' && subagent_id ? paths.subagent(subagent_id, job_id) : paths.details(job_id);
}
