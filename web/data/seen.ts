/** A result that a person has had on screen is no longer news, so nobody is notified of it. */

import { useEffect } from 'react';
import { refresh } from './queries.ts';
import { Signal } from './signal.ts';
import { squad } from './squad.ts';
import type { JobSummary } from './types.ts';

/** A page that is left open shows its results to nobody. It counts as watched for this long after it was touched. */
const WATCHED_MS = 60_000;

export const lastTouch = new Signal(document.hidden ? 0 : Date.now());
for (const name of ['pointerdown', 'keydown', 'focus'])
  addEventListener(name, () => lastTouch.set(Date.now()), { passive: true });

/** A mark that is lost only lets the result stay news. */
export function markSeen(job_ids: string[]): void {
  squad.call('jobs.markSeen', { job_ids }).then(
    () => refresh(),
    () => {},
  );
}

/** Marks those of the jobs that have ended: now if the page is watched, else when it is next touched. */
export function useSeen(jobs: JobSummary[]): void {
  const ended = jobs.flatMap(({ job_id, finished_at }) => (finished_at ? job_id : [])).join();
  useEffect(() => {
    if (!ended) return;
    if (!document.hidden && Date.now() - lastTouch.value < WATCHED_MS) return markSeen(ended.split(','));
    const stop = lastTouch.subscribe(() => {
      stop();
      markSeen(ended.split(','));
    });
    return stop;
  }, [ended]);
}
