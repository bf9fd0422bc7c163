/**
 * A task's id names its work, so any server can answer for it, and a model that sees only the id can use it in a tool.
 * It is a job's id, several with commas between them, or a plan's id. A task ends once, so a later one for the same
 * work has a mark of its own after a `~`.
 */
import { randomBytes } from 'node:crypto';
import { isMap, MAX_BATCH_TASKS } from '../engine/base/index.ts';
import type { Work } from './results/answer.ts';

const TASK_ID = /^(?:(plan_[0-9a-f]{24})|(job_[0-9a-f]{14}(?:,job_[0-9a-f]{14})*)|jobs_([\w-]+))(?:~[0-9a-f]{6})?$/;

/** Claude Code refuses a task whose id is much over 950 characters, so the ids of more jobs than this are packed. */
const MOST_LISTED = 40;

export function firstTaskId(work: Work): string {
  if ('plan' in work) return work.plan;
  if (work.job_ids.length <= MOST_LISTED) return work.job_ids.join(',');
  return `jobs_${Buffer.from(work.job_ids.join('').replaceAll('job_', ''), 'hex').toString('base64url')}`;
}

export const laterTaskId = (work: Work) => `${firstTaskId(work)}~${randomBytes(3).toString('hex')}`;

/** Gives undefined for a text that is no task's id. */
export function workOf(taskId: string): Work | undefined {
  const [, plan, listed, packed = ''] = TASK_ID.exec(taskId) ?? [];
  if (plan) return { plan };
  const unpacked = Buffer.from(packed, 'base64url').toString('hex').match(/.{14}/g);
  const job_ids = listed?.split(',') ?? unpacked?.map((digits) => `job_${digits}`);
  return job_ids && job_ids.length <= MAX_BATCH_TASKS ? { job_ids } : undefined;
}

/** Reads a task's id as its work's id, in the arguments of a tool that name jobs or a plan. */
export function withWorkIds(args: unknown, openIds: string[]): unknown {
  const read = (value: unknown): unknown => {
    if (Array.isArray(value))
      return value.map(read).flatMap((one) => (workOf(String(one)) ? String(one).split(',') : [one]));
    if (typeof value !== 'string') return value;
    // Claude Code shows its model only the start of a long id.
    const id = (value.endsWith('...') && openIds.find((open) => open.startsWith(value.slice(0, -3)))) || value;
    const work = workOf(id);
    if (!work) return value;
    return 'plan' in work ? work.plan : work.job_ids.join(',');
  };
  if (!isMap(args)) return args;
  const isId = (name: string) => /^(job_?ids?|plan)$/i.test(name);
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, isId(name) ? read(value) : value]));
}
