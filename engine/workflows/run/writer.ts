/** The one writer of a run's steps. Each of its changes holds only while its processor still has the run. */

import { preview } from '../../../adapters/text/text.ts';
import { type Engine, isOwnedBy, type Transaction } from '../../core/index.ts';
import type { LogEntry, OwnResult, WorkflowJob } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import type { Replay } from '../replay/replay.ts';
import { type OwnStep, RunChange } from './change.ts';

/** Ends the playing of a script: the run is being cancelled, has gone to rest, or is no longer this processor's. */
export class Interruption extends Error {}

const LINE_CHARS = 4000;
/** How long lines of the log, and results that the journal has, wait for a commit. */
const UNSTORED_MS = 100;

export class RunWriter {
  /** The run is ending, so a request to cancel it no longer stops a change. */
  isEnding = false;
  /** How many lines the script has written since it was started, of those that every replay writes. */
  private linesHeard = 0;
  private lines: string[] = [];
  private latest?: RunChange;
  private own: OwnStep[] = [];
  private unstoredSince?: number;

  constructor(
    readonly engine: Engine,
    /** As of the latest change. */
    public run: WorkflowJob,
    private readonly owner: string,
    private readonly replay: Replay,
    private readonly onLogged: (run: WorkflowJob, entries: LogEntry[]) => void,
  ) {}

  /** How soon a change must be made, so that the lines and results which are only here are seen. */
  get storeWithinMs(): number {
    return (this.unstoredSince ?? Number.POSITIVE_INFINITY) + UNSTORED_MS - performance.now();
  }

  get hasOwnResults(): boolean {
    return this.own.length > 0;
  }

  /** Keeps a result that the script has taken by itself for the next change. `index` is that of its call, if that was heard. */
  addOwn(result: OwnResult, index?: number): void {
    const isNew = !this.replay.steps.has(result.id);
    const step = this.replay.addOwn(result, this.run.counts.results + this.own.length + 1, index);
    if (step) this.own.push({ step, json: result.json, isNew });
    this.unstoredSince ??= performance.now();
  }

  /**
   * Commits all that the run's journal has and Redis lacks, also for a run that is being cancelled. The script's process
   * must be gone, or not yet started.
   */
  async storeJournal(): Promise<void> {
    const { engine, run } = this;
    for (const result of engine.ports.workflows.journalled(engine.home, run.id)) this.addOwn(result);
    await this.committing(() => engine.transact((tx) => this.within(tx, () => {}, true)));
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
    this.own = [];
    this.unstoredSince = undefined;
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
    for (const result of this.own) change.add(result);
    change.entries.push(...this.lines.map((text) => ({ type: 'text' as const, text })));
    run.counts.lines = Math.max(run.counts.lines, this.linesHeard);
    Object.assign(run.setbacks, { errors: undefined, last_error: undefined });
    const value = await work(change);
    change.writeLog();
    this.latest = change;
    return value;
  }
}
