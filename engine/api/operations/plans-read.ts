/** The operations that read plans, and wait for them. */
import { z } from 'zod';
import { iso, SquadError } from '../../base/index.ts';
import { sessionUsage } from '../../core/index.ts';
import {
  notSavedNotice,
  type Plan,
  type PlanEvent,
  SHOWN_DIFF_CHARS,
  scopeOf,
  waitOptionsOf,
} from '../../model/index.ts';
import {
  awaitNeed,
  awaitRest,
  findNode,
  findPlan,
  nextStep,
  planName,
  resultRecordOf,
  siteOf,
  standingOf,
  watchPlan,
} from '../../plans/index.ts';
import { keys } from '../../store/index.ts';
import { ANYONE } from '../definition/access.ts';
import { nextCursor, paging } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { describePlan, describeTask, packetText, planViews, summarizeTasks } from '../views/plan.ts';
import { planView, planWithTasks, taskView } from '../views/plan-shapes.ts';
import { texts, time, usage } from '../views/shapes.ts';

const waitMs = z.int().nonnegative().default(0);

export const listPlans = operation({
  summary: 'Plans, the latest changed first',
  route: 'GET /v1/plans',
  effect: 'reads',
  access: ANYONE,
  input: z.object(paging),
  output: z.object({ plans: z.array(planView), next_cursor: nextCursor }),
  run: (engine, caller, args) => planViews(engine, scopeOf(caller, args), args),
});

export const showPlan = operation({
  summary: 'A plan with its tasks in brief, or with full whole',
  route: 'GET /v1/plans/:plan',
  effect: 'reads',
  access: ANYONE,
  input: z.object({
    plan: planName,
    wait_ms: waitMs,
    until: z
      .enum(['needed', 'rest'])
      .default('needed')
      .describe('Until a task needs you, or until nothing more can run'),
    full: z.boolean().default(false),
  }),
  output: planWithTasks,
  run: async (engine, caller, args) => {
    const { id } = await findPlan(engine, caller, args.plan);
    const wait = args.until === 'rest' || args.wait_ms === 0 ? awaitRest : awaitNeed;
    const plan = await wait(engine, id, waitOptionsOf(caller, args.wait_ms));
    const tasks = args.full
      ? Promise.all(plan.nodes.map((node) => describeTask(engine, plan, node.id)))
      : summarizeTasks(engine, plan);
    return { plan: await describePlan(engine, plan), tasks: await tasks };
  },
});

/** Shows one task. With `wait_ms`, it first waits until the task needs the coordinator or is over. */
export const showTask = operation({
  summary: 'One task with its packet, evidence and diff',
  route: 'GET /v1/plans/:plan/tasks/:task',
  effect: 'reads',
  access: ANYONE,
  input: z.object({
    plan: planName,
    task: z.string(),
    wait_ms: waitMs,
    brief: z.boolean().default(false).describe('Leave the packet and the diff empty'),
  }),
  output: taskView.extend({ packet: z.string(), diff: z.string() }),
  run: async (engine, caller, args) => {
    const found = await findPlan(engine, caller, args.plan);
    const isAtRest = async (plan: Plan) => {
      const node = findNode(plan, args.task);
      const { state, asking } = await standingOf(engine, plan);
      return (!node.busy && !nextStep(node)) || state !== 'running' || asking.includes(node.id);
    };
    const plan = await watchPlan(engine, found.id, isAtRest, waitOptionsOf(caller, args.wait_ms));
    const task = await describeTask(engine, plan, args.task);
    if (args.brief) return { ...task, packet: '', diff: '' };
    return {
      ...task,
      packet: await packetText(engine, plan, task.id),
      diff: await engine.store.text(task.diff_artifact_id ?? ''),
    };
  },
});

export const diffPlan = operation({
  summary: "The changes of a plan's result, or of one task",
  route: 'GET /v1/plans/:plan/diff',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ plan: planName, task: z.string().optional() }),
  output: z.object({
    plan: z.string(),
    task: z.string().optional(),
    base: z.string(),
    head: z.string(),
    changed_files: texts,
    diff: z.string(),
  }),
  run: async (engine, caller, args) => {
    const plan = await findPlan(engine, caller, args.plan);
    const site = siteOf(engine, caller, plan);
    const between = async (base: string, head: string, task?: string) => {
      const { files, diff } = await engine.ports.git.diff(site, base, head, SHOWN_DIFF_CHARS);
      return { plan: plan.name, task, base, head, changed_files: files, diff };
    };
    if (args.task === undefined)
      return between(plan.base, await engine.ports.git.resultTip(site, resultRecordOf(plan)));
    const { id } = findNode(plan, args.task);
    const { subagent_id, evidence } = await engine.store.require(keys.task(plan.id, id));
    const worktree = subagent_id ? (await engine.store.require(keys.subagent(subagent_id))).worktree : undefined;
    if (!worktree) throw new SquadError('validation_error', `${plan.name}:${id} has not begun.`, 'Wait until it has.');
    // What was checked is what an acceptance would merge.
    const isChecked = evidence && ['needs_review', 'done'].includes(findNode(plan, id).status);
    if (isChecked) return between(evidence.base, evidence.commit, id);
    if (worktree.save_error && !worktree.fate) {
      const hint = `Mend the cause, then reopen the task. Its files are in ${worktree.path}.`;
      throw new SquadError(
        'git_failed',
        `${plan.name}:${id} has no diff yet. ${notSavedNotice(worktree.save_error)}`,
        hint,
      );
    }
    return between(worktree.base, worktree.head ?? worktree.base, id);
  },
});

export const planLog = operation({
  summary: "A plan's history",
  route: 'GET /v1/plans/:plan/log',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ plan: planName }),
  output: z.object({
    plan: z.string(),
    events: z.array(
      z.object({
        at: time,
        recorded_at: time,
        actor: z.string(),
        task: z.string().optional(),
        kind: z.string(),
        summary: z.string(),
        revision: z.string().optional(),
        evidence: texts,
      }),
    ),
    usage,
  }),
  run: async (engine, caller, args) => {
    const plan = await findPlan(engine, caller, args.plan);
    const events = (await engine.store.items(keys.planLog(plan.id))).map((json) => JSON.parse(json) as PlanEvent);
    return {
      plan: plan.name,
      events: events.map((event) => ({ ...event, at: iso(event.at), recorded_at: iso(event.recorded_at) })),
      usage: await sessionUsage(engine.store, plan.session_id),
    };
  },
});
