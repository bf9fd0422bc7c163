import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { checkPrompt, checkRoomForWork } from '../../base/index.ts';
import { agentScope } from '../../config/index.ts';
import { type Engine, onceForKey, type Transaction } from '../../core/index.ts';
import type { Caller, Job, TurnJob } from '../../model/index.ts';
import type { ImageFiles } from '../content/image-files.ts';
import { isWriter, placeAmong } from '../subagents/writers.ts';
import { type BatchEntry, batchRefusal } from './batch.ts';
import { addSubagent, createSubagents, subagentOptions } from './create.ts';
import { type CheckedRequest, checkRequest, type Draft, type Snapshots } from './draft.ts';
import { acceptTurn, attachedTo, type TurnRequest, turnOptions, turnRequest } from './turn.ts';

export const delegation = z.object({
  task: z.string().describe('What to do. The subagent sees nothing of your conversation'),
  ...subagentOptions,
  ...turnOptions,
  agentScope: agentScope.unwrap().optional(),
});

type Delegation = z.output<typeof delegation>;

/** A task that passed every check which needs no transaction. */
interface CheckedTask {
  args: Delegation;
  subagent: CheckedRequest;
  turn: TurnRequest;
  attempts?: number;
}

interface Batch {
  id: string;
  limit: number;
  /** Whether subagents that write in the same directory run one after the other. */
  takesTurns: boolean;
  /** The number of attempts, if the jobs all try the same task. Each that can write then gets a worktree. */
  attempts?: number;
}

const BATCH_CONCURRENCY = 4;

/** Rewords the refusal of the task at this index, and throws it. */
type Refuse = (error: unknown, index: number) => never;

/** The snapshots and images that one call reads only once, so that all its tasks start from the same ones. */
interface Shared {
  snapshots: Snapshots;
  imageFiles: ImageFiles;
}

async function checkTask(
  engine: Engine,
  caller: Caller,
  args: Delegation,
  shared: Shared,
  batch?: Pick<Batch, 'attempts'>,
): Promise<CheckedTask> {
  const { task, images, checks, rounds, hard_timeout_ms, output_schema, idempotency_key, ...options } = args;
  checkPrompt(task);
  const subagent = await checkRequest(engine, caller, options, shared.snapshots, batch?.attempts !== undefined);
  const turn = await turnRequest(
    engine,
    caller,
    { config: subagent.config, cli: subagent.spec.setup.cli },
    task,
    args,
    shared.imageFiles,
  );
  return { args, subagent, turn, attempts: batch?.attempts };
}

/** Makes every check of `acceptTasks` that needs no transaction, and stores nothing. */
export async function checkTasks(engine: Engine, caller: Caller, tasks: Delegation[], attempts?: number) {
  const shared: Shared = { snapshots: new Map(), imageFiles: new Map() };
  const checked: CheckedTask[] = [];
  for (const task of tasks) checked.push(await checkTask(engine, caller, task, shared, { attempts }));
  return checked;
}

function storeTask(tx: Transaction, caller: Caller, checked: CheckedTask, draft: Draft, batch: TurnJob['batch']) {
  const { task, output_schema, idempotency_key } = checked.args;
  const { subagent, notices } = draft;
  const cwd = subagent.worktree?.source ?? subagent.cwd;
  const fingerprint = [
    task,
    { ...checked.subagent.options, output_schema, session_id: undefined, cwd, attempts: checked.attempts },
    ...attachedTo(checked.turn),
  ];
  return onceForKey(tx, caller, idempotency_key, fingerprint, async () => {
    const parent = await addSubagent(tx, caller, draft);
    return acceptTurn(tx, subagent, { ...checked.turn, notices, batch, parent });
  });
}

/** Stores a subagent and its first job for every task, in one transaction. If any task is refused, nothing is stored. */
export async function acceptTasks(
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
  const directoryOf = ({ spec, place, snapshot }: CheckedRequest) =>
    batch?.takesTurns && isWriter(spec.setup) && !snapshot ? [`${place.host}:${place.cwd}`] : [];
  const directories = requests.flatMap(directoryOf);
  const inBatch = requests.map((request) => {
    const [place] = directoryOf(request).map((directory) => placeAmong(directory, directories));
    return batch && { id: batch.id, limit: batch.limit, place };
  });
  return createSubagents(engine, caller, requests, (tx, draft, index) =>
    storeTask(tx, caller, checked[index] as CheckedTask, draft, inBatch[index]).catch((error) => refuse(error, index)),
  );
}

export async function acceptBatch(
  engine: Engine,
  caller: Caller,
  entries: BatchEntry<Delegation>[],
  concurrency?: number,
  attempts?: number,
): Promise<Job[]> {
  // This is checked first, so that its refusal is not blamed on the batch's first task.
  checkRoomForWork(engine.home);
  // By default a person's batch runs all at once: a person names a few CLIs, and means all of them.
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
