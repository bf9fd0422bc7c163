/**
 * Work that goes on after its call, as a task of the MCP tasks extension. The host polls it, and wakes its model when
 * it ends. A task ends when its work does, and also when that work has a question for the main agent, since a model
 * sees nothing of a task but its result. The call that answers the question begins the next task.
 *
 * All that a task needs is in its id and in Squad's store. What is kept here only spares the model a repetition.
 */
import type { CallToolResult, InputResponses } from '@modelcontextprotocol/server';
import type { DetailedTask, Task } from '@modelcontextprotocol/server/ext/tasks';
import type { Squad } from '../client/index.ts';
import { iso, MAX_BATCH_TASKS, problemOf } from '../engine/base/index.ts';
import { type Delivery, errorResult } from './delivery.ts';
import type { Host } from './host.ts';
import type { Link } from './link.ts';
import { formsFor, inputRequestsOf, storeAnswers } from './permission-forms.ts';
import { decisionOn, type Standing, type ToolAnswer, type Work } from './results/answer.ts';
import { toolResult } from './results/envelope.ts';
import { firstTaskId, laterTaskId, workOf } from './task-ids.ts';
import { lookAt, resultOf } from './task-looks.ts';

const POLL_MS = { least: 1000, perJob: 50 };
/** How long a poll waits for the stack to start. The next poll goes on waiting. */
const START_MS = 20_000;
/** A task that has not been polled for this long wakes nobody, so its news goes back to the notices. */
const ABANDONED_MS = 60_000;
/** How many ended tasks keep their outcome. A host has no reason to ask for an older one. */
const OUTCOMES_KEPT = 100;

const UNFOLLOWED =
  'Your answer has this work followed again. If you give none, or someone else was first, call wait_subagent with the ids that have not ended.';

interface OpenTask {
  id: string;
  work: Work;
  createdAt: string;
  /** What its result must add, since the model saw nothing of what came before. */
  notices: string[];
  /** The permission requests that were put to the user. True for one whose form came back with no answer. */
  forms: Map<string, boolean>;
  endedJobs: Set<string>;
  abandonment?: NodeJS.Timeout;
  /** The request that is being served. The next one waits for it, so that a task never has two outcomes. */
  turn: Promise<unknown>;
}

export class Tasks {
  private readonly open = new Map<string, OpenTask>();
  private readonly outcomes = new Map<string, DetailedTask>();

  constructor(
    private readonly link: Link,
    private readonly delivery: Delivery,
  ) {}

  /** Begins the task that follows what a call has left going. Gives undefined if open tasks follow all of that. */
  begin(answer: ToolAnswer, notices: string[]): Task | undefined {
    const { standing, isStart, recap = [] } = answer;
    const work = standing && this.unfollowed(this.withInterrupted(standing.work, answer));
    if (!work) return undefined;
    const isFirst = isStart && !this.outcomes.has(firstTaskId(work)) && !this.open.has(firstTaskId(work));
    const task = this.follow(isFirst ? firstTaskId(work) : laterTaskId(work), work);
    task.notices.push(...recap, ...notices);
    return { ...describe(task), status: 'working' };
  }

  openIds(): string[] {
    return [...this.open.keys()];
  }

  /** Gives undefined for a task that does not exist, or not for this caller. */
  async get(id: string, host: Host): Promise<DetailedTask | undefined> {
    return this.serve(id, async (task) => {
      const working = (statusMessage?: string) => ({ ...describe(task), status: 'working' as const, statusMessage });
      // A poll is nobody's wish to undo `squad down`.
      if (await this.link.isStopped()) return working('Squad is stopped. The work goes on at its next start.');
      try {
        await this.link.open(START_MS);
        return (await this.advance(task, host)) ?? working();
      } catch (error) {
        const { kind, message } = problemOf(error);
        if (kind === 'unavailable') return working(message);
        if (kind === 'not_found') return void this.forget(task);
        return this.end(task, { status: 'completed', result: errorResult(error) });
      }
    });
  }

