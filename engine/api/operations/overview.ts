/** The state of the work at a glance, for whoever comes back to it. */

import { z } from 'zod';
import { oneLine } from '../../../adapters/text/text.ts';
import { iso } from '../../base/index.ts';
import { type Engine, openJobIds } from '../../core/index.ts';
import {
  addUsage,
  FINAL_STATES,
  hasSubagent,
  isAsking,
  type Job,
  type JobState,
  NO_USAGE,
  OPEN_STATES,
  type Pause,
  pauseReason,
  type Scope,
  scopeOf,
} from '../../model/index.ts';
import { failingReceivers } from '../../notifications/index.ts';
import { isFinished, isLive } from '../../plans/index.ts';
import { countActiveSchedules } from '../../schedules/index.ts';
import { keys, listWorkers, type Selection } from '../../store/index.ts';
import { pauseKeyOf } from '../../turns/index.ts';
import { ANYONE } from '../definition/access.ts';
import { all } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { choiceRow, pendingChoiceRows } from '../views/choice.ts';
import { jobRow, jobRows, jobSummary, summarizeJob } from '../views/job.ts';
import { describePlan, planViews, summarizeTasks } from '../views/plan.ts';
import { planView, planWithTasks } from '../views/plan-shapes.ts';
import { schedulesOfNote, scheduleView } from '../views/schedule.ts';
import { sessionViews } from '../views/session.ts';
import { problem, time, usage } from '../views/shapes.ts';
import { subagentView, subagentViews } from '../views/subagent.ts';
import { waitingWorktree, waitingWorktrees } from '../views/waiting-worktrees.ts';

const UNFINISHED: JobState[] = ['parked', 'running', 'delayed', 'queued'];

const failing = z
  .array(z.object({ receiver: z.string(), since: time, reason: z.string() }))
  .describe('The receivers of notifications whose latest try failed');

const BRIEF = { unfinished: 25, finished: 10, subagents: 15, choices: 8, sessions: 5, chars: 100 };

/** The most jobs of one state that the inbox reads. It is far more than a night's work. */
const INBOX_JOBS = 5000;
const INBOX_PLANS = 50;

async function jobsIn(
  { store }: Engine,
  scope: Scope,
  states: readonly JobState[],
  selection: Selection<Job>,
): Promise<Job[]> {
  return (await Promise.all(states.map((state) => store.newest(keys.jobs(scope, state), keys.job, selection)))).flat();
}

/** A run speaks for its steps, which would crowd everything else out of a short list. */
const isNoStep = ({ parent }: Job) => parent?.kind !== 'workflow';

const newestFirst = (a: Job, b: Job) => (b.finished_at ?? b.created_at) - (a.finished_at ?? a.created_at);

