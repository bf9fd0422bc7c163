/** Long listings for a screen: only the part around one place is read. */
import { z } from 'zod';
import { describeSession, listing } from '../core/sessions.ts';
import { scopeOf } from '../model/caller.ts';
import { JOB_STATES } from '../model/job.ts';
import { keys } from '../store/keys.ts';
import { operation } from './operation.ts';
import { jobRows } from './views/job.ts';

const place = z.object({
  all: listing.all,
  anchor: z.string().optional().describe('The id to read around, wherever it has moved'),
  index: z.int().nonnegative().describe('Where to read if there is no anchor, or it is gone'),
  radius: z.int().positive(),
});

export interface Page<Item> {
  items: Item[];
  /** The position of the first item in the whole listing, which is newest first. */
  first: number;
  total: number;
}

export const browseSessions = operation(place, async (engine, caller, args) => {
  const page = await engine.store.around(keys.sessions(scopeOf(caller, args)), keys.session, args);
  return { ...page, items: await Promise.all(page.items.map((session) => describeSession(engine, session))) };
});

export const browseJobs = operation(
  place.extend({ state: z.enum(JOB_STATES).optional() }),
  async (engine, caller, args) => {
    const page = await engine.store.around(keys.jobs(scopeOf(caller, args), args.state), keys.job, args);
    return { ...page, items: await jobRows(engine, page.items) };
  },
);
