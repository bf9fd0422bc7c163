/** Processes BullMQ's deliveries. A job may come twice, even at once, so its record alone says what is to be done. */

import { randomUUID } from 'node:crypto';
import { checkNotFull, isDiskFull, messageOf } from '../../engine/base/index.ts';
import { countWorkerError, giveUp, takeJob } from '../../engine/core/index.ts';
import {
  isFinal,
  type Job,
  type JournalEntry,
  keeperOf,
  plainOutput,
  subagentFields,
} from '../../engine/model/index.ts';
import { explainStoreError, keys, type QueueDelivery } from '../../engine/store/index.ts';
import { killKeeper, tellKeeper } from '../keeper/keepers.ts';
import { treeMarker } from '../keeper/protocol.ts';
import { endTree } from '../processes/tree.ts';
import type { WorkerContext } from './context.ts';
import { JobWatch } from './job-watch.ts';
import { workOf } from './kinds.ts';
import { KeeperRelay } from './relay.ts';
import { trimWarm } from './spares.ts';

const AFTER_ERROR_MS = 2000;

export async function processJob(context: WorkerContext, delivery: QueueDelivery): Promise<object> {
  const { engine, log, stopping } = context;
  const watch = new JobWatch(delivery.jobId);
  const unsubscribe = await engine.feed.subscribe(watch.onEvent);
  stopping.addEventListener('abort', watch.wakeup.ring);
  let job: Job | undefined;
  try {
    job = await work(context, watch, delivery);
    if (job) await tidyKeepers(context, job);
  } catch (error) {
    log.error({ job: watch.jobId, err: error }, 'processing failed');
    const next = await afterError(context, watch.jobId, error).catch(() => Date.now() + AFTER_ERROR_MS);
    // The keeper goes on meanwhile, so the job only has to come round again.
    if (typeof next === 'number') return delivery.tryAgainAt(next);
    job = next;
  } finally {
    unsubscribe();
    stopping.removeEventListener('abort', watch.wakeup.ring);
  }
  if (!job) return { state: 'removed' };
  log.info({ job: job.id, ...subagentFields(job), state: job.state, code: job.error?.code }, 'released');
  return delivery.release(job);
}

/** Gives the time of the next try, or the job once it has been given up. */
async function afterError({ engine }: WorkerContext, jobId: string, error: unknown): Promise<number | Job> {
  // A full disk and a Redis that is down are no fault of the job's, and are waited out.
  checkNotFull(engine.home);
  if (isDiskFull(error) || explainStoreError(engine.store, error) !== error) throw error;
  const { job, next } = await countWorkerError(engine, jobId, messageOf(error));
  if (isFinal(job.state) && next.action === 'fail') return job;
  if (next.action === 'retry') return next.at ?? Date.now();
  if (job.attempt) {
    await killKeeper(engine.home, keeperOf(job));
    await endTree(treeMarker(engine.home, keeperOf(job)));
  }
  return giveUp(engine, jobId);
}

async function work(context: WorkerContext, watch: JobWatch, delivery: QueueDelivery): Promise<Job | undefined> {
  const { engine, stopping } = context;
  const owner = randomUUID();
  const job = await (stopping.aborted ? engine.store.read(keys.job(watch.jobId)) : takeJob(engine, watch.jobId, owner));
  if (job?.state !== 'running' || job.attempt?.owner !== owner) return job;

  const { run, afterAttempt } = workOf(job);
  const show = (recorded: Job, entries: JournalEntry[]) => delivery.show(recorded, plainOutput(entries));
  const after = await (run?.(context, job, job.attempt, (now, output) => delivery.show(now, output)) ??
    new KeeperRelay(context, watch, job, job.attempt, show).follow());
  afterAttempt?.(context, after, job.attempt);
  return after;
}

async function tidyKeepers(context: WorkerContext, job: Job): Promise<void> {
  const { engine, config, log } = context;
  const { state, attempt } = job;
  if (attempt && state === 'parked') await tellKeeper(engine.home, keeperOf(job), { type: 'hold', run: attempt.run });
  if (attempt && isFinal(state)) await tellKeeper(engine.home, keeperOf(job), { type: 'cancel', run: attempt.run });
  if (isFinal(state)) await workOf(job).afterEnd?.(context, job);
  // This is not awaited, since the subagent's next job does not depend on it.
  trimWarm(engine, config().limits.warm).catch((err) => log.warn({ err }, 'idle keepers were not counted'));
}
