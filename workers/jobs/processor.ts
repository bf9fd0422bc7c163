/** BullMQ may deliver a job twice, even at once. So a delivery only says "look at this record and do what it needs". */

import { randomUUID } from 'node:crypto';
import type { Job as BullJob } from 'bullmq';
import { explainStoreError } from '../../engine/api/operation.ts';
import { checkNotFull } from '../../engine/base/disk.ts';
import { isDiskFull, messageOf } from '../../engine/base/errors.ts';
import { forgetEnvironment, readEnvironment } from '../../engine/config/environments/files.ts';
import { laneOf } from '../../engine/core/slots.ts';
import { countWorkerError, giveUp } from '../../engine/core/worker-error.ts';
import { type Attempt, isFinal, type Job } from '../../engine/model/job.ts';
import { keys } from '../../engine/store/keys.ts';
import { NoRoom } from '../../engine/store/store.ts';
import { recordEntries } from '../../engine/turns/attempts/record.ts';
import { isDue, type Taken, takeJob } from '../../engine/turns/attempts/start.ts';
import { auditTurn } from '../../engine/turns/subagents/context-guard.ts';
import { killKeeper, stopKeeper, tellKeeper } from '../keeper/keepers.ts';
import { treeMarker } from '../keeper/protocol.ts';
import { endTree } from '../processes/tree.ts';
import { Checkout } from '../worktrees/checkout.ts';
import type { WorkerContext } from './context.ts';
import { QueueDelivery } from './delivery.ts';
import { JobWatch } from './job-watch.ts';
import { KeeperRelay } from './relay.ts';
import { keepSpare } from './spares.ts';
import { trimWarm } from './warm.ts';

const AFTER_ERROR_MS = 2000;

export async function processJob(context: WorkerContext, bull: BullJob, token: string): Promise<object> {
  const { engine, log, stopping } = context;
  const delivery = new QueueDelivery(engine, bull, token);
  const watch = new JobWatch(bull.id ?? '');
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
    if (typeof next === 'number') return delivery.delay(next);
    job = next;
  } finally {
    unsubscribe();
    stopping.removeEventListener('abort', watch.wakeup.ring);
  }
  if (!job) return { state: 'removed' };
  log.info({ job: job.id, alias: job.alias, cli: job.cli, state: job.state, code: job.error?.code }, 'released');
  return delivery.release(job);
}

/** Gives the time of the next try, or the job once it has been given up. */
async function afterError({ engine }: WorkerContext, jobId: string, error: unknown): Promise<number | Job> {
  // A full disk and a Redis that is down are no fault of the job's, and are waited out.
  checkNotFull(engine.home);
  if (isDiskFull(error) || explainStoreError(engine, error) !== error) throw error;
  const { job, next } = await countWorkerError(engine, jobId, messageOf(error));
  if (isFinal(job.state) && next.action === 'fail') return job;
  if (next.action === 'retry') return next.at ?? Date.now();
  if (job.attempt) {
    await killKeeper(engine.home, job.subagent_id);
    await endTree(treeMarker(engine.home, job.subagent_id));
  }
  return giveUp(engine, jobId);
}

async function work(context: WorkerContext, watch: JobWatch, delivery: QueueDelivery): Promise<Job | undefined> {
  const owner = randomUUID();
  const { job, beginning } = (await takeWithSlot(context, watch, owner, delivery)) ?? {};
  if (job?.state !== 'running' || job.attempt?.owner !== owner) return job;
  if (job.kind === 'close') return close(context, job, job.attempt);
  const relay = new KeeperRelay(context, watch, job, job.attempt, beginning, (recorded, entries) =>
    delivery.show(recorded, entries),
  );
  const after = await relay.follow();
  // Not awaited, so that it shares its round trip with what follows.
  if (after.kind === 'turn' && isFinal(after.state)) auditTurn(context.engine, after).catch(() => {});
  if (job.attempt.run === 1 && after.state === 'completed') {
    // Not awaited: the subagent's next job may be waiting for this processor to let go.
    keepSpare(context, after).catch((err) => context.log.warn({ err }, 'no spare was started'));
  }
  return after;
}

async function takeWithSlot(
  { engine, line, config, stopping }: WorkerContext,
  { jobId, wakeup }: JobWatch,
  owner: string,
  delivery: QueueDelivery,
): Promise<Taken | undefined> {
  try {
    for (let isNew = true; ; isNew = false) {
      const job = await engine.store.read(keys.job(jobId));
      if (!job || stopping.aborted) return job && { job };
      const needsSlot = job.kind !== 'close' && isDue(job, engine.now());
      if (needsSlot) checkNotFull(engine.home);
      if (!needsSlot || !line.isAhead(laneOf(job), wakeup)) {
        try {
          // In line while it tries, so that it does not miss a slot that comes free meanwhile.
          if (needsSlot) line.join(laneOf(job), wakeup);
          return await takeJob(engine, job, owner, config());
        } catch (error) {
          if (!(error instanceof NoRoom)) throw error;
        }
      }
      line.join(laneOf(job), wakeup);
      if (isNew) delivery.show(job, [], 'waiting for a slot');
      await wakeup.next();
    }
  } finally {
    line.leave(wakeup);
  }
}

async function close({ engine, log }: WorkerContext, job: Job, { owner }: Attempt): Promise<Job> {
  await stopKeeper(engine.home, job.subagent_id);
  const { worktree } = await engine.store.require(keys.subagent(job.subagent_id));
  if (worktree?.fate) {
    const [{ home }, subagentId] = [engine, job.subagent_id];
    const checkout = new Checkout({ worktree, home, subagentId, env: readEnvironment(home, subagentId) ?? {} });
    // Twice, since this job may be running in another worker too. A directory that stays loses nothing.
    await checkout
      .close()
      .catch(() => checkout.close())
      .catch((error) => log.warn({ job: job.id, err: error }, 'its worktree was not removed'));
  }
  forgetEnvironment(engine.home, job.subagent_id);
  return recordEntries(engine, job, owner, [{ type: 'ended', outcome: { end: 'done' }, worked: 0 }], 0);
}

async function tidyKeepers(
  { engine, config, log }: WorkerContext,
  { kind, state, attempt, subagent_id }: Job,
): Promise<void> {
  const { home } = engine;
  if (attempt && state === 'parked') await tellKeeper(home, subagent_id, { type: 'hold', run: attempt.run });
  if (attempt && isFinal(state)) await tellKeeper(home, subagent_id, { type: 'cancel', run: attempt.run });
  if (kind === 'spawn' && isFinal(state) && state !== 'completed') forgetEnvironment(home, subagent_id);
  // Not awaited, so that all that follows a turn reaches Redis in one write, and its disk in one sync.
  trimWarm(engine, config().limits.warm).catch((err) => log.warn({ err }, 'idle keepers were not counted'));
}
