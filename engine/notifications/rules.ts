/** When the user is told, as plain functions. */

import type { NotifyEvent, Receiver } from '../config/index.ts';
import type { NotedHappening, Watch } from '../model/index.ts';

/** A happening waits this long for others, and for its watcher to be heard from. */
export const QUIET_MS = 3000;
/** In a burst that does not end, none waits longer. */
const LONGEST_GATHERING_MS = 15_000;
/** What needs a person is told after all if its watcher has done nothing for this long. */
const WATCHER_PATIENCE_MS = 600_000;
/** How long a main agent may take to ask again, after its wait has run out. */
const RETURN_MS = 30_000;

const NEEDS_A_PERSON: NotifyEvent[] = ['question', 'blocked', 'review'];

/** Whether a burst that began at `first` may wait for more. */
export function mayGather(first: number, now: number): boolean {
  return now - first < LONGEST_GATHERING_MS;
}

/** Who has been looking at what a happening is about. */
export interface Attention {
  /** Its result or its question has reached a caller. */
  isSeen: boolean;
  /** The latest looks at it, and at what it is part of. */
  watches: Watch[];
}

export function wasWatched({ about, at }: NotedHappening, { isSeen, watches }: Attention): boolean {
  // Only a result that has arrived counts for a job's end: a look may have been the last that its caller took.
  return isSeen || (about !== 'end' && watches.some((watch) => watch.at >= at));
}

/** Until when a main agent that is between two waits may still come for it. */
export function awaitedUntil({ watches }: Attention): number {
  return Math.max(0, ...watches.map(({ at, will_return }) => (will_return ? at + RETURN_MS : 0)));
}

/** When to tell a receiver of something that was watched, if ever. */
export function afterWatcher(type: NotifyEvent, at: number, { remind }: Pick<Receiver, 'remind'>): number | undefined {
  if (!NEEDS_A_PERSON.includes(type)) return undefined;
  return at + Math.min(WATCHER_PATIENCE_MS, (type === 'question' && remind) || WATCHER_PATIENCE_MS);
}
