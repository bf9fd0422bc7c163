/** A run in the hands of its processor: its script is played until it ends or rests, and then the run is wound up. */

import { SquadError } from '../../base/index.ts';
import { writablePaths } from '../../commands/index.ts';
import { readCallerEnvironment, readEnvironment } from '../../config/index.ts';
import { awaitJobs, cancelBelow, type Engine, end, move } from '../../core/index.ts';
import {
  afterSetback,
  type Caller,
  isFinal,
  type LogEntry,
  type Program,
  type ScriptEnding,
  stepsBegun,
  type WorkflowJob,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { CannotGoOn, play } from '../replay/play.ts';
import { Replay } from '../replay/replay.ts';
import { noticesOfRun, problemOfRun } from '../replay/verdict.ts';
import type { RunChange } from './change.ts';
import { finishSteps } from './finish.ts';
import { withJobFacts } from './job-steps.ts';
import { cancelPlan } from './plan-step.ts';
import { readProgram, readSteps } from './records.ts';
import { DurableStage } from './stage.ts';
import type { Arrival, StepStarter } from './starter.ts';
import { StepWatch } from './watch.ts';
import { Interruption, RunWriter } from './writer.ts';

interface Processor {
  owner: string;
  /** Aborted when the worker must hand the run over. */
  stopping: AbortSignal;
  onLogged(run: WorkflowJob, entries: LogEntry[]): void;
}

/** Gives the run as it is afterwards. One that is still `running` is another processor's to go on with. */
export async function driveRun(
  engine: Engine,
  run: WorkflowJob,
  { owner, stopping, onLogged }: Processor,
): Promise<WorkflowJob> {
  const watch = new StepWatch(run);
  const replay = new Replay(await readSteps(engine.store, run.id));
  const writer = new RunWriter(engine, run, owner, replay, onLogged);
  const unsubscribe = await engine.feed.subscribe(watch.onEvent);
  stopping.addEventListener('abort', watch.wakeup.ring);
  try {
    const arrivals =
      run.ending || run.cancel_requested ? [] : await playRun(writer, replay, watch, { owner, stopping });
    await writer.storeJournal();
    if (!stopping.aborted) await windUp(writer, replay, arrivals, stopping);
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
  } finally {
    unsubscribe();
    stopping.removeEventListener('abort', watch.wakeup.ring);
  }
  return engine.store.require(keys.run(run.id));
}

/** Who a run's steps are asked for by. It has the environment of whoever started the run, and none of a person's rights. */
function callerOf({ home }: Engine, { id, cwd, profile }: WorkflowJob): Caller {
  return { cwd, env: readCallerEnvironment(home, id) ?? {}, takesNoSpares: true, run: { profile } };
}

/** Stores how the script has ended, if it has. Gives the outcomes that arrived too late for it. */
async function playRun(
  writer: RunWriter,
  replay: Replay,
  watch: StepWatch,
  { owner, stopping }: Pick<Processor, 'owner' | 'stopping'>,
): Promise<Arrival[]> {
  const { engine, run } = writer;
  const { store, home, ports } = engine;
  const { id, cwd, level, seed } = run;
  const [program, args] = await Promise.all([
    readProgram(store, run, run.workflow.hash),
    store.plain(keys.runArguments(id)),
  ]);
  const programs = new Map([[program.hash, program]]);
  for (const { job_id } of replay.running.values()) if (job_id) watch.follow(job_id);

  const env = readEnvironment(home, id) ?? {};
  const writable = writablePaths(home, cwd, id);
  const link = await ports.workflows.launch(home, {
    marks: [id, owner],
    cwd,
    env,
    level,
    writable,
    form: program.form,
    hasJournal: true,
  });
  link.onEvent(watch.wakeup.ring);
  let starter: StepStarter | undefined;
  try {
    await writer.storeJournal();
    const stage = new DurableStage(writer, replay, watch, { link, caller: callerOf(engine, run), programs }, stopping);
    starter = stage.starter;
    const start = {
      program,
      args,
      seed,
      now: run.clock_start,
      total: run.budget.output_tokens,
      stored: [...starter.stored],
    };
    const ending = await play(link, start, replay, stage).catch(endingBy);
    await link.close();
    await writer.storeJournal();
    await writer.change((change) => storeEnding(change, ending, replay, programs));
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
  } finally {
    await Promise.all([link.close(), starter?.close()]);
  }
  return starter?.arrivals ?? [];
}

function endingBy(error: unknown): ScriptEnding {
  const endsRun = error instanceof CannotGoOn || (error instanceof SquadError && error.code === 'adapter_unavailable');
  if (!endsRun) throw error;
  return { how: 'stopped', message: error.message, hint: error.hint, stack: '' };
}

async function storeEnding(change: RunChange, ending: ScriptEnding, replay: Replay, programs: Map<string, Program>) {
  const { tx, run } = change;
  if (ending.how === 'lost') {
    const { setbacks, next } = afterSetback(run, { kind: 'lost_keeper' }, tx);
    run.setbacks = setbacks;
    if (next.action === 'retry') return move(tx, run, 'requeue');
    const message = `The workflow's process was killed ${setbacks.recoveries} times in a row: ${ending.message}`;
    run.ending = { problem: { code: 'workflow_failed', message, hint: "Check the machine's memory." } };
    return;
  }
  const played = {
    ending,
    steps: stepsBegun(replay.steps.values()),
    programs,
    runId: run.id,
    unmet: [...replay.unmet.values()],
  };
  const problem = problemOfRun(played);
  run.ending = { problem };
  change.notice(noticesOfRun(played, problem));
  if (ending.how === 'returned' && ending.json !== undefined) tx.set(keys.text(run.id), ending.json);
}

/** Stops the steps that are left and waits for them, so that nothing of a run writes after it has ended. */
async function windUp(writer: RunWriter, replay: Replay, arrivals: Arrival[], stopping: AbortSignal): Promise<void> {
  const { engine } = writer;
  writer.isEnding = true;
  await writer.change(async (change) => {
    await finishSteps(change, replay, { jobs: [], arrivals, waits: [] });
    await cancelBelow(change.tx, change.run);
  });
  const left = [...replay.running.values()];
  for (const step of left) await cancelPlan(engine, callerOf(engine, writer.run), writer.run, step);
  const ids = left.flatMap(({ job_id }) => job_id ?? []);
  const refs = await engine.store.readAll(ids.map(keys.job));
  const jobs = refs.length > 0 ? await awaitJobs(engine, refs, 'all', { signal: stopping }) : [];
  if (jobs.some(({ state }) => !isFinal(state))) return;

  await writer.change(async (change) => {
    const { tx, run } = change;
    // A job that finished as it was stopped has a result, which a rerun keeps.
    const finished = jobs.filter(({ state }) => state !== 'cancelled');
    await change.countUsage();
    await finishSteps(change, replay, { jobs: finished, arrivals: [], waits: [] });
    for (const step of left) {
      const job = jobs.find(({ id }) => id === step.job_id);
      if (!job || job.state === 'cancelled') change.cancel(withJobFacts(step, job));
    }
    change.writeLog();
    run.attempt = undefined;
    if (!run.ending) await end({ tx, job: run }, 'cancel', '');
    else if (run.ending.problem) await end({ tx, job: run }, 'fail', '', run.ending.problem);
    else await move(tx, run, 'complete');
  });
}
