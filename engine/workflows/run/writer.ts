/** The one writer of a run's steps. Each of its changes holds only while its processor still has the run. */

import { preview } from '../../../adapters/text/text.ts';
import { MAX_RESULT_CHARS, MAX_RUN_RESULT_CHARS, stepTo } from '../../base/index.ts';
import { appendLog, type Engine, isOwnedBy, type Transaction } from '../../core/index.ts';
import {
  addNotice,
  type LogEntry,
  overrun,
  type Step,
  type StepOutcome,
  type StepProblem,
  type WorkflowJob,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import type { Replay } from '../replay/replay.ts';
import { runUsage } from './records.ts';

/** Ends the playing of a script: the run is being cancelled, has gone to rest, or is no longer this processor's. */
export class Interruption extends Error {}

const LINE_CHARS = 4000;

export class RunWriter {
  /** The run is ending, so a request to cancel it no longer stops a change. */
  isEnding = false;
  /** How many lines the script has written since it was started, of those that every replay writes. */
  private linesHeard = 0;
  private lines: string[] = [];
  private latest?: RunChange;

  constructor(
    readonly engine: Engine,
    /** As of the latest change. */
    public run: WorkflowJob,
    private readonly owner: string,
    private readonly replay: Replay,
    private readonly onLogged: (run: WorkflowJob, entries: LogEntry[]) => void,
  ) {}

  get hasLines(): boolean {
    return this.lines.length > 0;
  }

  /** Keeps a line of the script's log for the next change, unless an earlier play has stored it. */
  log(text: string, isReplayed: boolean): void {
    if (isReplayed && ++this.linesHeard <= this.run.counts.lines) return;
    this.lines.push(`${preview(text, LINE_CHARS)}\n`);
  }

  change<T>(work: (change: RunChange) => Promise<T> | T): Promise<T> {
    return this.committing(() => this.engine.transact((tx) => this.within(tx, work)));
  }

  /** For a transaction that someone else makes. `commit` must call `within` in it. */
  async committing<T>(commit: () => Promise<T>): Promise<T> {
    const value = await commit();
    const { run = this.run, steps = [], entries = [] } = this.latest ?? {};
    this.run = run;
    this.lines = [];
    for (const step of steps) this.replay.put(step);
    if (entries.length > 0) this.onLogged(run, entries);
    return value;
  }

  async within<T>(tx: Transaction, work: (change: RunChange) => Promise<T> | T): Promise<T> {
    const run = await tx.require(keys.run(this.run.id));
    if (!isOwnedBy(run, this.owner) || (run.cancel_requested && !this.isEnding)) throw new Interruption();
    const change = new RunChange(tx, run, this.replay);
    change.entries.push(...this.lines.map((text) => ({ type: 'text' as const, text })));
    run.counts.lines = Math.max(run.counts.lines, this.linesHeard);
    Object.assign(run.setbacks, { errors: undefined, last_error: undefined });
    const value = await work(change);
    change.writeLog();
    this.latest = change;
    return value;
  }
}

/** One change of a run and its steps. */
export class RunChange {
  readonly steps: Step[] = [];
  readonly entries: LogEntry[] = [];
  private logged = 0;

  constructor(
    readonly tx: Transaction,
    readonly run: WorkflowJob,
    private readonly replay: Replay,
  ) {}

  /** Stores a step as it now is. */
  put(step: Step): void {
    const { tx, run } = this;
    if (this.replay.steps.get(step.id)?.index === undefined) {
      run.counts.steps++;
      const summary = `${step.label}${step.is_kept ? ' (kept)' : ''}`;
      this.entries.push({ type: 'tool_start', id: step.id, name: step.kind, summary });
    }
    if (step.state !== 'running') {
      const output = step.error?.message ?? (step.state === 'cancelled' ? 'cancelled' : '');
      this.entries.push({ type: 'tool_end', id: step.id, ok: step.state === 'completed', output });
    }
    tx.setField(keys.steps(run.id), step.id, JSON.stringify(step));
    this.steps.push(step);
  }

  /** Stores a step's outcome as the run's next result. */
  finish(step: Step, outcome: StepOutcome): void {
    const { tx, run } = this;
    const { counts } = run;
    const { json, is_unwell } = outcome.error ? {} : outcome;
    const error = outcome.error ?? this.excessOf(json ?? '');
    if (error) counts.failed++;
    else counts.result_chars += json?.length ?? 0;
    if (error || json === undefined) tx.removeField(keys.stepResults(run.id), step.id);
    else tx.setField(keys.stepResults(run.id), step.id, json);
    run.setbacks.recoveries = 0;
    this.put({
      ...step,
      state: error ? 'failed' : 'completed',
      order: ++counts.results,
      error: error && this.inTermsOfRun(error),
      is_unwell: is_unwell || undefined,
      spent: run.usage.output_tokens,
      finished_at: tx.now,
    });
  }

  /** Ends a step that gives no result. */
  cancel(step: Step): void {
    this.put({ ...step, state: 'cancelled', finished_at: this.tx.now });
  }

  notice(texts: string[]): void {
    for (const text of texts) addNotice(this.run, text);
  }

  /** Brings the run's usage up to date, which the steps that are finished afterwards then carry. */
  async countUsage(): Promise<void> {
    this.run.usage = await runUsage(this.tx.store, this.run);
  }

  writeLog(): void {
    const fresh = this.entries.slice(this.logged);
    this.logged = this.entries.length;
    if (fresh.length === 0) return;
    appendLog(this.tx, this.run, fresh);
    Object.assign(this.run.output, { events: this.run.output.events + fresh.length, last_at: this.tx.now });
  }

  private excessOf({ length }: string): StepProblem | undefined {
    const [what, most] =
      length > MAX_RESULT_CHARS ? ["The step's result", MAX_RESULT_CHARS] : ["The run's results", MAX_RUN_RESULT_CHARS];
    if (length <= MAX_RESULT_CHARS && this.run.counts.result_chars + length <= MAX_RUN_RESULT_CHARS) return undefined;
    const message = `${what} would pass the limit of ${most.toLocaleString('en')} characters.`;
    return { code: 'input_too_large', message, hint: 'Have the step write a file, and give its path.' };
  }

  /** A step meets the run's budget as its session's, which its reader knows nothing of. */
  private inTermsOfRun(error: StepProblem): StepProblem {
    const { id, usage, budget } = this.run;
    const used = error.code === 'budget_exceeded' && overrun(usage, budget);
    if (!used) return error;
    const hint = `${stepTo('workflows.rerun', { job_id: id })} keeps what is done, and goes on with a whole new budget.`;
    return { ...error, message: `The run has used ${used}.`, hint };
  }
}
