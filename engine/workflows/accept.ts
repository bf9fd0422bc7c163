import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import {
  checkRoomForWork,
  checkSize,
  fromJson,
  MAX_WORKFLOW_ARGUMENT_CHARS,
  SquadError,
  shortText,
  stepTo,
} from '../base/index.ts';
import { withQuoted } from '../config/index.ts';
import {
  addToSession,
  type Engine,
  newJob,
  onceForKey,
  senderOf,
  sessionUsage,
  storeJob,
  storeSession,
  type Transaction,
  withOwnEnvironment,
} from '../core/index.ts';
import {
  type Caller,
  existingDirectory,
  type Job,
  type Program,
  type Session,
  type Step,
  scopes,
  type WorkflowJob,
} from '../model/index.ts';
import { keys, kindQueueName } from '../store/index.ts';
import { checkArguments } from './input.ts';
import { storeProgram } from './run/records.ts';
import { childrenOf, findWorkflow } from './source/catalog.ts';
import { programOfScript } from './source/program.ts';
import { type RunOptions, type Terms, termsOf } from './terms.ts';

/** Accepts a new run of a workflow, or a rerun. */

/** All that a run starts from. A dry run is played from the same. */
export interface RunDraft extends Pick<WorkflowJob, 'seed' | 'clock_start'> {
  program: Program;
  children: Map<string, Program>;
  /** As JSON. */
  args?: string;
  terms: Terms;
  /** The run that it repeats, and what it keeps of that. */
  earlier?: { run: WorkflowJob; steps: Step[]; results: Record<string, string> };
}

/** Which workflow to run, where, and with what. */
export const workflowSource = {
  name: shortText.optional().describe("A workflow's name, or its file"),
  script: z.string().optional().describe("In the place of name: a script in Claude Code's dialect"),
  args: z.unknown().optional().describe('Any JSON value. Text that holds an object or a list is parsed'),
  cwd: shortText.optional(),
};

type RunRequest = RunOptions & z.output<z.ZodObject<typeof workflowSource>>;

export async function draftRun(engine: Engine, caller: Caller, request: RunRequest): Promise<RunDraft> {
  const { name, script } = request;
  if ((name === undefined) === (script === undefined))
    throw new SquadError(
      'validation_error',
      name === undefined ? 'The call names no workflow.' : 'The call has both a name and a script.',
      `Give one of them. ${stepTo('workflows.list')} has the names.`,
    );
  const cwd = existingDirectory(caller, request.cwd ?? '.');
  const asker = { cwd, env: caller.env };
  const { program, notices } =
    script === undefined
      ? await findWorkflow(engine, asker, name ?? '')
      : { program: await programOfScript(script), notices: [] };
  // Models often send an object as the text of its JSON.
  const args = JSON.stringify(fromJson(request.args));
  checkSize("workflow's args", args ?? '', MAX_WORKFLOW_ARGUMENT_CHARS);
  const terms = termsOf(engine, caller, cwd, request);
  terms.notices.unshift(...notices);
  const children = await childrenOf(engine, asker, program);
  return { program, children, args, terms, seed: randomUUID(), clock_start: engine.now() };
}

/** Stores the run with its programs. With a `key` that was used before, it gives the run that came of that. */
export async function acceptRun(engine: Engine, caller: Caller, draft: RunDraft, key?: string): Promise<Job> {
  const { program, args, terms } = draft;
  checkRoomForWork(engine.home);
  await checkArguments(engine, draft);
  const fingerprint = ['workflow', program.file ?? program.hash, args, terms.cwd, terms.cli];
  return withOwnEnvironment(engine.home, withQuoted(terms.env, [program.code, args], caller.env), (id) =>
    engine.transact((tx) => onceForKey(tx, caller, key, fingerprint, () => storeRun(tx, caller, id, draft))),
  );
}

async function storeRun(tx: Transaction, caller: Caller, id: string, draft: RunDraft): Promise<WorkflowJob> {
  const { program, children, args, seed, clock_start, earlier } = draft;
  const { config, env: _env, notices, ...terms } = draft.terms;
  const { name, phases, file, hash } = program;
  const { host } = tx.engine;
  // A run has a session of its own, which is what counts its spending.
  const session = earlier
    ? await sessionToGoOnIn(tx, earlier.run, id)
    : storeSession(tx, caller, { cwd: terms.cwd, task: `Workflow ${name}` });
  const place = {
    session_id: session.id,
    host,
    queue: kindQueueName(host, 'workflow'),
    scopes: [...session.scopes, scopes.session(session.id)],
  };
  const request = {
    about: args === undefined ? name : `${name} ${args}`,
    settings: { timeout_ms: config.limits.timeout, attempts: 1 },
    sender: senderOf(tx.engine, caller),
    notices,
  };
  const kept = (earlier?.steps ?? []).map((step) => ({ step, json: earlier?.results[step.id] }));
  const run: WorkflowJob = {
    ...newJob(tx, place, request),
    ...terms,
    id,
    kind: 'workflow',
    retry_of: earlier?.run.id,
    workflow: { name, phases, file, hash },
    children: Object.fromEntries([...children].map(([ref, child]) => [ref, child.hash])),
    seed,
    clock_start,
    spent_before: await sessionUsage(tx.store, session.id),
    counts: {
      steps: 0,
      failed: 0,
      agents: 0,
      lines: 0,
      results: earlier?.run.counts.results ?? 0,
      result_chars: kept.reduce((sum, { json = '' }) => sum + json.length, 0),
    },
  };
  for (const each of [program, ...children.values()]) storeProgram(tx, session.id, each);
  if (args !== undefined) tx.set(keys.runArguments(id), args);
  for (const { step, json } of kept) {
    tx.setField(keys.steps(id), step.id, JSON.stringify(step));
    if (json !== undefined) tx.setField(keys.stepResults(id), step.id, json);
  }
  session.latest_run = id;
  storeJob(tx, run);
  return run;
}

/** A rerun goes on in the same session, which has its conversations. So only one run of a session may be open. */
async function sessionToGoOnIn(
  tx: Transaction,
  { session_id, id: earlierId }: WorkflowJob,
  id: string,
): Promise<Session> {
  await addToSession(tx, session_id, id);
  const session = await tx.require(keys.session(session_id));
  const latest = session.latest_run && (await tx.store.read(keys.job(session.latest_run)));
  if (latest && latest.id !== earlierId)
    throw new SquadError(
      'validation_error',
      `${latest.id} has just begun to run it again.`,
      'Wait for that one.',
      'conflict',
    );
  return session;
}
