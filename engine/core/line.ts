/**
 * The line for slots. A job that is due joins the lane of the slots that it needs, and stays delayed in BullMQ, where it
 * costs nothing. Admission gives slots to the oldest job at the head of any lane that has room, and BullMQ promotes it.
 */

import { isDeepStrictEqual } from 'node:util';
import { type Config, loadHomeConfig } from '../config/index.ts';
import { type Job, limitOf, type Slot } from '../model/index.ts';
import { keys, type Store } from '../store/index.ts';
import type { Engine, Transaction } from './engine.ts';

/** The slot that every working job of a host needs. Each depth has its own, so a parent never blocks its children. */
export function hostSlot(host: string, depth = 0): Slot {
  return { key: keys.slots(host, depth), of: 'host' };
}

/**
 * Puts a queued job that is due in line, unless it holds just the slots that it needs. Every change that may have made a
 * job due, or changed what it needs, is followed by this.
 */
export function lineUp(tx: Transaction, job: Job): void {
  if (job.state !== 'queued' || !job.runnable || job.lane) return;
  const needed = tx.engine.kindOf(job).slots(job);
  if (
    isDeepStrictEqual(
      needed.map(({ key }) => key),
      job.slots,
    )
  )
    return;
  leaveLineAndSlots(tx, job);
  if (needed.length === 0) return;
  job.lane = needed;
  tx.index(keys.lane(JSON.stringify(needed)), job.id, job.order ?? job.created_at);
  tx.addMember(keys.lanes(job.host), JSON.stringify(needed));
  tx.emit({ type: 'slots', host: job.host });
  tx.linedUp.add(job);
}

/** Gives up a job's place in line and whatever it was granted. */
export function leaveLineAndSlots(tx: Transaction, job: Job): void {
  if (job.lane) leaveLane(tx, job.host, job.lane, job.id);
  job.lane = undefined;
  if (job.slots.length > 0) tx.emit({ type: 'slots', host: job.host });
  for (const slot of job.slots.splice(0)) tx.removeMember(slot, job.id);
}

function leaveLane(tx: Transaction, host: string, lane: Slot[], jobId: string): void {
  const name = JSON.stringify(lane);
  tx.unindex(keys.lane(name), jobId);
  tx.removeMemberUnless(keys.lane(name), keys.lanes(host), name);
}

/** Grants slots on this host until no waiting job has room. Any number of workers may do so at once. */
export async function admit(engine: Engine, config: Config): Promise<void> {
  for (let next = await nextInLine(engine, config); next; next = await nextInLine(engine, config)) {
    const { lane, id } = next;
    await engine.transact(async (tx) => {
      // Another worker may have taken the room, which also makes a commit start over.
      if (!(await firstFullSlot(engine.store, lane, config))) await grant(tx, lane, id, config);
    });
  }
}

/**
 * Grants slots in the commit that lines a job up, if no other job of this host is in line and there is room. That is
 * what admission would do next, and it spares the usual turn a commit and a stay among BullMQ's delayed jobs.
 */
export async function admitAtOnce(tx: Transaction): Promise<void> {
  const { home, host, store } = tx.engine;
  const [job, another] = tx.linedUp;
  if (!job?.lane || another || job.host !== host) return;
  let config: Config;
  try {
    config = loadHomeConfig(home, {});
  } catch {
    // The workers still have the last good one.
    return;
  }
  const [lanes, full] = await Promise.all([
    store.memberCount(keys.lanes(host)),
    firstFullSlot(store, job.lane, config),
  ]);
  if (lanes === 0 && !full) await grant(tx, job.lane, job.id, config);
}

async function grant(tx: Transaction, lane: Slot[], jobId: string, config: Config): Promise<void> {
  const job = await tx.read(keys.job(jobId));
  leaveLane(tx, tx.engine.host, lane, jobId);
  // Another worker has admitted it, or it was cancelled, since the lane was read.
  if (!job || !isDeepStrictEqual(job.lane, lane)) return;
  for (const slot of lane) tx.addMemberWithin(slot.key, job.id, limitOf(slot, config));
  job.slots = lane.map(({ key }) => key);
  job.lane = undefined;
  tx.syncJob(job);
}

/** The oldest of the jobs that head a lane with room. It reads no job but those. */
async function nextInLine({ store, host }: Engine, config: Config) {
  const lanes = (await store.members(keys.lanes(host))).map((name) => JSON.parse(name) as Slot[]);
  const sizes = new Map<string, Promise<number>>();
  const heads = await Promise.all(
    lanes.map(async (lane) => {
      if (await firstFullSlot(store, lane, config, sizes)) return [];
      const head = await store.oldest(keys.lane(JSON.stringify(lane)));
      return head ? [{ lane, ...head }] : [];
    }),
  );
  return heads.flat().sort((a, b) => a.score - b.score)[0];
}

/** The first of a lane's slots that has no room. `sizes` keeps the counts of the slots that several lanes share. */
export async function firstFullSlot(
  store: Store,
  lane: Slot[],
  config: Config,
  sizes = new Map<string, Promise<number>>(),
): Promise<Slot | undefined> {
  for (const slot of lane) {
    const size = sizes.get(slot.key) ?? store.memberCount(slot.key);
    sizes.set(slot.key, size);
    if ((await size) >= limitOf(slot, config)) return slot;
  }
  return undefined;
}
