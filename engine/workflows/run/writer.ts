/** The one writer of a run's steps. Each of its changes holds only while its processor still has the run. */

import { preview } from '../../../adapters/text/text.ts';
import { MAX_RESULT_CHARS, MAX_RUN_RESULT_CHARS } from '../../base/index.ts';
import { type Engine, isOwnedBy, type Transaction } from '../../core/index.ts';
import type { LogEntry, Step, WorkflowJob } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import type { Replay } from '../replay/replay.ts';
import { RunChange } from './change.ts';
import { type QuickResult, removeJournal, StepJournal, unstoredResults } from './journal.ts';

/** Ends the playing of a script: the run is being cancelled, has gone to rest, or is no longer this processor's. */
export class Interruption extends Error {}

const LINE_CHARS = 4000;
/** The most results that wait in the journal, and for how long what is only here may wait for a commit. */
const QUICK_RESULTS = 80;
const UNSTORED_MS = 100;

export class RunWriter {
  /** The run is ending, so a request to cancel it no longer stops a change. */
  isEnding = false;
  /** How many lines the script has written since it was started, of those that every replay writes. */
  private linesHeard = 0;
  private lines: string[] = [];
  private latest?: RunChange;
  private quick: QuickResult[] = [];
  private unstoredSince?: number;
  private readonly journal: StepJournal;

  constructor(
    readonly engine: Engine,
    /** As of the latest change. */
    public run: WorkflowJob,
    private readonly owner: string,
    private readonly replay: Replay,
    private readonly onLogged: (run: WorkflowJob, entries: LogEntry[]) => void,
  ) {
    this.journal = new StepJournal(engine.home, run.id, owner);
  }

  /** How soon a change must be made, so that the lines and results which are only here are seen. */
  get storeWithinMs(): number {
    return (this.unstoredSince ?? Number.POSITIVE_INFINITY) + UNSTORED_MS - performance.now();
  }

  /** Stores what the run's last processor has left in its journal. That one's script must be gone. */
  async takeOver(): Promise<void> {
    const { id, journal } = this.run;
    this.quick = unstoredResults(this.engine.home, this.run);
    await this.store();
    if (journal) removeJournal(this.engine.home, id, journal);
  }

  /** Commits the lines and results that are only here. It does so for a run that is being cancelled too. */
  store(): Promise<void> {
    return this.committing(() => this.engine.transact((tx) => this.within(tx, () => {}, true)));
  }

  /** Finishes a `step` that has never been stored, through the journal. Gives false if it must be committed instead. */
  async finishQuickly(begun: Step, json: string | undefined): Promise<boolean> {
    const { counts, usage } = this.run;
    if (this.quick.length >= QUICK_RESULTS || counts.result_chars > MAX_RUN_RESULT_CHARS - MAX_RESULT_CHARS)
      return false;
    const order = counts.results + this.quick.length + 1;
    const step: Step = {
      ...begun,
      state: 'completed',
      order,
      spent: usage.output_tokens,
      finished_at: this.engine.now(),
    };
    if (!(await this.journal.add({ step, json }))) return false;
    this.quick.push({ step, json });
    this.unstoredSince ??= performance.now();
    this.replay.put(step);
    return true;
  }

  async resultOf(id: string): Promise<string | undefined> {
    const quick = this.quick.findLast(({ step }) => step.id === id);
    return quick ? quick.json : this.engine.store.field(keys.stepResults(this.run.id), id);
  }

  close(): void {
    this.journal.close();
  }

  /** Keeps a line of the script's log for the next change, unless an earlier play has stored it. */
  log(text: string, isReplayed: boolean): void {
    if (isReplayed && ++this.linesHeard <= this.run.counts.lines) return;
    this.lines.push(`${preview(text, LINE_CHARS)}\n`);
    this.unstoredSince ??= performance.now();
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
    this.quick = [];
    this.unstoredSince = undefined;
    this.journal.rewind();
    for (const step of steps) this.replay.put(step);
    if (entries.length > 0) this.onLogged(run, entries);
    return value;
  }

  async within<T>(
    tx: Transaction,
    work: (change: RunChange) => Promise<T> | T,
    despiteCancel = this.isEnding,
  ): Promise<T> {
    const run = await tx.require(keys.run(this.run.id));
    if (!isOwnedBy(run, this.owner) || (run.cancel_requested && !despiteCancel)) throw new Interruption();
    const change = new RunChange(tx, run, this.replay);
    run.journal = this.journal.name;
    for (const result of this.quick) change.add(result);
    change.entries.push(...this.lines.map((text) => ({ type: 'text' as const, text })));
    run.counts.lines = Math.max(run.counts.lines, this.linesHeard);
    Object.assign(run.setbacks, { errors: undefined, last_error: undefined });
    const value = await work(change);
    change.writeLog();
    this.latest = change;
    return value;
  }
}
