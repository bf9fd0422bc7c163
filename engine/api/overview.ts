/** The state of a repository's work at a glance, for whoever comes back to it. */

import { z } from 'zod';
import { oneLine } from '../../adapters/text/text.ts';
import { iso } from '../base/ids.ts';
import type { Engine } from '../core/engine.ts';
import { listing, listSessions } from '../core/sessions.ts';
import { scopeOf } from '../model/caller.ts';
import { FINAL_STATES, type JobState } from '../model/job.ts';
import type { Job } from '../model/job-kinds.ts';
import { type Pause, pauseReason } from '../model/pause.ts';
import type { Scope } from '../model/scopes.ts';
import { addUsage, NO_USAGE } from '../model/usage.ts';
import { keys } from '../store/keys.ts';
import { pauseKeyOf } from '../turns/attempts/pause.ts';
import { listChoices } from './choices.ts';
import { operation } from './operation.ts';
import { getPlan, listPlans } from './plans.ts';
import { listSubagents } from './subagents.ts';
import { jobRows, summarizeJob } from './views/job.ts';
import { waitingWorktrees } from './views/waiting-worktrees.ts';

const UNFINISHED: JobState[] = ['parked', 'running', 'delayed', 'queued'];
const BRIEF = { unfinished: 25, finished: 10, subagents: 15, choices: 8, sessions: 5, chars: 100 };
/** Far more than a night's work. It bounds what one command reads. */
const INBOX_JOBS = 5000;

async function jobsIn(
  { store }: Engine,
  scope: Scope,
  states: readonly JobState[],
  limit: number,
  since = 0,
): Promise<Job[]> {
  const lists = await Promise.all(
    states.map((state) => store.newest(keys.jobs(scope, state), keys.job, { limit, since })),
  );
  return lists.flat();
}

const newestFirst = (a: Job, b: Job) => (b.finished_at ?? b.created_at) - (a.finished_at ?? a.created_at);

/** How a main agent that lost its ids finds its work. */
export const repositoryStatus = operation(z.object({}), async (engine, caller) => {
  const scope = scopeOf(caller, {});
  const [plans, unfinished, finished, subagents, choices, sessions] = await Promise.all([
    listPlans(engine, caller, { limit: BRIEF.sessions }),
    jobsIn(engine, scope, UNFINISHED, BRIEF.unfinished),
    jobsIn(engine, scope, FINAL_STATES, BRIEF.finished),
    listSubagents(engine, caller, { limit: BRIEF.subagents }),
    listChoices(engine, caller, { limit: BRIEF.choices }),
    listSessions(engine, caller, { limit: BRIEF.sessions }),
  ]);
  const jobs = [...unfinished.slice(0, BRIEF.unfinished), ...finished.sort(newestFirst).slice(0, BRIEF.finished)];
  return {
    jobs: (await jobRows(engine, jobs)).map(
      ({ job_id, state, status, alias, cli, prompt, asks, paused_until, reason, retry_at, error }) => ({
        job_id,
        state,
        status,
        alias,
        cli,
        prompt: oneLine(prompt, BRIEF.chars),
        asks: asks && oneLine(asks, BRIEF.chars),
        paused_until,
        reason,
        retry_at,
        error: error?.code,
      }),
    ),
    subagents: subagents.map(({ id, alias, cli_type, status, asks, paused_until, session_id }) => ({
      subagent_id: id,
      alias,
      cli: cli_type,
      status,
      asks: asks && oneLine(asks, BRIEF.chars),
      paused_until,
      session_id,
    })),
    choices,
    plans: plans.map(({ name, state, counts, applied }) => ({ plan: name, state, counts, applied })),
    sessions: sessions.map(({ id, root_task, main_peer_id, updated_at }) => ({
      session_id: id,
      task: oneLine(root_task, BRIEF.chars),
      owner: main_peer_id,
      updated_at,
    })),
  };
});

/** What ended in a span of time and has not been seen, and all that is still open however old it is. */
export const inbox = operation(
  z.object({
    since_ms: z
      .int()
      .positive()
      .default(12 * 3_600_000),
    all: listing.all,
    seen: z.boolean().default(false).describe('Also the results that have been seen'),
  }),
  async (engine, caller, { since_ms, all, seen }) => {
    const since = engine.now() - since_ms;
    const scope = scopeOf(caller, { all });
    const [plans, ended, open, choices, worktrees] = await Promise.all([
      listPlans(engine, caller, { all }),
      jobsIn(engine, scope, FINAL_STATES, INBOX_JOBS, since),
      jobsIn(engine, scope, UNFINISHED, INBOX_JOBS),
      listChoices(engine, caller, { all, limit: INBOX_JOBS }),
      waitingWorktrees(engine, caller, scope, INBOX_JOBS),
    ]);
    const jobs = [...ended, ...open].sort(newestFirst);
    const retried = new Set(jobs.map((job) => job.retry_of));
    // Starting and closing a subagent are news only when they fail.
    // A plan speaks for its own jobs, unless they are paused.
    const worthTelling = jobs.filter((job) =>
      job.parent?.kind === 'plan'
        ? job.state === 'delayed'
        : (job.kind === 'turn' && !job.joined) || job.kind === 'command' || job.error,
    );
    const news = worthTelling.filter(({ seen_at }) => seen || seen_at === undefined);
    const current = plans.filter(({ state, updated_at }) => state !== 'done' || Date.parse(updated_at) >= since);
    const pick = (...states: JobState[]) => news.filter((job) => states.includes(job.state));
    const delayed = pick('delayed');
    return {
      since: iso(since),
      choices,
      plans: await Promise.all(current.map(({ id }) => getPlan(engine, caller, { plan: id }))),
      worktrees,
      failed: pick('failed', 'timeout').map((job) => ({ ...summarizeJob(job), retried: retried.has(job.id) })),
      paused: (await pausesOf(engine, delayed)).map((pause) => ({
        cli: pause.cli,
        until: iso(pause.until),
        reason: pauseReason(pause),
      })),
      delayed: delayed.map(summarizeJob),
      unfinished: pick('running', 'queued', 'parked')
        .filter((job) => !job.choices.some(({ pending }) => pending))
        .map(summarizeJob),
      completed: pick('completed').map(summarizeJob),
      cancelled: pick('cancelled').map(summarizeJob),
      seen_left_out: worthTelling.length - news.length,
      usage: jobs.reduce((sum, job) => addUsage(sum, job.usage), NO_USAGE),
    };
  },
);

async function pausesOf(engine: Engine, jobs: Job[]): Promise<Pause[]> {
  const pauses = await engine.store.readAll([...new Set(jobs.map(pauseKeyOf))]);
  return pauses.filter(({ until }) => until > engine.now());
}