  /** Takes the user's answers to the task's own permission requests. */
  async update(id: string, responses: InputResponses, host: Host): Promise<boolean> {
    return this.act(id, async (task) => {
      if (!this.link.mayAsk(host)) return;
      // The form may have come from the server before this one.
      const { permissions } = await lookAt(this.link.asOnlooker(), task.work, task.endedJobs);
      const isOwn = (key: string) => task.forms.has(key) || permissions.some(({ choice_id }) => choice_id === key);
      const keys = Object.keys(responses).filter(isOwn);
      const { unanswered, notices } = await storeAnswers(this.link.asUser(host), keys, responses);
      for (const key of unanswered) task.forms.set(key, true);
      task.notices.push(...notices);
    });
  }

  /** Cancels the task's jobs, or its plan's unfinished tasks. */
  async cancel(id: string, host: Host): Promise<boolean> {
    return this.act(id, async (task) => {
      const { work } = task;
      const squad = this.link.asModel(host);
      if ('plan' in work) await squad.plans.steer({ ...work, action: 'cancel' });
      else await Promise.all(work.job_ids.map((job_id) => squad.jobs.cancel({ job_id })));
      this.end(task, { status: 'cancelled' });
    });
  }

  /** Looks at the work, and gives the task's new status unless it just goes on. */
  private async advance(task: OpenTask, host: Host): Promise<DetailedTask | undefined> {
    const squad = this.link.asModel(host, { maxWaitMs: 0 });
    const others = [...this.open.values()].filter((other) => other !== task && this.delivery.awaited.has(other.id));
    const standing = await lookAt(
      squad,
      task.work,
      task.endedJobs,
      others.flatMap(({ work }) => jobsOf(work)),
    );
    this.forgetDecided(standing);
    if (this.isOver(task, standing, host)) {
      const answer = await resultOf('plan' in task.work ? this.link.asModel(host, { maxWaitMs: 1 }) : squad, task.work);
      // Someone may have answered between the two reads.
      if (answer.standing && !this.isOver(task, answer.standing, host)) return undefined;
      return this.end(task, { status: 'completed', result: await this.deliver(task, squad, answer) });
    }
    const forms = await formsFor(squad, this.forUser(task, standing, host), true);
    if (Object.keys(forms).length === 0) return undefined;
    for (const key of Object.keys(forms)) task.forms.set(key, false);
    // A host does not poll a task while its form is open.
    clearTimeout(task.abandonment);
    return { ...describe(task), status: 'input_required', inputRequests: inputRequestsOf(forms) } as DetailedTask;
  }

  /** The permission requests that go to the user. The others are questions for the main agent. */
  private forUser({ forms }: OpenTask, { permissions }: Standing, host: Host) {
    return this.link.mayAsk(host) ? permissions.filter(({ choice_id }) => !forms.get(choice_id)) : [];
  }

  /** Whether the main agent has a question that is new to it, or nothing is left that goes on or waits for the user. */
  private isOver(task: OpenTask, standing: Standing, host: Host): boolean {
    const forUser = this.forUser(task, standing, host);
    const forModel = standing.permissions.filter((request) => !forUser.includes(request));
    const questions = [...standing.questions, ...forModel.map(({ choice_id }) => choice_id)];
    if (questions.some((question) => !this.delivery.asked.has(question))) return true;
    return !standing.isGoing && forUser.length === 0;
  }

  private async deliver({ work, notices }: OpenTask, squad: Squad, answer: ToolAnswer): Promise<CallToolResult> {
    const isRepeat = 'job_ids' in work && answer.jobs?.every(({ job_id }) => this.delivery.given.has(job_id));
    if (jobsOf(work).length > 1 && answer.standing?.isGoing) notices.push(UNFOLLOWED);
    if (!isRepeat) return this.delivery.result(squad, answer, { notices });
    const results = answer.jobs?.map(({ job_id, status }) => ({ job_id, status }));
    const next = 'Another call has given you this result already. wait_subagent gives it again.';
    return toolResult({ next, results, notices: notices.length > 0 ? notices : undefined }, answer.failed);
  }

  /** A plan's task that needs no decision any more is news when it next needs one. */
  private forgetDecided({ work, questions }: Standing): void {
    if (!('plan' in work)) return;
    for (const question of this.delivery.asked.keys())
      if (question.startsWith(decisionOn(work.plan, '')) && !questions.includes(question))
        this.delivery.asked.delete(question);
  }

