import { once, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'bullmq';
import type { Logger } from 'pino';
import { within } from '../adapters/process/within.ts';
import { messageOf } from '../engine/base/errors.ts';
import type { Home } from '../engine/base/home.ts';
import { loadHomeConfig } from '../engine/config/load.ts';
import type { Config } from '../engine/config/schema.ts';
import { Engine } from '../engine/core/engine.ts';
import { mirrorNotices } from '../engine/core/notice-delivery.ts';
import { connect, type RedisAddress } from '../engine/store/connection.ts';
import { presenceChannel } from '../engine/store/hosts.ts';
import { keys } from '../engine/store/keys.ts';
import { choiceQueueName, reconcile } from '../engine/store/schedule.ts';
import { sweepEnvironments } from '../engine/upkeep/orphans.ts';
import { pruneBefore } from '../engine/upkeep/prune.ts';
import { endBrokenApplies } from './apply/recover.ts';
import type { WorkerContext } from './jobs/context.ts';
import { PlanDriver } from './jobs/plan-driver.ts';
import { processJob } from './jobs/processor.ts';
import { SlotLine } from './jobs/slot-line.ts';
import { sweepSpares } from './jobs/spares.ts';
import { ports } from './ports.ts';
import { openLog } from './processes/log.ts';
import { releaseAbandonedHolds } from './takeover.ts';

const RECONCILE_MS = 2000;
const PRUNE_EVERY_MS = 3_600_000;
const HANDOVER_MS = 3000;

const QUEUE_OPTIONS = {
  // The slots in Redis are the limit. One here could fill with jobs waiting for a slot that an undelivered job holds.
  concurrency: 100_000,
  // A dead worker's job is delivered again within about six seconds. Doing so too eagerly is harmless: it attaches.
  lockDuration: 5000,
  stalledInterval: 1000,
  // BullMQ never resets this count, and every sleep of a laptop adds to it.
  maxStalledCount: 1_000_000,
  runRetryDelay: 250,
};

/** Processes this host's jobs until `stopping` is aborted, then hands the ones that it has to the next worker. */
export async function runWorker(
  home: Home,
  address: RedisAddress,
  stopping: AbortSignal,
  onReady = () => {},
): Promise<void> {
  setMaxListeners(0, stopping);
  const log = openLog(home, 'worker');
  const redis = await connect(address, { outlastsOutages: true });
  redis.setMaxListeners(0);
  // Every command here waits for as long as Redis is down, and a stop must not.
  const stopped = stopping.aborted ? Promise.resolve(undefined) : once(stopping, 'abort').then(() => undefined);
  const engine = await Promise.race([Engine.open(redis, home, ports), stopped]);
  if (!engine) return redis.disconnect();
  const context: WorkerContext = { engine, log, stopping, line: new SlotLine(), config: lastGoodConfig(home, log) };

  const workers = new Map<string, Worker>();
  const serve = (queue: string) => {
    if (workers.has(queue) || queue === choiceQueueName(engine.host) || stopping.aborted) return;
    const worker = new Worker(queue, (job, token) => processJob(context, job, token ?? ''), {
      ...QUEUE_OPTIONS,
      connection: redis,
    });
    workers.set(
      queue,
      worker.on('error', (error) => log.debug({ queue, err: error }, 'queue error')),
    );
  };
  const plans = new PlanDriver(context);
  const subscribed = engine.feed.subscribe((event) => {
    if (event.type === 'plan' && event.due && event.host === engine.host) plans.wake(event.plan_id);
    if (event.type !== 'job' || event.host !== engine.host) return;
    serve(event.queue);
    if (event.state !== 'running') context.line.callFirsts();
  });

  const presence = redis.duplicate().on('error', () => {});
  const present = subscribed.then(() => presence.subscribe(presenceChannel(redis, `${engine.host}:${process.pid}`)));
  await Promise.race([present, stopped]);
  if (!stopping.aborted) {
    log.info({ host: engine.host }, 'started');
    onReady();
  }

  const repairs: (() => unknown)[] = [
    async () => (await redis.smembers(keys.queues(engine.host))).map(serve),
    () => reconcile(engine),
    () => releaseAbandonedHolds(engine),
    () => mirrorNotices(engine),
    () => sweepSpares(home),
    () => endBrokenApplies(home),
    () => sweepEnvironments(engine),
    async () => (await redis.smembers(keys.livePlans(engine.host))).map((id) => plans.wake(id)),
    // The limits may have been raised.
    () => context.line.callFirsts(),
  ];
  const repair = async () => {
    while (!stopping.aborted) {
      // Side by side: one that keeps failing stops no other, and an idle Redis is woken once.
      for (const outcome of await Promise.allSettled(repairs.map(async (step) => step())))
        if (outcome.status === 'rejected') log.warn({ err: outcome.reason }, 'reconciling failed');
      await sleep(RECONCILE_MS, undefined, { signal: stopping }).catch(() => {});
    }
  };
  const retire = async () => {
    // Not at once: whoever starts Squad after weeks away may have come for just those records.
    while (await sleep(PRUNE_EVERY_MS, true, { signal: stopping }).catch(() => false)) {
      const { retention } = context.config();
      if (retention > 0)
        await pruneBefore(engine, Date.now() - retention).catch((err) => log.warn({ err }, 'pruning failed'));
    }
  };
  void retire();
  // Not awaited: it blocks while Redis is down, and a stop must not.
  void repair();
  await stopped;

  await within(HANDOVER_MS, Promise.allSettled([...workers.values()].map((worker) => worker.close())));
  presence.disconnect();
  engine.close();
  log.info('stopped');
}

/** A typo made while jobs run must not stop them. The commands report it. */
function lastGoodConfig(home: Home, log: Logger): () => Config {
  let good = loadHomeConfig(home, {});
  let reported: string | undefined;
  return () => {
    try {
      good = loadHomeConfig(home, {});
    } catch (error) {
      if (reported !== messageOf(error)) log.warn({ err: error }, 'keeping the last good config');
      reported = messageOf(error);
    }
    return good;
  };
}
