import { aboutJob, hasSubagent, isFinal, type Job, type Subagent } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { end, loggedReply } from './ending.ts';
import type { Transaction } from './engine.ts';
import { move } from './transitions.ts';
import { markForEviction } from './warm.ts';

/** How long a cancel is waited for. It allows for killing a CLI that ignores it, and for replacing a dead worker. */
export const CANCEL_WAIT_MS = 20_000;

/** Cancels a job. One that waits ends at once. A running one is marked, and ends once its processor ends the CLI. */
export async function requestCancel(tx: Transaction, job: Job, reason: string): Promise<void> {
  if (isFinal(job.state) || tx.engine.kindOf(job).isCleanup) return;
  if (job.state === 'running') {
    job.cancel_requested ??= reason;
    // BullMQ may have delayed the job after an error, and this brings it back at once.
    tx.syncJob(job);
  } else if (job.started_at || job.state === 'delayed') {
    job.cancel_requested = reason;
    await end({ tx, job }, 'cancel', await loggedReply({ tx, job }));
  } else {
    job.reason = reason;
    await move(tx, job, 'cancel');
  }
  tx.emit({ type: 'control', ...aboutJob(job) });
  if (job.started_at) await cancelBelow(tx, job);
}

/** Ends all that a job handed out, and sends the idle CLIs below its subagent away. */
export async function cancelBelow(tx: Transaction, job: Job): Promise<void> {
  for (const below of await jobsBelow(tx, job))
    if (!below.cancel_requested) await requestCancel(tx, below, `${job.id} above it was stopped`);
  for (const below of await subagentsBelow(tx, job)) markForEviction(tx, below);
}

/** The unfinished jobs that end with this one: its children, and those of every subagent below its own, last first. */
export async function jobsBelow(tx: Transaction, job: Job): Promise<Job[]> {
  const ofSubagents = (await subagentsBelow(tx, job)).flatMap(({ mailbox }) => mailbox.toReversed());
  const ids = new Set([...ofSubagents, ...(await tx.store.members(keys.children(job.id)))]);
  return Promise.all([...ids].map((id) => tx.require(keys.job(id))));
}

async function subagentsBelow(tx: Transaction, job: Job): Promise<Subagent[]> {
  const { descendants = [] } = hasSubagent(job) ? await tx.require(keys.subagent(job.subagent_id)) : {};
  return Promise.all(descendants.map((id) => tx.require(keys.subagent(id))));
}
