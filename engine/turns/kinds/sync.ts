import { hostSlot, type JobKind, move } from '../../core/index.ts';
import type { SyncJob } from '../../model/index.ts';
import { runOrder } from '../attempts/orders.ts';
import { recorder } from '../attempts/record.ts';
import { beginRun } from '../attempts/start.ts';
import { afterSync } from '../requests/sync.ts';

/** The job that updates a worktree. The keeper merges before any run, so this is just a check with no commands. */
export const SYNC: JobKind<SyncJob> = {
  slots: ({ host, depth }) => [hostSlot(host, depth)],
  begin: beginRun,
  order: async (engine, job, attempt) => ({
    ...(await runOrder(engine, job, attempt)),
    chore: { type: 'check', commands: [], commandMs: job.settings.timeout_ms },
  }),
  record: recorder(async (recording, outcome) => {
    if (outcome.end === 'found' && 'unresolved' in outcome.result) await afterSync(recording, outcome.result);
    await move(recording.tx, recording.job, 'complete');
  }),
};
