import { Queue, QueueEvents, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { type Job, queueStep, subagentFields, wantsProcessor } from '../model/index.ts';
import { EVENT_QUEUE, keys } from './keys.ts';
import { QueueDelivery, UNTIL_PROMOTED_MS } from './queue-delivery.ts';
import { choiceQueueName, wakeQueueName } from './queue-names.ts';
import type { Store } from './store.ts';

/** How many finished jobs each queue keeps, for Bull Board. The records keep the history. */
const KEPT_ON_BOARD = 500;
/** A wake that fails is tried again at this pace, until it succeeds. */
const WAKE_RETRIES = { attempts: 1_000_000, backoff: { type: 'fixed', delay: 2000 } };

const WORKER_OPTIONS = {
  // The slots are the limit. A job reaches a worker only once it has them.
  concurrency: 100_000,
  // A dead worker's job is delivered again in about six seconds. Too early is harmless: it joins the open attempt.
  lockDuration: 5000,
  stalledInterval: 1000,
  // The limit is out of reach, because BullMQ never resets this count and every sleep of a laptop adds to it.
  maxStalledCount: 1_000_000,
  runRetryDelay: 250,
};

/** Wraps BullMQ's queues and workers, on the store's connection. BullMQ is loaded only when this file is. */
export class Queues {
  private readonly opened = new Map<string, Queue>();

  constructor(private readonly redis: Redis) {}

  get(name: string): Queue {
    let queue = this.opened.get(name);
    if (!queue) {
      queue = new Queue(name, { connection: this.redis, skipVersionCheck: true, skipWaitingForReady: true });
      queue.on('error', () => {});
      this.opened.set(name, queue);
    }
    return queue;
  }

  /** The queues of every host that have had a job or a choice. */
  async all(): Promise<Queue[]> {
    const hosts = await this.redis.hkeys(keys.hosts);
    const names = hosts.length > 0 ? await this.redis.sunion(hosts.map(keys.queues)) : [];
    return names.sort().map((name) => this.get(name));
  }

  /** Makes BullMQ agree with a job's record. Any process may repeat it safely. Gives false if it must be repeated. */
  async syncJob(store: Store, queueName: string, id: string): Promise<boolean> {
    const queue = this.get(queueName);
    for (;;) {
      const [job, place] = await Promise.all([store.read(keys.job(id)), queue.getJobState(id)]);
      const now = store.clock.now();
      const step = queueStep(job, place === 'prioritized' ? 'waiting' : place, now);
      if (step === 'nothing' || step === 'later') return step === 'nothing';
      if (!job || step === 'remove') await queue.remove(id);
      else if (step === 'add') await this.add(job, wantsProcessor(job, now));
      else if (step === 'unpark') return this.removeChildren(job).then(() => true);
      else if (await promote(queue, id)) return true;
    }
  }

  /** Asks for one look at a parent. While a look is waiting no other is added, and while one runs at most one follows. */
  async wake(host: string, kind: string, id: string): Promise<void> {
    const deduplication = { id: `${kind}-${id}`, keepLastIfActive: true };
    await this.get(wakeQueueName(host)).add(kind, { id }, { deduplication, removeOnComplete: true, ...WAKE_RETRIES });
  }

  /** Hands each job of a queue to `process`, until the worker that this gives is closed. */
  serveJobs(store: Store, name: string, process: (delivery: QueueDelivery) => Promise<object>): Worker {
    const options = { ...WORKER_OPTIONS, connection: this.redis };
    return new Worker(name, (job, token) => process(new QueueDelivery(store, this, job, token ?? '')), options);
  }

  serveWakes(host: string, look: (kind: string, id: string) => Promise<void>): Worker {
    const options = { ...WORKER_OPTIONS, connection: this.redis };
    return new Worker(wakeQueueName(host), ({ name, data }) => look(name, data.id), options);
  }

  /** A reader of the events that were committed after `lastEventId`. It has a connection of its own, and reads once run. */
  eventReader(lastEventId: string): QueueEvents {
    const connection = this.redis.duplicate({ maxRetriesPerRequest: null, lazyConnect: true });
    return new QueueEvents(EVENT_QUEUE, {
      connection,
      lastEventId,
      blockingTimeout: 0,
      autorun: false,
      skipVersionCheck: true,
    });
  }

  private async add(job: Job, isDue: boolean): Promise<void> {
    const { id, kind, summary, session_id } = job;
    const { alias, cli } = subagentFields(job);
    const delay = isDue ? 0 : UNTIL_PROMOTED_MS;
    const options = { jobId: id, delay, removeOnComplete: KEPT_ON_BOARD, removeOnFail: KEPT_ON_BOARD };
    await this.get(job.queue).add(
      alias ? `${kind} ${alias}` : kind,
      { alias, cli, prompt: summary, session_id },
      options,
    );
  }

  /** Unparks a job by removing its children, as BullMQ wakes a parent when the last goes. They carry no answers. */
  async removeChildren({ id, queue, host }: Job): Promise<void> {
    const { unprocessed = [] } = (await (await this.get(queue).getJob(id))?.getDependencies()) ?? {};
    const choices = this.get(choiceQueueName(host));
    await Promise.all(unprocessed.map((key) => choices.remove(key.slice(key.lastIndexOf(':') + 1))));
  }
}

/** Moves a delayed job to waiting. Gives false if someone else has moved it meanwhile. */
async function promote(queue: Queue, id: string): Promise<boolean> {
  try {
    await queue.getBackend().promote(id);
    return true;
  } catch (error) {
    if ((await queue.getJobState(id)) === 'delayed') throw error;
    return false;
  }
}
