/** A slot is a place in a set in Redis, which a job holds while it runs. A set's size is a limit on concurrency. */
import type { Config } from '../config/schema.ts';
import type { Job } from '../model/job.ts';
import { keys } from '../store/keys.ts';

export interface SlotSet {
  key: string;
  limit: number;
  /** Why a job waits when it is full. */
  reason: string;
}

/** The sets in each of which a job needs a place. */
export function slotsOf({ kind, host, depth, cli, chore, batch }: Job, { limits, subagents }: Config): SlotSet[] {
  // A plan merges one task at a time, and its dependents must not wait for some long turn to free a slot.
  if (kind === 'close' || kind === 'integrate') return [];
  const limited = (key: string, setting: string, limit: number): SlotSet => ({
    key,
    limit,
    reason: `it waits for a free slot: ${setting} is ${limit}`,
  });
  const ofCli = subagents[cli]?.concurrency ?? limits.concurrency;
  const sets = [limited(keys.slots(host, depth), 'limits.concurrency', limits.concurrency)];
  if (!chore) sets.push(limited(keys.slots(host, depth, cli), `subagents.${cli}.concurrency`, ofCli));
  if (batch) sets.push(limited(keys.batchSlots(batch.id), "its batch's concurrency", batch.limit));
  if (batch?.place) {
    const reason = 'it waits its turn, since another task of its call writes in the same directory';
    sets.push({ key: keys.batchSlots(`${batch.id}:${batch.place}`), limit: 1, reason });
  }
  return sets;
}

/** Jobs with the same lane need the same slots, so only the first of them need try for one. */
export function laneOf({ depth, cli, batch, chore }: Job): string {
  return `${depth} ${chore?.type ?? cli} ${batch?.id} ${batch?.place}`;
}
