/** A slot is a place in a set in Redis, which a job holds while it runs. A set's size is a limit on concurrency. */
import type { Config } from '../config/schema.ts';
import { keys } from '../store/keys.ts';
import type { Job } from './job.ts';

export interface SlotSet {
  key: string;
  limit: number;
  /** What the user would raise to get more. */
  setting: string;
}

/** The sets in each of which a job needs a place. */
export function slotsOf({ kind, host, depth, cli, chore, batch }: Job, { limits, subagents }: Config): SlotSet[] {
  // A plan merges one task at a time, and its dependents must not wait for some long turn to free a slot.
  if (kind === 'close' || kind === 'integrate') return [];
  const overall = { key: keys.slots(host, depth), limit: limits.concurrency, setting: 'limits.concurrency' };
  const perCli = {
    key: keys.slots(host, depth, cli),
    limit: subagents[cli]?.concurrency ?? limits.concurrency,
    setting: `subagents.${cli}.concurrency`,
  };
  const inBatch = batch && { key: keys.batchSlots(batch.id), limit: batch.limit, setting: "its batch's concurrency" };
  return [overall, ...(chore ? [] : [perCli]), ...(inBatch ? [inBatch] : [])];
}

/** Jobs with the same lane need the same slots, so only the first of them need try for one. */
export function laneOf({ depth, cli, batch, chore }: Job): string {
  return `${depth} ${chore?.type ?? cli} ${batch?.id}`;
}
