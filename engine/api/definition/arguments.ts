/** Arguments that several operations take. */
import { z } from 'zod';

export const jobId = z.string().describe("A job's id, or the start of it");

export const all = z.boolean().optional().describe("Of every repository, and not only the caller's");

/** The arguments of any list. */
export const paging = {
  all,
  limit: z.int().positive().default(50),
  cursor: z
    .string()
    .regex(/^-?\d[\d.e+-]*\/\S+$/, 'must be the next_cursor of the page before')
    .nullish()
    .describe('The next_cursor of the page before'),
};

/** The arguments of a list that can be narrowed to one session. */
export const listing = { session_id: z.string().optional(), ...paging };

export const nextCursor = z.string().nullable().describe('Leads to the older ones. It is null on the last page');

export const waitLimit = z.int().positive().optional().describe('How long to wait for the result');

/** The arguments of an operation that accepts a job, and by default waits for it. */
export const waitingOptions = {
  background: z.boolean().default(false).describe('Return the job id at once'),
  soft_timeout_ms: waitLimit,
};

/** Where a screen stands in a long list, of which it reads only the part around that place. */
export const listPlace = {
  all,
  anchor: z.string().optional().describe('The id to read around, wherever it has moved'),
  index: z.int().nonnegative().default(0).describe('Where to read if there is no anchor, or it is gone'),
  radius: z.int().positive(),
};

/** The part of a long list around one place. */
export function around<Item extends z.ZodType>(item: Item) {
  const first = z.int().describe('The position of the first item in the whole list, which is newest first');
  return z.object({ items: z.array(item), first, total: z.int() });
}
