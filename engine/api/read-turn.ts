/** A turn for a screen. However much it has printed, only the latest is read, and reading changes nothing. */

import { z } from 'zod';
import type { Engine } from '../core/engine.ts';
import { logEntriesOf } from '../core/log.ts';
import { foundJob, type Job } from '../model/job-kinds.ts';
import { keys } from '../store/keys.ts';
import { operation } from './operation.ts';
import { summarizeJob } from './views/job.ts';

const TEXT_BYTES = 20_000;
const LOG_CHARS = 200_000;
const BATCHES_AT_ONCE = 16;

export async function promptStart({ store }: Engine, job: Job): Promise<string> {
  return job.kind === 'turn' && job.message_id ? store.textStart(job.message_id, TEXT_BYTES) : job.summary;
}

export const readTurn = operation(
  z.object({ job_id: z.string(), after: z.int().nonnegative().describe('The cursor of the read before, or 0') }),
  async (engine, _caller, { job_id, after }) => {
    const { store } = engine;
    const job = foundJob(job_id, await store.read(keys.job(job_id)));
    const batches: string[] = [];
    let unread = job.output.batches;
    for (let chars = 0; unread > after && chars < LOG_CHARS; ) {
      const from = Math.max(after, unread - BATCHES_AT_ONCE);
      const stored = await store.ids(keys.log(job_id), from + 1, unread);
      if (stored.length === 0) break;
      batches.unshift(...stored);
      chars += stored.reduce((sum, json) => sum + json.length, 0);
      unread = from;
    }
    return {
      job: summarizeJob(job),
      prompt: await promptStart(engine, job),
      reply: job.reply_id && (await store.textStart(job.reply_id, TEXT_BYTES)),
      entries: batches.flatMap(logEntriesOf),
      skipped: unread > after,
      cursor: job.output.batches,
    };
  },
);
