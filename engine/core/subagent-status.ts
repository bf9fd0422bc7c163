import { aboutSubagent, type Job, type Subagent, statusOf } from '../model/index.ts';
import { keys } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';

/** Gives a subagent's status. `job` is the first in its mailbox, or else its latest. */
export function subagentStatus(engine: Engine, { closed_at, held }: Subagent, job: Job | undefined): string {
  if (closed_at) return 'closed';
  if (held) return 'attached';
  if (!job) return 'ready';
  return engine.kindOf(job).subagentStatus?.(job) ?? statusOf(job);
}

/** Emits an event for each subagent whose status changed. It runs last in a transaction, as only the outcome counts. */
export async function announceStatuses(tx: Transaction): Promise<void> {
  const touched = tx.events.flatMap((event) =>
    event.type === 'job' || event.type === 'subagent' ? (event.subagent_id ?? []) : [],
  );
  for (const id of new Set(touched)) {
    const subagent = await tx.read(keys.subagent(id));
    if (!subagent) continue;
    const jobId = subagent.mailbox[0] ?? subagent.latest_job_id;
    const job = jobId ? await tx.read(keys.job(jobId)) : undefined;
    const status = subagentStatus(tx.engine, subagent, job);
    if (status === subagent.announced) continue;
    subagent.announced = status;
    const about = { ...aboutSubagent(subagent), last_seen_at: subagent.last_seen_at };
    tx.emit({ type: 'status', ...about, status });
    if (job && status === 'native_cli_blocked') tx.emit({ type: 'blocked', ...about, tail: job.output.tail });
  }
}
