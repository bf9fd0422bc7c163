/** What this host has on its hands. */
import { z } from 'zod';
import { iso } from '../base/ids.ts';
import { type Job, OPEN_STATES } from '../model/job.ts';
import { listWorkers } from '../store/hosts.ts';
import { keys, scopes } from '../store/keys.ts';
import type { Store } from '../store/store.ts';
import type { Pause } from '../turns/attempts/pause.ts';
import { operation } from './operation.ts';

type OpenJobs = Record<(typeof OPEN_STATES)[number], number>;

/** One host's unfinished jobs. */
export async function openJobsOf(store: Store, host: string): Promise<Job[]> {
  const ids = await Promise.all(
    OPEN_STATES.map((state) => store.redis.zrange(keys.jobs(scopes.all, state), '0', '-1')),
  );
  return (await store.readAll([...new Set(ids.flat())].map(keys.job))).filter((job) => job.host === host);
}

/** The workers are those of every host on this store; the jobs and pauses are this host's. */
export const hostLoad = operation(z.object({}), async (engine) => {
  const { store, host } = engine;
  const open = await openJobsOf(store, host);
  const counts = OPEN_STATES.map((state) => [state, open.filter((job) => job.state === state).length]);

  const pauseKeys: string[] = (
    await store.redis.scanStream({ match: keys.pause(host, '*'), count: 10_000 }).toArray()
  ).flat();
  const pauses = await store.readAll<Pause>([...new Set(pauseKeys)].sort());
  return {
    host,
    workers: await listWorkers(engine),
    jobs: Object.fromEntries(counts) as OpenJobs,
    paused: pauses
      .filter(({ until }) => until > Date.now())
      .map(({ cli, cause, until }) => ({ cli, until: iso(until), cause })),
  };
});
