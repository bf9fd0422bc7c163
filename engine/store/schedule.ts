/** Makes BullMQ agree with a job's record. Safe to repeat from any process, which is all that the reconciler does. */
import type { Queue } from 'bullmq';
import type { Engine } from '../core/engine.ts';
import { isFinal, type Job } from '../model/job.ts';
import { keys } from './keys.ts';

/** The delay of a BullMQ job that waits to be promoted rather than for a time. */
export const UNTIL_PROMOTED_MS = 10 * 365 * 86_400_000;
/** Records keep the history. BullMQ keeps only enough for Bull Board. */
const KEPT_ON_BOARD = 500;

export function queueName(host: string, cli: string): string {
  return `${host}.${encodeURIComponent(cli)}`;
}

/** Holds a delayed child job for each choice that a job is parked on. Nothing processes it. */
export function choiceQueueName(host: string): string {
  return `${host}+choices`;
}

/** Adds a job just accepted. Adding one twice changes nothing. */
export async function enqueue(engine: Engine, job: Job): Promise<void> {
  const { id, kind, alias, cli, summary, session_id } = job;
  const queue = (await engine.queues()).get(job.queue);
  const options = {
    jobId: id,
    delay: job.runnable ? 0 : UNTIL_PROMOTED_MS,
    removeOnComplete: KEPT_ON_BOARD,
    removeOnFail: KEPT_ON_BOARD,
  };
  await queue.add(`${kind} ${alias}`, { alias, cli, prompt: summary, session_id }, options);
}

export async function reschedule(engine: Engine, jobId: string): Promise<void> {
  const job = await engine.store.read(keys.job(jobId));
  if (!job) return;
  const queue = (await engine.queues()).get(job.queue);
  // The usual case, the next of a mailbox, in one round trip.
  if (job.state === 'queued' && job.runnable && (await tryPromoting(queue, jobId))) return;
  let place = await queue.getJobState(jobId);
  if (place === 'unknown' || place === 'completed' || place === 'failed') {
    if (isFinal(job.state)) {
      await engine.store.redis.srem(keys.unsettled(job.host), jobId);
      return;
    }
    if (place !== 'unknown') await queue.remove(jobId);
    await enqueue(engine, job);
    // The sender's own add, with a delay, may have come first.
    place = await queue.getJobState(jobId);
  }
  if (!wantsProcessor(job, engine.now())) return;
  if (place === 'delayed') await promote(queue, jobId);
  if (place === 'waiting-children') await removeChildren(engine, queue, job);
}

/** A job that ended while it waited still gets one visit, to end what its keeper holds. */
function wantsProcessor({ state, runnable, retry_at = Number.POSITIVE_INFINITY }: Job, now: number): boolean {
  if (state === 'parked') return false;
  if (state === 'delayed') return retry_at <= now;
  return runnable || isFinal(state);
}

/** False if the job is not among the delayed. */
function tryPromoting(queue: Queue, jobId: string): Promise<boolean> {
  return queue
    .getBackend()
    .promote(jobId)
    .then(
      () => true,
      () => false,
    );
}

async function promote(queue: Queue, jobId: string): Promise<void> {
  try {
    await queue.getBackend().promote(jobId);
  } catch (error) {
    if ((await queue.getJobState(jobId)) === 'delayed') throw error;
  }
}

/** BullMQ wakes a parent when its last child goes. The answers are in the records, so the children carry none. */
async function removeChildren(engine: Engine, queue: Queue, job: Job): Promise<void> {
  const choices = (await engine.queues()).get(choiceQueueName(job.host));
  const { unprocessed = [] } = (await (await queue.getJob(job.id))?.getDependencies()) ?? {};
  await Promise.all(unprocessed.map((key) => choices.remove(key.slice(key.lastIndexOf(':') + 1))));
}

/** Repeats whatever a crash left half done on this host. Its cost follows the unsettled jobs, never the history. */
export async function reconcile(engine: Engine): Promise<void> {
  const ids = await engine.store.redis.smembers(keys.unsettled(engine.host));
  await Promise.all(ids.map((id) => reschedule(engine, id)));
}
