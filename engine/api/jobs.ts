import { z } from 'zod';
import { iso } from '../base/ids.ts';
import { findJob } from '../core/find-job.ts';
import { readBatches } from '../core/log.ts';
import { findSession, listing } from '../core/sessions.ts';
import { scopeOf } from '../model/caller.ts';
import { JOB_STATES, type Job } from '../model/job.ts';
import { keys } from '../store/keys.ts';
import { operation } from './operation.ts';
import { describeJob, jobRows } from './views/job.ts';

export const listJobs = operation(
  z.object({ ...listing, state: z.enum(JOB_STATES).optional() }),
  async (engine, caller, args) => {
    const { session_id, state, limit } = args;
    if (session_id) await findSession(engine, caller, session_id);
    // Sessions are small, so they have no index by state.
    const index = keys.jobs(scopeOf(caller, args), session_id ? undefined : state);
    const where = state && ((job: Job) => job.state === state);
    return jobRows(engine, await engine.store.newest(index, keys.job, { limit, where }));
  },
);

export const showJob = operation(z.object({ job_id: z.string() }), async (engine, caller, { job_id }) => {
  const job = await findJob(engine, caller, job_id);
  return {
    ...(await describeJob(engine, job)),
    prompt: job.message_id ? await engine.store.text(job.message_id) : job.summary,
    images: job.images?.map(({ name, media_type, bytes }) => ({ name, media_type, bytes })),
    joined: job.joined,
    history: job.history.map(({ cli, end, cause, started_at, ended_at }) => ({
      cli,
      end,
      cause,
      started_at: iso(started_at),
      ended_at: iso(ended_at),
    })),
  };
});

export const getJobLog = operation(
  z.object({ job_id: z.string(), after: z.int().nonnegative().default(0).describe('The cursor of the call before') }),
  async (engine, caller, { job_id, after }) => {
    const { id, state, output } = await findJob(engine, caller, job_id);
    const entries = await readBatches(engine, id, after + 1, output.batches);
    return { job_id: id, state, entries, cursor: output.batches };
  },
);
