/** The stage of a real run: every step is stored before the script hears of it. */

import { formatDuration } from '../../base/index.ts';
import { recordAsking } from '../../core/index.ts';
import { type Caller, type Handover, isAsking, type Program, type ScriptLink, type Step } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { outcomeOfFunction } from '../calls/check.ts';
import { CannotGoOn, checkConfined, type Stage } from '../replay/play.ts';
import type { Replay } from '../replay/replay.ts';
import { withPlace } from '../source/place.ts';
import { finishSteps } from './finish.ts';
import { readProgram } from './records.ts';
import { goToRest, restOf } from './rest.ts';
import { StepStarter } from './starter.ts';
import type { StepWatch } from './watch.ts';
import { Interruption, type RunWriter } from './writer.ts';

/** A `step` is stored when its function ends. One that takes longer than this is stored as begun too, to be seen. */
const SHOWN_AFTER_MS = 250;

export class DurableStage implements Stage {
  readonly starter: StepStarter;
  /** The steps whose questions those who wait have been told of. */
  private announced = new Set<string>();
  private heardAt = performance.now();

  constructor(
    private readonly writer: RunWriter,
    private readonly replay: Replay,
    private readonly watch: StepWatch,
    private readonly script: { link: ScriptLink; caller: Caller; programs: Map<string, Program> },
    private readonly stopping: AbortSignal,
  ) {
    this.starter = new StepStarter(writer, replay, script.caller, script.link, watch);
  }

  async hear(event: Parameters<Stage['hear']>[0]): Promise<void> {
    const { writer, replay, starter } = this;
    const { programs } = this.script;
    if (this.stopping.aborted) throw new Interruption();
    this.heardAt = performance.now();
    if (event.type === 'call') return starter.meet(event.call);
    if (event.type === 'line')
      return writer.log(
        event.stack ? withPlace({ message: event.text, stack: event.stack }, programs) : event.text,
        !event.inStep,
      );
    if (event.type === 'own') {
      writer.addOwn(event.result, starter.performing.get(event.result.id)?.index);
      starter.jobSteps.forgetSnapshots();
      return void starter.performing.delete(event.result.id);
    }
    if (event.type === 'done') {
      const step = starter.performing.get(event.id);
      starter.performing.delete(event.id);
      if (step) starter.arrivals.push({ step, outcome: outcomeOfFunction(event, programs), at: writer.engine.now() });
      return;
    }
    if (event.type === 'unfit') {
      const step = replay.steps.get(event.id);
      if (step && !step.is_unwell) await writer.change((change) => change.amend({ ...step, is_unwell: true }));
      return;
    }
    replay.forget(event.id);
    const timer = replay.running.get(event.id);
    if (timer) await writer.change((change) => change.cancel(timer));
  }

  /** Stores all that has ended, in the order in which it did. That matters most after a crash, when much has. */
  async catchUp(): Promise<void> {
    const { writer, replay, watch } = this;
    const { store } = writer.engine;
    const run = await watch.changedRun(store);
    if (this.stopping.aborted || run?.cancel_requested) throw new Interruption();
    const jobs = await watch.endedJobs(store);
    const arrivals = this.starter.takeArrivals();
    const now = writer.engine.now();
    const isDue = ({ until }: Step) => until !== undefined && until <= now;
    const answered = new Set(run?.choices.filter(({ pending }) => !pending).map(({ id }) => id));
    const waits = [...replay.running.values()].filter((step) => isDue(step) || answered.has(step.choice_id ?? ''));
    if (jobs.length + arrivals.length + waits.length === 0) return;
    for (const job of jobs) await this.starter.jobSteps.noteEditsOf(job, replay);
    this.heardAt = performance.now();
    await writer.change((change) => finishSteps(change, replay, { jobs, arrivals, waits }));
  }

  async handoverOf({ id, kind, error, spent, finished_at = 0 }: Step): Promise<Handover> {
    const { engine, run } = this.writer;
    // The script takes a result from here to mean that its journal may be written over.
    if (this.writer.hasOwnResults) await this.writer.change(() => {});
    const json = error ? undefined : await engine.store.field(keys.stepResults(run.id), id);
    this.starter.jobSteps.forgetSnapshots();
    const program = kind === 'workflow' && json ? await readProgram(engine.store, run, JSON.parse(json)) : undefined;
    if (program) {
      checkConfined(this.script.link, program);
      this.script.programs.set(program.hash, program);
    }
    return { type: 'result', id, json, error, spent, now: finished_at, program };
  }

  async wait(isSettled: boolean): Promise<void> {
    const { writer, replay, watch, starter } = this;
    const now = writer.engine.now();
    const unshown = [...starter.performing.values()].filter(({ id }) => !replay.running.has(id));
    const slow = unshown.filter(({ started_at }) => now - started_at >= SHOWN_AFTER_MS);
    if (slow.length > 0 || writer.storeWithinMs <= 0)
      return writer.change((change) => {
        for (const step of slow) change.put(step);
      });

    const running = [...replay.running.values()];
    if (isSettled && unshown.length === 0 && restOf(running, watch.jobs, now)) {
      if (await writer.change((change) => goToRest(change, running))) throw new Interruption();
    } else if (isSettled) await this.announceQuestions(running);

    const isOnItsOwn = running.every(({ kind }) => kind === 'step');
    const patience = isOnItsOwn
      ? this.heardAt + writer.run.settings.timeout_ms - performance.now()
      : Number.POSITIVE_INFINITY;
    if (patience <= 0) {
      const message = `The workflow's own code went on for ${formatDuration(writer.run.settings.timeout_ms)} without a result.`;
      throw new CannotGoOn(message, 'Do long work with sh(), or raise limits.timeout.');
    }
    const times = [
      ...running.map(({ until }) => until),
      ...unshown.map(({ started_at }) => started_at + SHOWN_AFTER_MS),
    ];
    const waits = times.flatMap((time) => (time === undefined ? [] : time - now));
    await watch.wakeup.next(Math.max(0, Math.min(patience, writer.storeWithinMs, ...waits)));
  }

  /** Tells those who wait of each new question, for a run that has other work and so does not park. */
  private async announceQuestions(running: Step[]): Promise<void> {
    const isOpen = ({ kind, job_id = '' }: Step) => kind === 'ask' || this.watch.jobs.get(job_id)?.state === 'parked';
    const asking = running
      .filter(isOpen)
      .map(({ id, job_id = '' }) => `${id} ${this.watch.jobs.get(job_id)?.choices.at(-1)?.id}`);
    const hasNew = asking.some((mark) => !this.announced.has(mark));
    this.announced = new Set(asking);
    if (!hasNew) return;
    await this.writer.change(({ tx, run }) => {
      if (!isAsking(run)) return;
      run.asks_at_work = true;
      recordAsking(tx, run);
    });
  }
}
