import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../adapters/process/within.ts';
import { isOwnedBy, owedAnswers, recordEntries } from '../../engine/core/index.ts';
import { type Attempt, type Job, type JournalEntry, keeperOf } from '../../engine/model/index.ts';
import { keys } from '../../engine/store/index.ts';
import { owedSteers } from '../../engine/turns/index.ts';
import { Journals } from '../keeper/journal.ts';
import { FROZEN_MS, killIfFrozen, killKeeper } from '../keeper/keepers.ts';
import { KeeperLink, lastCrash } from '../keeper/link.ts';
import { currentBuild, type KeeperGreeting, PROTOCOL } from '../keeper/protocol.ts';
import type { WorkerContext } from './context.ts';
import type { JobWatch } from './job-watch.ts';

/** Output is recorded in batches, so a short turn costs one write and a long one ten a second. */
const BATCH_MS = 100;
const URGENT: JournalEntry['type'][] = ['ended', 'ask', 'steered'];
const FROZEN_PROBE_MS = 1000;
const KEEPER_STARTS = 5;
const KEPT_JOURNAL_BYTES = 256 * 1024;

/**
 * Carries one attempt between its keeper and the records: orders and answers one way, the journal the other. The work
 * itself runs in the keeper, and outlives any number of relays.
 */
export class KeeperRelay {
  private readonly keeper: string;
  private readonly journals: Journals;
  private link?: KeeperLink;
  private fruitlessLinks = 0;
  private unrecorded: JournalEntry[] = [];
  private cursor: number;
  private recordedAt = performance.now();
  private heardAt = performance.now();

  constructor(
    private readonly context: WorkerContext,
    private readonly watch: JobWatch,
    private job: Job,
    private readonly attempt: Attempt,
    private readonly onRecorded: (job: Job, entries: JournalEntry[]) => void,
  ) {
    this.keeper = keeperOf(job);
    this.journals = new Journals(context.engine.home, this.keeper);
    this.cursor = attempt.cursor;
  }

  /** Relays until the attempt ends or parks, another processor has it, or the worker stops. Gives the job by then. */
  async follow(): Promise<Job> {
    try {
      if (this.journals.endsBefore(this.attempt.run, this.cursor)) await this.recordLoss();
      while (this.isMine() && !this.context.stopping.aborted) await this.step();
      if (!this.job.attempt && this.cursor > KEPT_JOURNAL_BYTES) this.journals.empty(this.attempt.run);
      return this.job;
    } finally {
      this.link?.close();
    }
  }

  private isMine(): boolean {
    return isOwnedBy(this.job, this.attempt.owner);
  }

  private async step(): Promise<void> {
    // The journal is read first, since a keeper may have finished the run and left since anyone looked.
    const { entries, cursor, more } = this.journals.read(this.attempt.run, this.cursor);
    this.cursor = cursor;
    this.unrecorded = this.unrecorded.concat(entries);
    if (entries.length > 0) {
      this.fruitlessLinks = 0;
      this.heardAt = performance.now();
    }
    const untilDue = this.unrecorded.length > 0 ? this.recordedAt + BATCH_MS - performance.now() : undefined;

    if (more || (untilDue !== undefined && untilDue <= 0) || entries.some(({ type }) => URGENT.includes(type)))
      return this.record();
    if (this.watch.takeChange()) {
      this.job = await this.context.engine.store.require(keys.job(this.job.id));
      return this.isMine() ? this.sendOwed() : undefined;
    }
    if (!this.link?.isOpen) return this.connect();
    await this.watch.wakeup.next(untilDue ?? Math.max(this.waitLeftMs(), FROZEN_PROBE_MS));
    if (this.waitLeftMs() <= 0) await killIfFrozen(this.context.engine.home, this.keeper);
  }

  /** How much longer a frozen keeper would be waited for. It cannot obey a cancel, nor end its own stalled turn. */
  private waitLeftMs(): number {
    const { cancel_requested, settings } = this.job;
    return cancel_requested ? 0 : this.heardAt + (settings.stall_ms ?? settings.timeout_ms) - performance.now();
  }

  /** Records the run as lost. No keeper has it now, and its journal cannot say so where this attempt would read. */
  private recordLoss(): Promise<void> {
    this.unrecorded.push({ type: 'ended', outcome: { end: 'lost' }, worked: 0 });
    return this.record();
  }

  private async record(): Promise<void> {
    const entries = this.unrecorded.splice(0);
    this.job = await recordEntries(this.context.engine, this.job, this.attempt.owner, entries, this.cursor);
    this.recordedAt = performance.now();
    this.onRecorded(this.job, entries);
    // A question that had been answered before is not asked again.
    if (this.isMine() && entries.some(({ type }) => type === 'ask')) await this.sendOwed();
  }

  private async connect(): Promise<void> {
    const { engine, config } = this.context;
    const { run } = this.attempt;
    if (this.fruitlessLinks >= KEEPER_STARTS)
      throw new Error(`its keeper does not stay up: ${lastCrash(engine.home, this.keeper)}`);
    if (this.fruitlessLinks++ > 1) await sleep(100 * this.fruitlessLinks);
    const [link, order] = await Promise.all([
      KeeperLink.open(engine.home, this.keeper),
      engine.kindOf(this.job).order?.(engine, this.job, this.attempt),
    ]);
    if (!order) throw new Error(`a ${this.job.kind} has no order for a keeper`);
    const greeting = link && (await this.greetingOf(link));
    if (!link || !greeting) return;
    // An older keeper may finish the turn that it has, if it can still be understood. It starts no other.
    if (greeting.protocol !== PROTOCOL || (greeting.build !== currentBuild() && !this.journals.has(run)))
      return void (await link.dismiss());
    this.link = link;
    link.onChange(this.watch.wakeup.ring);
    if (!this.job.cancel_requested) link.send({ type: 'run', order, idleMs: config().limits.idle });
    await this.sendOwed();
  }

  /** Waits for the keeper's greeting. A frozen keeper is killed unless it has this run and the run is still wanted. */
  private async greetingOf(link: KeeperLink): Promise<KeeperGreeting | undefined> {
    const { engine, stopping } = this.context;
    while (this.isMine() && !stopping.aborted) {
      const greeting = await within(FROZEN_MS, link.greeting);
      if (greeting || !link.isOpen) return greeting;
      this.job = await engine.store.require(keys.job(this.job.id));
      if (this.isMine() && (this.waitLeftMs() <= 0 || !this.journals.has(this.attempt.run)))
        await killKeeper(engine.home, this.keeper);
    }
    link.close();
    return undefined;
  }

  /** Sends the keeper the cancel, or the answers and steers, that it is owed. It ignores any that it has had before. */
  private async sendOwed(): Promise<void> {
    const { link, job, attempt } = this;
    const { run } = attempt;
    if (job.cancel_requested) return link?.send({ type: 'cancel', run });
    for (const answer of await owedAnswers(this.context.engine, job, attempt))
      link?.send({ type: 'answer', run, ...answer });
    for (const steer of job.kind === 'turn' ? await owedSteers(this.context.engine, job) : [])
      link?.send({ type: 'steer', run, ...steer });
  }
}
