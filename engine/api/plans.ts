/** Reading plans, and waiting for them. */
import { z } from 'zod';
import { SquadError } from '../base/errors.ts';
import { iso } from '../base/ids.ts';
import { listing } from '../core/sessions.ts';
import { scopeOf, waitOptionsOf } from '../model/caller.ts';
import type { Plan, PlanEvent } from '../model/plan.ts';
import { findNode, findPlan, planName } from '../plans/find.ts';
import { resultRecordOf, siteOf } from '../plans/result.ts';
import { nextStep } from '../plans/schedule.ts';
import { awaitNeed, awaitRest, standingOf, watchPlan } from '../plans/wait.ts';
import { keys } from '../store/keys.ts';
import { operation } from './operation.ts';
import { describePlan, describeTask, packetText, summarizeTasks } from './views/plan.ts';
import { SHOWN_DIFF_CHARS } from './worktrees.ts';

const waitMs = z.int().nonnegative().default(0);

export const listPlans = operation(
  z.object({ all: listing.all, limit: listing.limit }),
  async (engine, caller, { all, limit }) => {
    const plans = await engine.store.newest(keys.plans(scopeOf(caller, { all })), keys.plan, { limit });
    return Promise.all(plans.map((plan) => describePlan(engine, plan)));
  },
);

/** A plan with its tasks in brief, or with `full` whole. */
export const getPlan = operation(
  z.object({
    plan: planName,
    wait_ms: waitMs,
    until: z
      .enum(['needed', 'rest'])
      .default('needed')
      .describe('Until a task needs you, or until nothing more can run'),
    full: z.boolean().default(false),
  }),
  async (engine, caller, args) => {
    const { id } = await findPlan(engine, caller, args.plan);
    const wait = args.until === 'rest' || args.wait_ms === 0 ? awaitRest : awaitNeed;
    const plan = await wait(engine, id, waitOptionsOf(caller, args.wait_ms));
    const tasks = args.full
      ? Promise.all(plan.nodes.map((node) => describeTask(engine, plan, node.id)))
      : summarizeTasks(engine, plan);
    return { plan: await describePlan(engine, plan), tasks: await tasks };
  },
);

/** One task, with its packet and diff. The wait ends when the task needs the coordinator, or is over. */
export const getTask = operation(
  z.object({ plan: planName, task: z.string(), wait_ms: waitMs }),
  async (engine, caller, args) => {
    const found = await findPlan(engine, caller, args.plan);
    const isAtRest = async (plan: Plan) => {
      const node = findNode(plan, args.task);
      const { state, asking } = await standingOf(engine, plan);
      return (!node.busy && !nextStep(node)) || state !== 'running' || asking.includes(node.id);
    };
    const plan = await watchPlan(engine, found.id, isAtRest, waitOptionsOf(caller, args.wait_ms));
    const task = await describeTask(engine, plan, args.task);
    return {
      ...task,
      packet: await packetText(engine, plan, task.id),
      diff: await engine.store.text(task.diff_artifact_id ?? ''),
    };
  },
);

/** The result branch as it stands, or the work of one task. */
export const diffPlan = operation(
  z.object({ plan: planName, task: z.string().optional() }),
  async (engine, caller, args) => {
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
    return isChecked
      ? between(evidence.base, evidence.commit, id)
      : between(worktree.base, worktree.head ?? worktree.base, id);
  },
);

export const planLog = operation(z.object({ plan: planName }), async (engine, caller, args) => {
  const plan = await findPlan(engine, caller, args.plan);
  const events = (await engine.store.items(keys.planLog(plan.id))).map((json) => JSON.parse(json) as PlanEvent);
  const { usage } = await describePlan(engine, plan);
  return {
    plan: plan.name,
    events: events.map((event) => ({ ...event, at: iso(event.at), recorded_at: iso(event.recorded_at) })),
    usage,
  };
});
