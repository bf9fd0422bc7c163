import type { Config } from '../config/index.ts';

/**
 * A slot is a place in a set in Redis, and the set's size is a limit on concurrency. A job holds its slots from its
 * admission until it ends, parks or is delayed. `of` says which limit applies.
 */
export type Slot = { key: string } & (
  | { of: 'host' }
  | { of: 'cli'; cli: string }
  | { of: 'batch'; limit: number }
  | { of: 'directory' }
);

/** How many jobs may hold this slot at once, by the config of the job's host. */
export function limitOf(slot: Slot, { limits, subagents }: Config): number {
  if (slot.of === 'host') return limits.concurrency;
  if (slot.of === 'cli') return subagents[slot.cli]?.concurrency ?? limits.concurrency;
  return slot.of === 'batch' ? slot.limit : 1;
}

/** Why a job waits when this slot is full. */
export function fullSlotReason(slot: Slot, config: Config): string {
  if (slot.of === 'directory') return 'it waits its turn, since another task of its call writes in the same directory';
  const setting =
    slot.of === 'cli'
      ? `subagents.${slot.cli}.concurrency`
      : slot.of === 'host'
        ? 'limits.concurrency'
        : "its batch's concurrency";
  return `it waits for a free slot: ${setting} is ${limitOf(slot, config)}`;
}
