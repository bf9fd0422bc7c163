/** The changes of a schedule's slots, inside one transaction. */

import { formatDuration, type Problem, stepTo } from '../base/index.ts';
import type { NotifyEvent } from '../config/index.ts';
import { noteHappening, storeSession, type Transaction } from '../core/index.ts';
import {
  addUsage,
  type Budget,
  dayIn,
  latestSlots,
  NO_USAGE,
  overrun,
  remainder,
  type Schedule,
  type ScheduleSlot,
  slotsAfter,
  usageSince,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import { standingOfWork } from './standing.ts';
import type { Started } from './start.ts';

/** How many slots a schedule's history keeps. */
const KEPT_SLOTS = 1000;
/** Of a row of slots that did not run, so many of the latest are listed one by one. */
const LISTED_IN_A_ROW = 100;
const MOST_QUEUED = 10;
/** Of the plans that wait for a person, so many of the latest have their slots kept up to date. */
const FOLLOWED_PLANS = 50;
const FAILURES_BEFORE_PAUSE = 3;
/** A slot is never taken at the very moment, so this much lateness is none. */
const ON_TIME_MS = 60_000;

export class ScheduleChange {
  constructor(
    readonly tx: Transaction,
    readonly schedule: Schedule,
  ) {}

  /** Gives every slot up to now its record. Only the latest may run. */
  async takeDueSlots(): Promise<void> {
    const { schedule, tx } = this;
    const { timing, cursor, paused, catch_up_ms } = schedule;
    const due = await latestSlots(timing, cursor, tx.now, LISTED_IN_A_ROW + 1);
    const latest = due.at(-1);
    if (latest === undefined) return;
    schedule.cursor = latest;
    const [outcome, reason] = paused
      ? (['skipped', 'The schedule was paused.'] as const)
      : (['missed', 'Squad was not running, or the machine slept.'] as const);
    const [first = latest] = await slotsAfter(timing, cursor, 1);
    for (const [index, due_at] of due.slice(0, -1).entries())
      this.addSlot(
        index === 0 && first < due_at ? { due_at: first, until: due_at, outcome, reason } : { due_at, outcome, reason },
      );

    if (paused) return void this.addSlot({ due_at: latest, outcome, reason });
    if (tx.now - latest <= Math.max(catch_up_ms, ON_TIME_MS)) return void this.admit({ due_at: latest });
    const late = `${reason} At ${formatDuration(tx.now - latest)} late, it was past its catch-up.`;
    this.addSlot({ due_at: latest, outcome, reason: late });
    this.tell('failed', 'has missed its time', late, `${this.step('run')} runs it now.`);
  }

  /** Lines a slot up to start, unless the overlap rule skips it. */
  admit(slot: Pick<ScheduleSlot, 'due_at' | 'is_manual'>): ScheduleSlot {
    const { overlap, waiting } = this.schedule;
    const [before] = [...this.overlapping, ...waiting];
    const skipped = (reason: string) => this.addSlot({ ...slot, outcome: 'skipped', reason });
    if (before && overlap === 'skip')
      return skipped(
        `The run before it had not ended${before.started_at ? `: ${before.plan?.name ?? before.job_ids?.[0]}` : ''}.`,
      );
    if (waiting.length >= MOST_QUEUED) return skipped(`${MOST_QUEUED} slots were waiting already.`);
    const added = this.addSlot({ ...slot, outcome: 'queued' });
    waiting.push(added);
    return added;
  }

  /** Records what the work of each slot has spent, and how it has ended. */
  async takeInEndings(): Promise<void> {
    const { schedule, tx } = this;
    for (const slot of schedule.going) {
      const { result, usage, isOver } = await standingOfWork(tx.store, slot);
      const spent = usageSince(usage, slot.counted ?? NO_USAGE);
      // A day that a run has only reached into is not charged for it, or a long one would cancel the next.
      if (this.isOfToday(slot)) schedule.spent = { ...this.today, usage: addUsage(this.today.usage, spent) };
      slot.counted = usage;
      if (isOver) schedule.going = schedule.going.filter((other) => other !== slot);
      if (result === slot.result) continue;
      this.record(Object.assign(slot, { result }));
      if (result === 'completed' || result === 'waiting') schedule.failures = 0;
      if (result === 'failed') this.countFailure();
    }
    const forgotten = schedule.going.filter(({ result }) => result).slice(0, -FOLLOWED_PLANS);
    schedule.going = schedule.going.filter((slot) => !forgotten.includes(slot));
  }

  /** The slots whose work a new one would overlap. A plan that rests counts only where it could yet spend today's budget. */
  private get overlapping(): ScheduleSlot[] {
    const { going, budget } = this.schedule;
    return going.filter((slot) => !slot.result || (budget && this.isOfToday(slot)));
  }

  /** Marks the first waiting slot as starting, if it may start now, and gives it with what it may spend. */
  claimNext(): { slot: ScheduleSlot; budget?: Budget } | undefined {
    const { schedule } = this;
    const { budget, overlap } = schedule;
    const spent = this.today.usage;
    for (const slot of schedule.waiting) {
      if (!slot.is_starting && overlap !== 'allow' && this.overlapping.length > 0) return undefined;
      const used = !slot.is_starting && budget && overrun(spent, budget);
      if (!used) {
        slot.is_starting = true;
        if (schedule.work.kind === 'run') slot.session_id ??= this.newSession();
        return { slot, budget: budget && remainder(budget, spent) };
      }
      const reason = `The schedule has used ${used} for the day.`;
      this.settle(slot, { outcome: 'skipped', reason });
      if (!this.today.is_told)
        this.tell('paused', 'has used its budget', reason, `It goes on tomorrow. See ${this.step('show')}.`);
      schedule.spent = { ...this.today, is_told: true };
    }
    return undefined;
  }

  /** Ties the work to the schedule, so that its end wakes it. */
  async started(slot: ScheduleSlot, work: Started): Promise<void> {
    const { tx, schedule } = this;
    const { id, name, host } = schedule;
    const jobs = await Promise.all((work.job_ids ?? []).map((job) => tx.read(keys.job(job))));
    for (const record of [...jobs, work.plan && (await tx.read(keys.plan(work.plan.id)))])
      if (record) record.started_by = { kind: 'schedule', id, name, host };
    schedule.going.push(this.settle(slot, { outcome: 'started', started_at: tx.now, ...work }));
  }

  couldNotStart(slot: ScheduleSlot, { message, hint }: Problem): void {
    this.settle(slot, { outcome: 'failed', reason: `${message} ${hint}` });
    // Whoever asked for it is given the refusal.
    if (slot.is_manual) return;
    this.tell('failed', 'could not start', `${message} ${hint}`, `See ${this.step('show')}.`);
    this.countFailure();
  }

  /** What has begun goes on. */
  pause(paused: NonNullable<Schedule['paused']>): void {
    const { schedule } = this;
    schedule.paused = paused;
    this.dropWaiting('The schedule was paused.');
    this.tx.syncScheduler(schedule);
  }

  dropWaiting(reason: string): void {
    for (const slot of this.schedule.waiting) if (!slot.is_starting) this.settle(slot, { outcome: 'skipped', reason });
  }

  /** `next` says what to do. */
  tell(type: NotifyEvent, what: string, text: string, next: string, quote?: string): void {
    const { id, name, host, repository } = this.schedule;
    const title = `The schedule ${name} ${what}`;
    this.schedule.news = { at: this.tx.now, text: `${title}. ${text}` };
    noteHappening(this.tx, host, { about: 'schedule', id, name, type, title, says: [text, next], quote, repository });
  }

  /** It names the schedule by its id, which works in any directory, and after the schedule's own has gone. */
  step(action: 'show' | 'run' | 'resume' | 'rm'): string {
    const schedule = this.schedule.id;
    return action === 'show'
      ? stepTo('schedules.show', { schedule })
      : stepTo('schedules.control', { schedule, action });
  }

  private countFailure(): void {
    const { schedule } = this;
    if (++schedule.failures < FAILURES_BEFORE_PAUSE || schedule.paused) return;
    const reason = `It failed ${schedule.failures} times in a row.`;
    this.pause({ reason });
    this.tell(
      'failed',
      'is paused',
      reason,
      `${this.step('show')} tells why, and ${this.step('resume')} lets it go on.`,
    );
  }

  /** Each run has a session of its own, since that is what the config's budgets count by. */
  private newSession(): string {
    const { cwd, name } = this.schedule;
    return storeSession(this.tx, { cwd, env: {} }, { cwd, task: `Schedule ${name}`, owner_cli: 'schedule' }).id;
  }

  private get today(): NonNullable<Schedule['spent']> {
    const day = this.dayOf(this.tx.now);
    return this.schedule.spent?.day === day ? this.schedule.spent : { day, usage: NO_USAGE };
  }

  private isOfToday({ started_at = 0 }: ScheduleSlot): boolean {
    return this.dayOf(started_at) === this.today.day;
  }

  private dayOf(time: number): string {
    return dayIn(this.schedule.timing.tz, time);
  }

  private settle(slot: ScheduleSlot, outcome: Partial<ScheduleSlot>): ScheduleSlot {
    this.schedule.waiting = this.schedule.waiting.filter(({ number }) => number !== slot.number);
    return this.record({ ...slot, is_starting: undefined, ...outcome });
  }

  private addSlot(slot: Omit<ScheduleSlot, 'number'>): ScheduleSlot {
    const number = ++this.schedule.slots;
    this.tx.removeField(keys.scheduleSlots(this.schedule.id), String(number - KEPT_SLOTS));
    return this.record({ ...slot, number });
  }

  private record(slot: ScheduleSlot): ScheduleSlot {
    const { id, slots } = this.schedule;
    if (slot.number > slots - KEPT_SLOTS)
      this.tx.setField(keys.scheduleSlots(id), String(slot.number), JSON.stringify(slot));
    return slot;
  }
}
