/** The operations that read jobs. */

import { z } from 'zod';
import { iso, SquadError } from '../../base/index.ts';
import {
  awaitChange,
  findJob,
  findSession,
  findSubagent,
  isAtRest,
  logEntriesOf,
  readBatches,
  wholeJobId,
} from '../../core/index.ts';
import { asTurn, JOB_STATES, type Job, scopeOf, waitOptionsOf } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { ANYONE } from '../definition/access.ts';
import { around, jobId, listing, listPlace, nextCursor } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { describeJob, jobResult, jobRow, jobRows, jobSummary, summarizeJob, wholePrompt } from '../views/job.ts';
import { projectFinder } from '../views/projects.ts';
import { logEntry, project, time } from '../views/shapes.ts';

const SKIM = { textBytes: 20_000, logChars: 200_000, batchesAtOnce: 16 };

export const listJobs = operation({
  summary: 'Jobs, newest first',
  route: 'GET /v1/jobs',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ ...listing, state: z.enum(JOB_STATES).optional() }),
  output: z.object({ jobs: z.array(jobRow), next_cursor: nextCursor }),
  async run(engine, caller, args) {
    const { session_id, state, limit, cursor } = args;
    if (session_id) await findSession(engine, caller, session_id);
    // Sessions are small, so they have no index by state.
    const index = keys.jobs(scopeOf(caller, args), session_id ? undefined : state);
    const where = state && ((job: Job) => job.state === state);
    const { records, next_cursor } = await engine.store.page(index, keys.job, { limit, cursor, where });
    return { jobs: await jobRows(engine, records), next_cursor };
  },
});

export const browseJobs = operation({
  summary: 'The jobs around one place in their list, for a screen',
  route: 'GET /v1/browse/jobs',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ ...listPlace, state: z.enum(JOB_STATES).optional() }),
  output: around(jobRow.extend({ project })),
  run: async (engine, caller, args) => {
    const page = await engine.store.around(keys.jobs(scopeOf(caller, args), args.state), keys.job, args);
    const [rows, projects] = await Promise.all([
      jobRows(engine, page.items),
      Promise.all(page.items.map(projectFinder(engine))),
    ]);
    return { ...page, items: rows.map((row, at) => ({ ...row, project: projects[at] as string })) };
  },
});

export const showJob = operation({
  summary: 'A job with its whole prompt and its attempts',
  route: 'GET /v1/jobs/:job_id',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ job_id: jobId }),
  output: jobResult.extend({
    images: z.array(z.object({ name: z.string(), media_type: z.string(), bytes: z.int() })).optional(),
    joined: z.string().optional().describe('The turn that took its message as a steer'),
    history: z.array(
      z.object({
        cli: z.string().optional(),
        end: z.string(),
        cause: z.string().optional(),
        started_at: time,
        ended_at: time,
      }),
    ),
  }),
  run: async (engine, caller, { job_id }) => {
    const job = await findJob(engine, caller, job_id);
    return {
      ...(await describeJob(engine, job)),
      prompt: await wholePrompt(engine, job),
      images: asTurn(job)?.images?.map(({ name, media_type, bytes }) => ({ name, media_type, bytes })),
      joined: asTurn(job)?.joined,
      history: job.history.map(({ cli, end, cause, started_at, ended_at }) => ({
        cli,
        end,
        cause,
        started_at: iso(started_at),
        ended_at: iso(ended_at),
      })),
    };
  },
});

export const findJobId = operation({
  summary: "The id of the job that a word means: an id, the start of one, or an alias for its subagent's latest job",
  route: 'GET /v1/job-id',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ ref: z.string(), aliases: z.boolean().default(true).describe('Whether an alias counts') }),
  output: z.object({ job_id: z.string().describe('A word that means no job comes back as it is') }),
  async run(engine, caller, { ref, aliases }) {
    const mayBeAlias = aliases && ref !== '' && !ref.startsWith('job_');
    const subagent = mayBeAlias && (await findSubagent(engine, caller, { alias: ref }).catch(unlessNotFound));
    return { job_id: subagent ? (subagent.latest_job_id ?? ref) : await wholeJobId(engine, caller, ref) };
  },
});

function unlessNotFound(error: unknown): undefined {
  if (error instanceof SquadError && error.code === 'subagent_not_found') return undefined;
  throw error;
}

export const getJobLog = operation({
  summary: "A job's text and tool calls",
  route: 'GET /v1/jobs/:job_id/logs',
  effect: 'reads',
  access: ANYONE,
  input: z.object({
    job_id: jobId,
    after: z.int().nonnegative().default(0).describe('The cursor of the call before'),
    wait_ms: z.int().nonnegative().default(0).describe('Wait this long for more, or for another state than seen_state'),
    seen_state: z.enum(JOB_STATES).optional(),
  }),
  output: z.object({
    job_id: z.string(),
    state: z.enum(JOB_STATES),
    entries: z.array(logEntry),
    cursor: z.int(),
    job: jobSummary,
    at_rest: z.boolean().describe('Nothing more will happen to it unless someone acts'),
  }),
  async run(engine, caller, { job_id, after, wait_ms, seen_state }) {
    const isNews = ({ output, state }: Job) =>
      output.batches > after || (seen_state !== undefined && state !== seen_state);
    const job = await awaitChange(
      engine,
      await findJob(engine, caller, job_id),
      isNews,
      waitOptionsOf(caller, wait_ms),
    );
    return {
      job_id: job.id,
      state: job.state,
      entries: await readBatches(engine, job.id, after + 1, job.output.batches),
      cursor: job.output.batches,
      job: summarizeJob(engine, job),
      at_rest: await isAtRest(engine, job),
    };
  },
});

export const skimJob = operation({
  summary: 'The latest of what a job has printed, and the start of its prompt and reply, for a screen',
  route: 'GET /v1/jobs/:job_id/skim',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ job_id: jobId, after: z.int().nonnegative().default(0).describe('The cursor of the call before') }),
  output: z.object({
    job: jobSummary,
    prompt: z.string(),
    reply: z.string().optional(),
    entries: z.array(logEntry),
    skipped: z.boolean().describe('More was printed since the cursor than is given'),
    cursor: z.int(),
  }),
  async run(engine, caller, { job_id, after }) {
    const { store } = engine;
    const job = await findJob(engine, caller, job_id);
    const batches: string[] = [];
    let unread = job.output.batches;
    for (let chars = 0; unread > after && chars < SKIM.logChars; ) {
      const from = Math.max(after, unread - SKIM.batchesAtOnce);
      const stored = await store.ids(keys.log(job.id), from + 1, unread);
      if (stored.length === 0) break;
      batches.unshift(...stored);
      chars += stored.reduce((sum, json) => sum + json.length, 0);
      unread = from;
    }
    const messageId = asTurn(job)?.message_id;
    return {
      job: summarizeJob(engine, job),
      prompt: messageId ? await store.textStart(messageId, SKIM.textBytes) : job.summary,
      reply: job.reply_id && (await store.textStart(job.reply_id, SKIM.textBytes)),
      entries: batches.flatMap(logEntriesOf),
      skipped: unread > after,
      cursor: job.output.batches,
    };
  },
});
