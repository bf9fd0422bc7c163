import { MAX_RESULT_CHARS, MAX_RUN_RESULT_CHARS, stepTo } from '../../base/index.ts';
import { appendLog, type Transaction } from '../../core/index.ts';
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

/** A step whose result has come through the run's journal. `isNew` says that it was never stored as begun. */
export interface OwnStep {
  step: Step;
  json?: string;
  isNew: boolean;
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
  put(step: Step, isNew = this.replay.steps.get(step.id)?.index === undefined): void {
    const { run } = this;
    if (isNew) {
      run.counts.steps++;
      const summary = `${step.label}${step.is_kept ? ' (kept)' : ''}`;
      this.entries.push({ type: 'tool_start', id: step.id, name: step.kind, summary });
    }
    if (step.state !== 'running') {
      const output = step.error?.message ?? (step.state === 'cancelled' ? 'cancelled' : '');
      this.entries.push({ type: 'tool_end', id: step.id, ok: step.state === 'completed', output });
    }
    if (isNew && step.is_kept && step.error) run.counts.failed++;
    this.amend(step);
  }

  /** Stores a step without a word in the log. */
  amend(step: Step): void {
    this.tx.setField(keys.steps(this.run.id), step.id, JSON.stringify(step));
    this.steps.push(step);
  }

  /** Stores a step's outcome as the run's next result. */
  finish(step: Step, outcome: StepOutcome): void {
    const { tx, run } = this;
    const { json, is_unwell } = outcome.error ? {} : outcome;
    const error = outcome.error ?? this.excessOf(json ?? '');
    const ended: Step = {
      ...step,
      state: error ? 'failed' : 'completed',
      order: run.counts.results + 1,
      error: error && this.inTermsOfRun(error),
      is_unwell: is_unwell || undefined,
      spent: run.usage.output_tokens,
      finished_at: tx.now,
    };
    if (error) run.counts.failed++;
    this.storeResult(ended, error ? undefined : json);
    this.put(ended);
  }

  /** Stores a step from the journal, which has its place among the results already. */
  add({ step, json, isNew }: OwnStep): void {
    this.storeResult(step, json);
    this.put(step, isNew);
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

  private storeResult({ id }: Step, json: string | undefined): void {
    const { tx, run } = this;
    run.counts.results++;
    run.counts.result_chars += json?.length ?? 0;
    run.setbacks.recoveries = 0;
    if (json === undefined) tx.removeField(keys.stepResults(run.id), id);
    else tx.setField(keys.stepResults(run.id), id, json);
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
