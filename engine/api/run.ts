import { z } from 'zod';
import { MAX_BATCH_TASKS, MAX_COUNT } from '../base/limits.ts';
import { awaitJobs } from '../core/await.ts';
import { waitOptionsOf } from '../model/caller.ts';
import type { Job } from '../model/job-kinds.ts';
import { expandBatch } from '../turns/requests/batch.ts';
import { acceptBatch, acceptTasks, delegation } from '../turns/requests/delegate.ts';
import { operation } from './operation.ts';
import { describeJob } from './views/job.ts';
import { awaitResult, resultsOf } from './wait.ts';

const waiting = {
  background: z.boolean().default(false).describe('Return the job id at once'),
  soft_timeout_ms: z.int().positive().optional().describe('How long to wait for the result'),
};

export const delegate = operation(
  delegation.extend(waiting),
  async (engine, caller, { background, soft_timeout_ms, ...args }) => {
    const [job] = (await acceptTasks(engine, caller, [args])) as [Job];
    return background
      ? describeJob(engine, job)
      : awaitResult(engine, caller, job, waitOptionsOf(caller, soft_timeout_ms));
  },
);

export const batchOptions = {
  tasks: z
    .array(delegation.extend({ count: z.int().positive().max(MAX_BATCH_TASKS).default(1) }))
    .min(1)
    .max(MAX_BATCH_TASKS),
  concurrency: z.int().positive().optional().describe('How many of tasks run at once, writers too. Default: 4'),
};

/**
 * Every job is stored before the wait begins, so a batch outlives its caller. Options beside `tasks` are their defaults.
 * A batch is accepted whole or not at all, so a caller that mends it and sends it again runs nothing twice.
 */
export const delegateBatch = operation(
  delegation.omit({ task: true }).extend({ ...batchOptions, ...waiting }),
  async (engine, caller, { tasks, concurrency, background, soft_timeout_ms, ...shared }) => {
    const entries = expandBatch(tasks.map((task) => ({ ...shared, ...task })));
    const jobs = await acceptBatch(engine, caller, entries, concurrency);
    if (background) return { results: await Promise.all(jobs.map((job) => describeJob(engine, job))) };
    const latest = await awaitJobs(engine, jobs, 'all', waitOptionsOf(caller, soft_timeout_ms));
    return { results: await resultsOf(engine, caller, latest) };
  },
);

/** Gives each task to `count` subagents that cannot touch each other's files. It does not wait for them. */
export const delegateAttempts = operation(
  delegation.omit({ task: true }).extend({
    tasks: z.array(delegation).min(1),
    count: z.int().positive().max(MAX_COUNT),
    concurrency: batchOptions.concurrency,
  }),
  async (engine, caller, { tasks, count, concurrency, ...shared }) => {
    const entries = expandBatch(
      tasks.map((task) => ({ ...shared, ...task, count })),
      true,
    );
    const jobs = await acceptBatch(engine, caller, entries, concurrency, entries.length);
    return Promise.all(jobs.map((job) => describeJob(engine, job)));
  },
);
