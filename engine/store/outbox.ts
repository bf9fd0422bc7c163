/**
 * The one path into BullMQ. A transaction writes what BullMQ must be told into its host's outbox, with the change itself.
 * The process that commits drains those entries at once, and the workers drain whatever a crash has left.
 */

import type { Delivery } from '../model/index.ts';
import { keys } from './keys.ts';
import type { Store } from './store.ts';

type OutboxTask =
  /** A job whose place in BullMQ must follow its record. */
  | { job: string; queue: string }
  /** A parent that should be looked at. */
  | { wake: string; id: string }
  /** A schedule whose job scheduler must follow its record. */
  | { schedule: string }
  | { delivery: Delivery };

export interface OutboxEntry {
  host: string;
  /** When it is due. 0 means at once. */
  at: number;
  task: OutboxTask;
  /** The entry as the sorted set has it. */
  member: string;
}

const ENTRIES_AT_ONCE = 200;

/** Carries out those of the entries that are due. One that fails or has to wait stays in the outbox. */
export async function drainEntries(store: Store, entries: OutboxEntry[]): Promise<void> {
  const due = entries.filter(({ at }) => at <= store.clock.now());
  if (due.length === 0) return;
  const queues = await store.queues();
  const carryOut = async ({ host, task, member }: OutboxEntry) => {
    if ('wake' in task) await queues.wake(host, task.wake, task.id);
    else if ('schedule' in task) await queues.syncScheduler(store, host, task.schedule);
    else if ('delivery' in task) await queues.addDelivery(host, task.delivery);
    else if (!(await queues.syncJob(store, task.queue, task.job))) return;
    await store.writer.zrem(keys.outbox(host), member);
  };
  const failures: unknown[] = [];
  for (let from = 0; from < due.length; from += ENTRIES_AT_ONCE) {
    const some = due.slice(from, from + ENTRIES_AT_ONCE);
    await Promise.all(some.map((entry) => carryOut(entry).catch((error) => failures.push(error))));
  }
  if (failures.length > 0) throw failures[0];
}

/** Drains a host's outbox. It is one read when nothing is due, however many jobs wait. */
export async function drainOutbox(store: Store, host: string): Promise<void> {
  const members = await store.ids(keys.outbox(host), 0, store.clock.now());
  await drainEntries(
    store,
    members.map((member) => ({ host, at: 0, task: JSON.parse(member), member })),
  );
}
