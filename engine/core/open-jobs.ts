import { isReady, OPEN_STATES, scopes } from '../model/index.ts';
import { keys, type Store } from '../store/index.ts';
import type { Engine } from './engine.ts';
import { lineUp } from './line.ts';

const JOBS_AT_ONCE = 100;

export async function openJobIds(store: Store): Promise<string[]> {
  const ids = await Promise.all(OPEN_STATES.map((state) => store.ids(keys.jobs(scopes.all, state))));
  return [...new Set(ids.flat())];
}

/**
 * Gives every open job of a host, or of all hosts, its place in the line and in BullMQ, and wakes the parents that have
 * work under way. A worker does this as it starts, and an import when it ends. It makes up for a migration, and for
 * anything that has happened to BullMQ's own keys.
 */
export async function restoreQueues(engine: Engine, hosts: string[]): Promise<void> {
  const ids = await openJobIds(engine.store);
  for (let from = 0; from < ids.length; from += JOBS_AT_ONCE) {
    const jobs = await engine.store.readAll(ids.slice(from, from + JOBS_AT_ONCE).map(keys.job));
    await engine.transact(async (tx) => {
      for (const seen of jobs.filter(({ host }) => hosts.includes(host))) {
        // Only a job that may have to change is read again, since a running one changes all the time.
        const job = isReady(seen) ? await tx.read(keys.job(seen.id)) : undefined;
        if (job) lineUp(tx, job);
        tx.syncJob(seen);
        if (seen.retry_at !== undefined) tx.syncJob(seen, seen.retry_at);
      }
    });
  }
  await engine.transact(async (tx) => {
    for (const host of hosts) {
      tx.emit({ type: 'slots', host });
      for (const [kind, parent] of Object.entries(engine.features.parents))
        for (const id of (await parent?.live(tx.store, host)) ?? []) tx.wake(host, kind, id);
      for (const lookout of Object.values(engine.features.lookouts)) await lookout.restore(tx, host);
    }
  });
}
