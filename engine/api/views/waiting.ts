/** Why a job is not moving, for a reader of its result. */

import { fullDiskProblem, stepTo } from '../../base/index.ts';
import { loadHomeConfig } from '../../config/index.ts';
import { type Engine, firstFullSlot } from '../../core/index.ts';
import { fullSlotReason, isAsking, isFinal, type Job, type Subagent } from '../../model/index.ts';
import { keys, listWorkers } from '../../store/index.ts';

const SOME_SLOT = 'it waits for a free slot';

/** Says why a job waits. Gives undefined if it is working, or waits on a question that its result shows. */
export async function whyWaiting(engine: Engine, job: Job, subagent?: Subagent): Promise<string | undefined> {
  if (isFinal(job.state)) return job.reason;
  if (job.state === 'parked') return isAsking(job) ? undefined : 'it is answered, and goes on at the next send or wait';
  const isWaitingForTime = job.state === 'delayed' && (job.retry_at ?? Number.POSITIVE_INFINITY) > engine.now();
  if (isWaitingForTime) return job.reason;
  return (await hostTrouble(engine, job)) ?? job.reason ?? ownReason(engine, job, subagent);
}

async function hostTrouble(engine: Engine, { host, setbacks }: Job): Promise<string | undefined> {
  const isHere = host === engine.host;
  if ((await listWorkers(engine.store, host)).length === 0)
    return isHere
      ? `no worker is running; run ${stepTo('up')}`
      : `no worker is running on ${host}; run ${stepTo('up')} there`;
  if (isHere && fullDiskProblem(engine.home)) return 'the disk is full';
  return setbacks.last_error && `Squad met an error, and tries again: ${setbacks.last_error}`;
}

async function ownReason(engine: Engine, job: Job, subagent?: Subagent): Promise<string | undefined> {
  const [first] = subagent?.mailbox ?? [];
  if (job.cancel_requested)
    return job.stopped_by ? `it is being stopped: ${job.cancel_requested}` : 'it is being cancelled';
  if (job.state === 'running') return undefined;
  if (subagent?.held) return `a person has the conversation open with ${stepTo('attach')}`;
  if (first && first !== job.id) return behind(await engine.store.require(keys.job(first)));
  return slotReason(engine, job).catch(() => SOME_SLOT);
}

/** Says which slot a job waits for. It throws if the config has a typo, though workers go on with the last good one. */
async function slotReason(engine: Engine, job: Job): Promise<string> {
  // Another host's limits are in its own config.
  if (job.host !== engine.host) return SOME_SLOT;
  const config = loadHomeConfig(engine.home, {});
  const full = await firstFullSlot(engine.store, job.lane ?? [], config);
  return full ? fullSlotReason(full, config) : 'it is about to start';
}

function behind({ id, state, reason }: Job): string {
  if (state === 'parked') return `it waits behind ${id}, which waits for an answer`;
  return `it waits behind ${id}${state === 'delayed' ? `, which is delayed because ${reason}` : ''}`;
}