  /** Adds the rest of what a question had interrupted, such as the other jobs of a batch. */
  private withInterrupted(work: Work, { answered, value }: ToolAnswer): Work {
    const { asked, given } = this.delivery;
    const direct = answered === undefined ? undefined : asked.get(answered);
    // A run may have started the plan that asks, and then the run is what the main agent follows. The job that asks is only a step.
    if ('plan' in work) return direct && !jobsOf(direct).includes(String(value.job_id)) ? direct : work;
    // A message can answer a question too, and then the call names only the job.
    const sharing = [...asked.values()].filter((other) => jobsOf(other).some((id) => work.job_ids.includes(id)));
    const others = [...sharing, ...(direct ? [direct] : [])].flatMap(jobsOf).filter((id) => !given.has(id));
    return { job_ids: [...new Set([...work.job_ids, ...others])].slice(0, MAX_BATCH_TASKS) };
  }

  private unfollowed(work: Work): Work | undefined {
    const followed = [...this.open.values()].filter(({ id }) => this.delivery.awaited.has(id)).map((task) => task.work);
    if ('plan' in work) return followed.some((other) => 'plan' in other && other.plan === work.plan) ? undefined : work;
    const job_ids = work.job_ids.filter((id) => !followed.some((other) => jobsOf(other).includes(id)));
    return job_ids.length > 0 ? { job_ids } : undefined;
  }

  /** Runs a request that changes a task's work. Gives false if there is no such task. */
  private async act(id: string, change: (task: OpenTask) => Promise<void>): Promise<boolean> {
    const known = await this.serve(id, async (task) => {
      try {
        await this.link.open(START_MS);
        await change(task);
        return { ...describe(task), status: 'working' };
      } catch (error) {
        if (problemOf(error).kind !== 'not_found') throw error;
        return void this.forget(task);
      }
    });
    return known !== undefined;
  }

  /** Runs one request for an open task, or gives the outcome of one that has ended. */
  private async serve(id: string, request: (task: OpenTask) => Promise<DetailedTask | undefined>) {
    const work = workOf(id);
    // A subagent is never given a task, so none is its own.
    if (!work || this.link.isSubagent) return undefined;
    if (this.outcomes.has(id)) return this.outcomes.get(id);
    const task = this.open.get(id) ?? this.follow(id, work);
    this.notePolled(task);
    const served = task.turn.then(() => this.outcomes.get(id) ?? request(task));
    task.turn = served.catch(() => {});
    return served;
  }

  private follow(id: string, work: Work): OpenTask {
    const task: OpenTask = {
      id,
      work,
      createdAt: iso(Date.now()),
      notices: [],
      forms: new Map(),
      endedJobs: new Set(),
      turn: Promise.resolve(),
    };
    this.open.set(id, task);
    this.notePolled(task);
    return task;
  }

  private notePolled(task: OpenTask): void {
    this.delivery.awaited.set(task.id, jobsOf(task.work));
    clearTimeout(task.abandonment);
    task.abandonment = setTimeout(() => this.delivery.awaited.delete(task.id), ABANDONED_MS).unref();
  }

  private end(task: OpenTask, outcome: { status: 'cancelled' } | { status: 'completed'; result: CallToolResult }) {
    const ended = { ...describe(task), ...outcome } as DetailedTask;
    this.forget(task);
    this.outcomes.set(task.id, ended);
    for (const id of [...this.outcomes.keys()].slice(0, -OUTCOMES_KEPT)) this.outcomes.delete(id);
    return ended;
  }

  private forget({ id }: OpenTask): void {
    this.open.delete(id);
    this.delivery.awaited.delete(id);
  }
}

const jobsOf = (work: Work) => ('job_ids' in work ? work.job_ids : []);

function describe({ id, work, createdAt }: OpenTask) {
  const pollIntervalMs = Math.max(POLL_MS.least, POLL_MS.perJob * jobsOf(work).length);
  return { taskId: id, createdAt, lastUpdatedAt: iso(Date.now()), ttlMs: null, pollIntervalMs };
}