/** Lists a repository's work in brief. It is how a main agent that has lost its ids finds them again. */
export const overview = operation({
  summary: "A repository's jobs, subagents, choices, plans and sessions in brief",
  route: 'GET /v1/overview',
  effect: 'reads',
  access: ANYONE,
  input: z.object({}),
  output: z.object({
    jobs: z.array(
      jobRow
        .pick({
          job_id: true,
          state: true,
          status: true,
          alias: true,
          cli: true,
          prompt: true,
          asks: true,
          paused_until: true,
          reason: true,
          retry_at: true,
        })
        .extend({ error: problem.shape.code.optional() }),
    ),
    subagents: z.array(
      subagentView
        .pick({ alias: true, status: true, asks: true, paused_until: true, session_id: true })
        .extend({ subagent_id: z.string(), cli: z.string() }),
    ),
    choices: z.array(choiceRow),
    plans: z.array(planView.pick({ state: true, counts: true, applied: true }).extend({ plan: z.string() })),
    sessions: z.array(z.object({ session_id: z.string(), task: z.string(), owner: z.string(), updated_at: time })),
  }),
  run: async (engine, caller) => {
    const scope = scopeOf(caller, {});
    const [{ plans }, unfinished, finished, { subagents }, { choices }, { sessions }] = await Promise.all([
      planViews(engine, scope, { limit: BRIEF.sessions }),
      jobsIn(engine, scope, UNFINISHED, { limit: BRIEF.unfinished, where: isNoStep }),
      jobsIn(engine, scope, FINAL_STATES, { limit: BRIEF.finished, where: isNoStep }),
      subagentViews(engine, scope, { limit: BRIEF.subagents }),
      pendingChoiceRows(engine, scope, { limit: BRIEF.choices }),
      sessionViews(engine, scope, { limit: BRIEF.sessions }),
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
  },
});

export const inbox = operation({
  summary: 'What has ended lately and not been seen, and all that is still open',
  route: 'GET /v1/inbox',
  effect: 'reads',
  access: ANYONE,
  input: z.object({
    since_ms: z
      .int()
      .positive()
      .default(12 * 3_600_000),
    all,
    seen: z.boolean().default(false).describe('Also the results that have been seen'),
  }),
  output: z.object({
    since: time,
    choices: z.array(choiceRow),
    plans: z.array(planWithTasks),
    worktrees: z.array(waitingWorktree),
    failed: z.array(jobSummary.extend({ retried: z.boolean() })),
    paused: z.array(z.object({ cli: z.string(), until: time, reason: z.string() })),
    delayed: z.array(jobSummary),
    unfinished: z.array(jobSummary),
    completed: z.array(jobSummary),
    cancelled: z.array(jobSummary),
    schedules: z.array(scheduleView.extend({ summary: z.string().describe('What there is to know') })),
    failing_receivers: failing,
    seen_left_out: z.int(),
    usage,
  }),
  run: async (engine, caller, { since_ms, all, seen }) => {
    const since = engine.now() - since_ms;
    const scope = scopeOf(caller, { all });
    const [plans, ended, open, { choices }, worktrees] = await Promise.all([
      engine.store.newest(keys.plans(scope), keys.plan, { limit: INBOX_PLANS }),
      jobsIn(engine, scope, FINAL_STATES, { limit: INBOX_JOBS, since }),
      jobsIn(engine, scope, UNFINISHED, { limit: INBOX_JOBS }),
      pendingChoiceRows(engine, scope, { limit: INBOX_JOBS }),
      waitingWorktrees(engine, caller, scope, INBOX_JOBS),
    ]);
    const jobs = [...ended, ...open].sort(newestFirst);
    const retried = new Set(jobs.map((job) => job.retry_of));
    // Starting and closing a subagent are news only when they fail.
    // A run speaks for its steps, and a plan for its jobs unless they are paused.
    const worthTelling = jobs.filter((job) => {
      if (!isNoStep(job)) return false;
      if (job.parent?.kind === 'plan') return job.state === 'delayed';
      return (job.kind === 'turn' && !job.joined) || !hasSubagent(job) || job.error;
    });
    const news = worthTelling.filter(({ seen_at }) => seen || seen_at === undefined);
    const current = plans.filter((plan) => !isFinished(plan) || isLive(plan) || plan.updated_at >= since);
    const pick = (...states: JobState[]) => news.filter((job) => states.includes(job.state));
    const summarize = (job: Job) => summarizeJob(engine, job);
    const delayed = pick('delayed');
    return {
      since: iso(since),
      choices,
      plans: await Promise.all(
        current.map(async (plan) => ({
          plan: await describePlan(engine, plan),
          tasks: await summarizeTasks(engine, plan),
        })),
      ),
      worktrees,
      failed: pick('failed', 'timeout').map((job) => ({ ...summarize(job), retried: retried.has(job.id) })),
      paused: (
        await pausesOf(
          engine,
          open.filter(({ state }) => state === 'delayed'),
        )
      ).map((pause) => ({
        cli: pause.cli,
        until: iso(pause.until),
        reason: pauseReason(pause),
      })),
      delayed: delayed.map(summarize),
      unfinished: pick('running', 'queued', 'parked')
        .filter((job) => !isAsking(job))
        .map(summarize),
      completed: pick('completed').map(summarize),
      cancelled: pick('cancelled').map(summarize),
      schedules: await schedulesOfNote(engine, scope, since),
      failing_receivers: await failingReceivers(engine),
      seen_left_out: worthTelling.length - news.length,
      // A run's usage is that of its steps.
      usage: jobs.filter(hasSubagent).reduce((sum, job) => addUsage(sum, job.usage), NO_USAGE),
    };
  },
});

async function pausesOf(engine: Engine, jobs: Job[]): Promise<Pause[]> {
  const pauses = await engine.store.readAll([...new Set(jobs.map(pauseKeyOf))]);
  return pauses.filter(({ until }) => until > engine.now());
}

export const hostLoad = operation({
  summary: "The workers of every host, and this host's open jobs and usage limits",
  route: 'GET /v1/status',
  effect: 'reads',
  access: ANYONE,
  input: z.object({}),
  output: z.object({
    host: z.string(),
    workers: z.array(z.object({ pid: z.int(), host: z.string() })),
    jobs: z.record(z.string(), z.int()).describe('How many are in each open state'),
    paused: z.array(z.object({ cli: z.string(), until: time, cause: z.string() })),
    schedules: z.int().describe('How many have a slot to come'),
    failing_receivers: failing,
  }),
  run: async (engine) => {
    const { store, host } = engine;
    const open = (await store.readAll((await openJobIds(store)).map(keys.job))).filter((job) => job.host === host);
    const counts = OPEN_STATES.map((state) => [state, open.filter((job) => job.state === state).length]);

    const pauses = await store.readAll<Pause>(await store.keysLike(keys.pause(host, '*')));
    return {
      host,
      workers: await listWorkers(engine.store),
      jobs: Object.fromEntries(counts),
      paused: pauses
        .filter(({ until }) => until > Date.now())
        .map(({ cli, cause, until }) => ({ cli, until: iso(until), cause })),
      schedules: await countActiveSchedules(store, host),
      failing_receivers: await failingReceivers(engine),
    };
  },
});
