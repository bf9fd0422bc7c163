/** The changes of a schedule's slots, inside one transaction. */

import type { Usage } from '../../adapters/common/adapter.ts';
import { formatDuration, type Problem, stepTo } from '../base/index.ts';
import type { NotifyEvent } from '../config/index.ts';
import { noteHappening, sessionUsage, storeSession, type Transaction } from '../core/index.ts';
import {
  addUsage,
  type Budget,
  isFinal,
  latestSlots,
  NO_USAGE,
  overrun,
  remainder,
  type Schedule,
  type ScheduleSlot,
  slotsAfter,
  wallClock,
} from '../model/index.ts';
import { isLive } from '../plans/index.ts';
import { keys, type Store } from '../store/index.ts';
import type { Started } from './start.ts';

/** How many slots a schedule's history keeps. */
const KEPT_SLOTS = 1000;
/** Of a row of slots that did not run, so many of the latest are listed one by one. */
const LISTED_IN_A_ROW = 100;
const MOST_QUEUED = 10;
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
    const late = `${reason} It was ${formatDuration(tx.now - latest)} late, and may be ${formatDuration(catch_up_ms)}.`;
    this.addSlot({ due_at: latest, outcome, reason: late });
    this.tell('failed', 'has missed its time', `${late} ${this.step('run')} runs it now.`);
  }

  /** Lines a slot up to start, unless the overlap rule skips it. */
  admit(slot: Pick<ScheduleSlot, 'due_at' | 'is_manual'>): ScheduleSlot {
    const { overlap, going, waiting } = this.schedule;
    const [before] = [...going, ...waiting];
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

  /** Records how the work of each slot has ended. Gives what the work that goes on has spent today. */
  async takeInEndings(): Promise<Usage> {
    const { schedule, tx } = this;
    let spending = NO_USAGE;
    for (const slot of schedule.going) {
      const { result, usage } = await standingOfWork(tx.store, slot);
      const isOfToday = this.dayOf(slot.started_at ?? 0) === this.today.day;
      if (!result) {
        if (isOfToday) spending = addUsage(spending, usage);
        continue;
      }
      schedule.going = schedule.going.filter((other) => other !== slot);
      if (isOfToday) schedule.spent = { ...this.today, usage: addUsage(this.today.usage, usage) };
      this.record({ ...slot, result });
      if (result === 'completed') schedule.failures = 0;
      if (result === 'failed') this.countFailure();
    }
    return spending;
  }

  /** Marks the first waiting slot as starting, if it may start now, and gives it with what it may spend. */
  claimNext(spending: Usage): { slot: ScheduleSlot; budget?: Budget } | undefined {
    const { schedule } = this;
    const { budget, overlap } = schedule;
    const spent = addUsage(this.today.usage, spending);
    for (const slot of schedule.waiting) {
      if (!slot.is_starting && overlap !== 'allow' && schedule.going.length > 0) return undefined;
      const used = !slot.is_starting && budget && overrun(spent, budget);
      if (!used) {
        slot.is_starting = true;
        if (schedule.work.kind === 'run') slot.session_id ??= this.newSession();
        return { slot, budget: budget && remainder(budget, spent) };
      }
      const reason = `The schedule has used ${used} for the day.`;
      this.settle(slot, { outcome: 'skipped', reason });
      if (!this.today.is_told) this.tell('paused', 'has used its budget', `${reason} It goes on tomorrow.`);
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
    this.tell(
      'failed',
      'could not start',
      `${message} ${hint} In ${this.schedule.repository}, see ${this.step('show')}.`,
    );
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

  tell(type: NotifyEvent, what: string, text: string, quote?: string): void {
    const { id, name, host, repository } = this.schedule;
    noteHappening(this.tx, host, {
      about: 'schedule',
      id,
      name,
      type,
      title: `The schedule ${name} ${what}`,
      text,
      quote,
      repository,
    });
  }

  step(action: 'show' | 'run' | 'resume' | 'rm'): string {
    const schedule = this.schedule.name;
    return action === 'show'
      ? stepTo('schedules.show', { schedule })
      : stepTo('schedules.control', { schedule, action });
  }

  private countFailure(): void {
    const { schedule } = this;
    if (++schedule.failures < FAILURES_BEFORE_PAUSE || schedule.paused) return;
    const reason = `It failed ${schedule.failures} times in a row.`;
    this.pause({ reason });
    const next = `In ${schedule.repository}, ${this.step('show')} tells why, and ${this.step('resume')} lets it go on.`;
    this.tell('failed', 'is paused', `${reason} ${next}`);
  }

  /** Each run has a session of its own, where its alias is free. */
  private newSession(): string {
    const { cwd, name } = this.schedule;
    return storeSession(this.tx, { cwd, env: {} }, { cwd, task: `Schedule ${name}`, owner_cli: 'schedule' }).id;
  }

  private get today(): NonNullable<Schedule['spent']> {
    const day = this.dayOf(this.tx.now);
    return this.schedule.spent?.day === day ? this.schedule.spent : { day, usage: NO_USAGE };
  }

  private dayOf(time: number): string {
    return wallClock(this.schedule.timing.tz, time).slice(0, 10);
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

/** What a slot's work has spent, and how it ended if it has. A plan has ended once nothing more of it can run. */
async function standingOfWork(
  store: Store,
  slot: ScheduleSlot,
): Promise<Pick<ScheduleSlot, 'result'> & { usage: Usage }> {
  if (slot.plan) {
    const plan = await store.read(keys.plan(slot.plan.id));
    if (!plan) return { result: 'cancelled', usage: NO_USAGE };
    const usage = await sessionUsage(store, plan.session_id);
    const all = (status: string) => plan.nodes.every((node) => node.status === status);
    const isBlocked = plan.nodes.some(({ status }) => status === 'blocked');
    return {
      usage,
      result: isLive(plan) ? undefined : isBlocked ? 'failed' : all('cancelled') ? 'cancelled' : 'completed',
    };
  }
  const jobs = await store.readAll((slot.job_ids ?? []).map(keys.job));
  const usage = jobs.reduce((sum, job) => addUsage(sum, job.usage), NO_USAGE);
  if (jobs.some(({ state }) => !isFinal(state))) return { usage };
  if (jobs.some(({ state }) => state === 'completed')) return { usage, result: 'completed' };
  return { usage, result: jobs.some(({ error }) => error) ? 'failed' : 'cancelled' };
}
