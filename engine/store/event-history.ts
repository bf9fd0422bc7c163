/** Reads the stored events from a given place, for readers that must miss none. */

import type { StoreEvent } from '../model/index.ts';
import { KEPT_EVENTS } from './commit.ts';
import { keys } from './keys.ts';
import type { Store } from './store.ts';

/** One transaction's events. */
export interface StoredEvents {
  id: string;
  events: StoreEvent[];
}

/** The id that stands for the latest entry while the stream is empty. */
const BEGINNING = '0-0';

export async function latestEntryId({ redis }: Store): Promise<string> {
  const [latest] = await redis.xrevrange(keys.events, '+', '-', 'COUNT', 1);
  return latest?.[0] ?? BEGINNING;
}

/** Reads the entry `from` and those after it. `lost` means that this entry is gone, and so later ones may be too. */
export async function readEntries({ redis }: Store, from: string, count: number) {
  const stored = await redis.xrange(keys.events, from, '+', 'COUNT', count);
  const entries = stored.map(([id, fields]): StoredEvents => ({ id, events: JSON.parse(fields.at(-1) ?? '[]') }));
  const lost = from === BEGINNING ? (await redis.xlen(keys.events)) >= KEPT_EVENTS : entries[0]?.id !== from;
  return { entries, lost };
}
