/** The operations that start new subagents and give them their first turns, in one call. */
import { z } from 'zod';
import { MAX_BATCH_TASKS, MAX_COUNT } from '../../base/index.ts';
import { awaitJobs } from '../../core/index.ts';
import { type Job, waitOptionsOf } from '../../model/index.ts';
import { acceptBatch, acceptTasks, delegation, expandBatch } from '../../turns/index.ts';
import { DELEGATORS } from '../definition/access.ts';
import { waitingOptions } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { resultOrId, resultsOf } from '../views/awaited.ts';
import { describeJob, jobResult, jobResults } from '../views/job.ts';

const batchOptions = {
  tasks: z
    .array(delegation.extend({ count: z.int().positive().max(MAX_BATCH_TASKS).default(1) }))
    .min(1)
    .max(MAX_BATCH_TASKS),
  concurrency: z.int().positive().optional().describe('How many of tasks run at once, writers too. Default: 4'),
};

export const delegate = operation({
  summary: 'Give a task to a new subagent, and wait for its result',
  route: 'POST /v1/jobs',
  effect: 'acts',
  access: DELEGATORS,
  needsDirectory: true,
  input: delegation.extend(waitingOptions),
  output: jobResult,
  run: async (engine, caller, { background, soft_timeout_ms, ...args }) => {
    const [job] = (await acceptTasks(engine, caller, [args])) as [Job];
    return resultOrId(engine, caller, job, { background, soft_timeout_ms });
  },
});

/** A batch is accepted whole or not at all, so a caller that mends it and sends it again runs nothing twice. */
export const delegateBatch = operation({
  summary: 'Give several tasks to new subagents. The options beside tasks are their defaults',
  route: 'POST /v1/jobs/batch',
  effect: 'acts',
  access: DELEGATORS,
  needsDirectory: true,
  input: delegation.omit({ task: true }).extend({ ...batchOptions, ...waitingOptions }),
  output: jobResults,
  run: async (engine, caller, { tasks, concurrency, background, soft_timeout_ms, ...shared }) => {
    const entries = expandBatch(tasks.map((task) => ({ ...shared, ...task })));
    const jobs = await acceptBatch(engine, caller, entries, concurrency);
    if (background) return { results: await Promise.all(jobs.map((job) => describeJob(engine, job))) };
    const latest = await awaitJobs(engine, jobs, 'all', waitOptionsOf(caller, soft_timeout_ms));
    return { results: await resultsOf(engine, caller, latest) };
  },
});

export const delegateAttempts = operation({
  summary: "Give each task to count subagents that cannot touch each other's files, without waiting",
  route: 'POST /v1/jobs/attempts',
  effect: 'acts',
  access: DELEGATORS,
  needsDirectory: true,
  input: delegation.omit({ task: true }).extend({
    tasks: z.array(delegation).min(1),
    count: z.int().positive().max(MAX_COUNT),
    concurrency: batchOptions.concurrency,
  }),
  output: jobResults,
  run: async (engine, caller, { tasks, count, concurrency, ...shared }) => {
    const entries = expandBatch(
      tasks.map((task) => ({ ...shared, ...task, count })),
      true,
    );
    const jobs = await acceptBatch(engine, caller, entries, concurrency, entries.length);
    return { results: await Promise.all(jobs.map((job) => describeJob(engine, job))) };
  },
});
