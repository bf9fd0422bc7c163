import type { JobSummary } from '../engine/api/index.ts';
import type { LogEntry, WaitOptions } from '../engine/model/index.ts';
import type { Squad } from './types.ts';

/**
 * Hands over a job's log from `cursor` on, and each change of its state, until the job is at rest or the wait is over.
 * With a `timeoutMs` of 0 it gives what there is. Gives the job as it then is.
 */
export async function followJob(
  squad: Squad,
  job_id: string,
  onChange: (job: JobSummary, entries: LogEntry[]) => void,
  { timeoutMs = Number.MAX_SAFE_INTEGER, signal }: WaitOptions,
  cursor = { batch: 0 },
): Promise<JobSummary> {
  const began = performance.now();
  const left = () => Math.max(0, Math.floor(timeoutMs - (performance.now() - began)));
  for (let seen: JobSummary | undefined; ; ) {
    const wait_ms = seen ? Math.min(left(), Number.MAX_SAFE_INTEGER) : 0;
    const page = await squad.jobs.logs({ job_id, after: cursor.batch, wait_ms, seen_state: seen?.state }, { signal });
    cursor.batch = page.cursor;
    seen = page.job;
    onChange(seen, page.entries);
    if (page.at_rest || left() === 0 || signal?.aborted) return seen;
  }
}
