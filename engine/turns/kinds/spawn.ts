import { type JobKind, move } from '../../core/index.ts';
import { isFinal, type SpawnJob } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { runOrder } from '../attempts/orders.ts';
import { recorder } from '../attempts/record.ts';
import { beginRun } from '../attempts/start.ts';
import { cliSlots } from './turn.ts';

/** How long a CLI gets to open a conversation. One that has not done so by then never will. */
const SPAWN_TIMEOUT_MS = 120_000;

export const SPAWN: JobKind<SpawnJob> = {
  slots: cliSlots,
  begin: beginRun,
  async order(engine, job, attempt) {
    const order = await runOrder(engine, job, attempt);
    // With a worktree the job's full timeout applies, since making it and running its setup may take as long as work.
    return order.worktree ? order : { ...order, timeoutMs: SPAWN_TIMEOUT_MS };
  },
  record: recorder(({ tx, job }) => move(tx, job, 'complete')),
  subagentStatus: ({ state }) => (isFinal(state) ? 'ready' : 'starting'),

  /** Closes the subagent if its spawn did not succeed, which frees its alias, and cancels what was sent meanwhile. */
  async ended(tx, spawn) {
    if (spawn.state === 'completed') return;
    const subagent = await tx.require(keys.subagent(spawn.subagent_id));
    subagent.closed_at ??= tx.now;
    for (const id of subagent.mailbox.toReversed()) {
      const job = await tx.require(keys.job(id));
      if (job.kind === 'close') continue;
      job.reason = 'its subagent did not start';
      await move(tx, job, 'cancel');
    }
  },
};
