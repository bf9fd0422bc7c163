/** Reads and removes what is stored of a run besides its job. */

import type { Usage } from '../../../adapters/common/adapter.ts';
import { SquadError, stepTo } from '../../base/index.ts';
import { type Engine, findJob, sessionUsage, type Transaction } from '../../core/index.ts';
import { type Caller, isFinal, type Program, type Step, usageSince, type WorkflowJob } from '../../model/index.ts';
import { keys, present, type Store } from '../../store/index.ts';

export async function readSteps(store: Store, runId: string): Promise<Step[]> {
  return Object.values(await store.fields(keys.steps(runId))).map((json) => JSON.parse(json) as Step);
}

export async function readProgram(store: Store, { session_id }: WorkflowJob, hash: string): Promise<Program> {
  const programs = keys.programs(session_id);
  return JSON.parse(present(`${hash} of ${programs}`, await store.field(programs, hash)));
}

export function storeProgram(tx: Transaction, sessionId: string, program: Program): void {
  tx.setField(keys.programs(sessionId), program.hash, JSON.stringify(program));
}

/** What its script returned. Undefined until it has. */
export async function runOutput(store: Store, { id }: WorkflowJob): Promise<unknown> {
  const json = await store.text(id);
  return json ? JSON.parse(json) : undefined;
}

/** What a run has spent so far, its unfinished steps included. */
export async function runUsage(store: Store, run: WorkflowJob): Promise<Usage> {
  return isFinal(run.state) ? run.usage : usageSince(await sessionUsage(store, run.session_id), run.spent_before);
}

/** Its programs stay until its session goes, since its reruns share them. */
export function removeRunRecords(tx: Transaction, { id }: WorkflowJob): void {
  tx.delete(keys.steps(id), keys.stepResults(id), keys.runArguments(id));
}

export async function findRun(engine: Engine, caller: Caller, word: string): Promise<WorkflowJob> {
  const job = await findJob(engine, caller, word);
  if (job.kind === 'workflow') return job;
  const { parent } = job;
  throw new SquadError(
    'validation_error',
    `${job.id} is a ${job.kind}, and no run of a workflow.`,
    parent?.kind === 'workflow' ? `It is a step of ${parent.id}.` : `See ${stepTo('jobs.list')}.`,
  );
}
