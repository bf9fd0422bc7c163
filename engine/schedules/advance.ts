/** Moves a schedule on. It goes by the records, so any number of workers may do it at any time. */

import { isForbidden, type Problem, problemOf } from '../base/index.ts';
import type { Engine, Lookout } from '../core/index.ts';
import { type Budget, isOver, type Schedule, type ScheduleSlot, scopes } from '../model/index.ts';
import { explainStoreError, keys, type Store } from '../store/index.ts';
import { ScheduleChange } from './change.ts';
import { findStarted, type Started, startWork } from './start.ts';

export const SCHEDULE: Lookout = {
  look: advanceSchedule,
  async restore(tx, host) {
    for (const schedule of await schedulesOf(tx.store, host)) {
      tx.syncScheduler(schedule);
      if (schedule.waiting.length + schedule.going.length > 0) tx.wake(host, 'schedule', schedule.id);
    }
  },
};

export async function schedulesOf(store: Store, host: string): Promise<Schedule[]> {
  const all = await store.readAll((await store.ids(keys.schedules(scopes.all))).map(keys.schedule));
  return all.filter((schedule) => schedule.host === host);
}

/** How many of a host's schedules have a slot to come. */
export async function countActiveSchedules(store: Store, host: string): Promise<number> {
  return (await schedulesOf(store, host)).filter((schedule) => !schedule.paused && !isOver(schedule)).length;
}

/** Changes a schedule in one transaction. It gives undefined for one that is gone. */
export function changeSchedule<T>(engine: Engine, id: string, step: (change: ScheduleChange) => Promise<T> | T) {
  return engine.transact(async (tx) => {
    const schedule = await tx.read(keys.schedule(id));
    if (!schedule) return undefined;
    const before = JSON.stringify(schedule);
    const outcome = await step(new ScheduleChange(tx, schedule));
    if (JSON.stringify(await tx.read(keys.schedule(id))) !== before) tx.emit({ type: 'schedule', schedule_id: id });
    return outcome;
  });
}

/**
 * Records the slots that are due, and starts those that may start. A slot is claimed, then started under a key of its
 * own, then recorded as started. Whoever comes after a crash between these finds the claim, and by the key the work.
 */
export async function advanceSchedule(engine: Engine, id: string): Promise<void> {
  for (;;) {
    const claimed = await changeSchedule(engine, id, async (change) => {
      await change.takeInEndings();
      if (!change.schedule.paused) await change.takeDueSlots();
      const next = change.claimNext();
      return next && { ...next, schedule: change.schedule };
    });
    if (!claimed) return;
    const outcome = await start(engine, claimed);
    await changeSchedule(engine, id, async (change) => {
      const slot = change.schedule.waiting.find(({ number }) => number === claimed.slot.number);
      if (!slot || change.schedule.created_at !== claimed.schedule.created_at) return;
      if ('code' in outcome) change.couldNotStart(slot, outcome);
      else await change.started(slot, outcome);
    });
  }
}

async function start(
  engine: Engine,
  { schedule, slot, budget }: { schedule: Schedule; slot: ScheduleSlot; budget?: Budget },
): Promise<Started | Problem> {
  try {
    return (await findStarted(engine, schedule, slot)) ?? (await startWork(engine, schedule, slot, budget));
  } catch (error) {
    const problem = problemOf(explainStoreError(engine.store, error));
    // A store that is away or full says nothing about the work, so the slot keeps its claim and is tried again.
    if (problem.code === 'store_unavailable' && !isForbidden(error)) throw error;
    return (await findStarted(engine, schedule, slot)) ?? problem;
  }
}
