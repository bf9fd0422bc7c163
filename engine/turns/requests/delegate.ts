/** New subagents and their first turns, in one call. */

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { operation } from '../../api/operation.ts';
import { describeJob } from '../../api/views/job.ts';
import { awaitResult, resultsOf } from '../../api/wait.ts';
import { checkRoomForWork } from '../../base/disk.ts';
import { checkPrompt, MAX_BATCH_TASKS, MAX_COUNT } from '../../base/limits.ts';
import { agentScope } from '../../config/agents/catalog.ts';
import { acceptJob, announceJob, type JobRequest, onceForKey } from '../../core/accept.ts';
import { awaitJobs } from '../../core/await.ts';
import type { Engine } from '../../core/engine.ts';
import { delegatingParent } from '../../core/family.ts';
import { type Caller, waitOptionsOf } from '../../model/caller.ts';
import type { Job } from '../../model/job.ts';
import type { Transaction } from '../../store/transaction.ts';
import type { ImageFiles } from '../content/image-files.ts';
import { isWriter, placeAmong } from '../subagents/writers.ts';
import { type BatchEntry, batchRefusal, expandBatch } from './batch.ts';
import { addSubagent, createSubagents, subagentOptions } from './create.ts';
import { type CheckedRequest, checkRequest, type Draft, type Snapshots } from './draft.ts';
import { attachedTo, turnOptions, turnRequest } from './turn.ts';

const delegation = z.object({
  task: z.string().describe('What to do. The subagent sees nothing of your conversation'),
  ...subagentOptions,
  ...turnOptions,
  agentScope: agentScope.unwrap().optional(),
});

const waiting = {
  background: z.boolean().default(false).describe('Return the job id at once'),
  soft_timeout_ms: z.int().positive().optional().describe('How long to wait for the result'),
};

type Delegation = z.output<typeof delegation>;

/** A task that passed every check which needs no transaction. */
interface CheckedTask {
  args: Delegation;
  subagent: CheckedRequest;
  turn: JobRequest;
  attempts?: number;
}

interface Batch {
  id: string;
  limit: number;
  /** Writers in one directory run one after the other. */
  takesTurns: boolean;
  /** Set if its jobs are that many attempts at one task. Each that can write then gets a worktree. */
  attempts?: number;
}

const BATCH_CONCURRENCY = 4;

/** Rewords the refusal of the task at this index, and throws it. */
type Refuse = (error: unknown, index: number) => never;

/** What the tasks of one call read once, so that they all start from the same. */
interface Shared {
  snapshots: Snapshots;
  imageFiles: ImageFiles;
}

async function checkTask(
  engine: Engine,
  caller: Caller,
  args: Delegation,
  shared: Shared,
  batch?: Batch,
): Promise<CheckedTask> {
  const { task, images, checks, rounds, hard_timeout_ms, output_schema, idempotency_key, ...options } = args;
  checkPrompt(task);
  const subagent = await checkRequest(engine, caller, options, shared.snapshots, batch?.attempts !== undefined);
  const turn = await turnRequest(
    engine,
    caller,
    { config: subagent.config, cli: subagent.casting.setup.cli },
    task,
    args,
    shared.imageFiles,
  );
  return { args, subagent, turn, attempts: batch?.attempts };
}

function storeTask(tx: Transaction, caller: Caller, checked: CheckedTask, draft: Draft, batch: Job['batch']) {
  const { task, output_schema, idempotency_key } = checked.args;
  const { subagent, notices } = draft;
  const cwd = subagent.worktree?.source ?? subagent.cwd;
  const fingerprint = [
    task,
    { ...checked.subagent.options, output_schema, session_id: undefined, cwd, attempts: checked.attempts },
    ...attachedTo(checked.turn),
  ];
  return onceForKey(tx, caller, idempotency_key, fingerprint, async () => {
    await addSubagent(tx, caller, draft);
    return acceptJob(tx, subagent, { ...checked.turn, notices, batch });
  });
}

/** Stores a subagent and its first job for every task, in one transaction. If any task is refused, nothing is stored. */
async function acceptTasks(
  engine: Engine,
  caller: Caller,
  tasks: Delegation[],
  batch?: Batch,
  refuse: Refuse = (error) => {
    throw error;
  },
): Promise<Job[]> {
  const shared: Shared = { snapshots: new Map(), imageFiles: new Map() };
  const checked: CheckedTask[] = [];
  for (const [index, task] of tasks.entries())
    checked.push(await checkTask(engine, caller, task, shared, batch).catch((error) => refuse(error, index)));
  const requests = checked.map(({ subagent }) => subagent);
  const directoryOf = ({ casting: spec, place, snapshot }: CheckedRequest) =>
    batch?.takesTurns && isWriter(spec.setup) && !snapshot ? [`${place.host}:${place.cwd}`] : [];
  const directories = requests.flatMap(directoryOf);
  const inBatch = requests.map((request) => {
    const [place] = directoryOf(request).map((directory) => placeAmong(directory, directories));
    return batch && { id: batch.id, limit: batch.limit, place };
  });
  const jobs = await createSubagents(engine, caller, requests, (tx, draft, index) =>
    storeTask(tx, caller, checked[index] as CheckedTask, draft, inBatch[index]).catch((error) => refuse(error, index)),
  );
  for (const job of jobs) await announceJob(engine, job);
  return jobs;
}

async function acceptBatch(
  engine: Engine,
  caller: Caller,
  entries: BatchEntry<Delegation>[],
  concurrency?: number,
  attempts?: number,
): Promise<Job[]> {
  // These refuse the caller, and so are not put down to its first task.
  checkRoomForWork(engine.home);
  await delegatingParent(engine, caller);
  // A person names a few CLIs, and means all of them.
  const limit = concurrency ?? (caller.isPerson ? entries.length : BATCH_CONCURRENCY);
  return acceptTasks(
    engine,
    caller,
    entries.map(({ args }) => args),
    { id: randomUUID(), limit, takesTurns: concurrency === undefined, attempts },
    (error, index) => {
      throw batchRefusal(entries[index] as BatchEntry, error);
    },
  );
}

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
