/** Notes what the user may want to be told, and who was watching. What comes of that is not decided here. */

import {
  type Happening,
  hasSubagent,
  type Job,
  type NotedHappening,
  type WaitOptions,
  type Watch,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';

/** A shorter wait is over before anyone could do much about it. */
const LONG_PAUSE_MS = 600_000;
/** It outlasts the time for which a happening can be put off. */
const WATCH_KEPT_MS = 3_600_000;

export function noteHappening(tx: Transaction, host: string, happening: Happening): void {
  const noted: NotedHappening = { ...happening, at: tx.now };
  tx.index(keys.happenings(host), JSON.stringify(noted), tx.now);
}

/** Has the ends of a batch's jobs told together, once the last has ended. Its caller gets their results no sooner. */
export async function joinBatch(tx: Transaction, batchId: string, jobId: string): Promise<void> {
  const { open = [], ended = [] } = (await tx.read(keys.untoldBatch(batchId))) ?? {};
  tx.write(keys.untoldBatch(batchId), { open: [...open, jobId], ended });
}

/** A job that is part of something leaves the telling to that, and whoever cancels a job knows of it. */
export async function noteEnd(tx: Transaction, job: Job): Promise<void> {
  const hasResult = !hasSubagent(job) || tx.engine.kindOf(job).news?.(job, false) !== undefined;
  let ended = !job.parent && job.state !== 'cancelled' && (hasResult || job.error) ? [job.id] : [];
  const key = 'batch' in job && job.batch && keys.untoldBatch(job.batch.id);
  const batch = key && (await tx.read(key));
  if (batch) {
    const open = batch.open.filter((id) => id !== job.id);
    ended = [...batch.ended, ...ended];
    tx.write(key, open.length > 0 ? { open, ended } : undefined);
    if (open.length > 0) return;
  }
  for (const id of ended) noteHappening(tx, job.host, { about: 'end', id });
}

/** An outage is met again and again, so its pause counts from the first time. */
export function notePause(tx: Transaction, job: Job, until: number): void {
  if (hasSubagent(job) && until - (job.setbacks.outage_since ?? tx.now) >= LONG_PAUSE_MS)
    noteHappening(tx, job.host, { about: 'pause', id: job.id });
}

/** Records that a waiting caller has looked at these jobs or plans. It never fails: the user is then told as well. */
export async function noteWatch(
  engine: Engine,
  { watcher, timeoutMs, signal }: WaitOptions,
  ids: string[],
  hasRunOut = false,
): Promise<void> {
  // A call that does not wait may come from a screen that nobody reads.
  if (!watcher || (timeoutMs ?? 1) <= 0 || signal?.aborted || (hasRunOut && !watcher.isAgent)) return;
  const watch: Watch = { at: engine.now(), will_return: hasRunOut };
  await Promise.allSettled(ids.map((id) => engine.store.cache(keys.watch(id), watch, WATCH_KEPT_MS)));
}
