/** What this host has on its hands. */

import { z } from 'zod';
import { iso } from '../base/ids.ts';
import { openJobIds } from '../core/open-jobs.ts';
import { OPEN_STATES } from '../model/job.ts';
import type { Pause } from '../model/pause.ts';
import { listWorkers } from '../store/hosts.ts';
import { keys } from '../store/keys.ts';
import { operation } from './operation.ts';

type OpenJobs = Record<(typeof OPEN_STATES)[number], number>;

/** The workers are those of every host on this store; the jobs and pauses are this host's. */
export const hostLoad = operation(z.object({}), async (engine) => {
  const { store, host } = engine;
  const open = (await store.readAll((await openJobIds(store)).map(keys.job))).filter((job) => job.host === host);
  const counts = OPEN_STATES.map((state) => [state, open.filter((job) => job.state === state).length]);

  const pauses = await store.readAll<Pause>(await store.keysLike(keys.pause(host, '*')));
  return {
    host,
    workers: await listWorkers(engine.store),
    jobs: Object.fromEntries(counts) as OpenJobs,
    paused: pauses
      .filter(({ until }) => until > Date.now())
      .map(({ cli, cause, until }) => ({ cli, until: iso(until), cause })),
  };
});
