/** The operations by which a coordinator adds a plan, decides on it, and takes its result. */

import { z } from 'zod';
import { keepsZero, MAX_NOTE_CHARS } from '../../base/index.ts';
import type { Engine } from '../../core/index.ts';
import { PLAN_ACTIONS, planJsonSchema, planSchema, TASK_ACTIONS } from '../../model/index.ts';
import {
  addPlan,
  decideOnTask,
  findPlan,
  planName,
  planText,
  planWithoutFile,
  readPlanText,
  STEER,
  shipResult,
} from '../../plans/index.ts';
import { coordinatorOnly } from '../definition/access.ts';
import { operation } from '../definition/operation.ts';
import { describePlan, describeTask, summarizeTasks } from '../views/plan.ts';
import { planView, taskSummary, taskView } from '../views/plan-shapes.ts';
import { commits, texts } from '../views/shapes.ts';

const added = z.object({
  plan: planView.extend({ stops_at: texts.describe('The tasks that will wait to be accepted') }),
  added: texts,
  changed: texts,
  tasks: z.array(taskSummary),
  notices: texts,
});

async function describeAdded(engine: Engine, { plan, ...news }: Awaited<ReturnType<typeof addPlan>>) {
  const tasks = await summarizeTasks(engine, plan);
  const manual = tasks.filter(
    ({ accept, status }) => accept === 'manual' && status !== 'done' && status !== 'cancelled',
  );
  return { plan: { ...(await describePlan(engine, plan)), stops_at: manual.map(({ id }) => id) }, ...news, tasks };
}

export const addTasks = operation({
  summary: 'Add a plan, or tasks to one',
  route: 'POST /v1/plans',
  effect: 'acts',
  access: coordinatorOnly(() => 'add a plan'),
  needsDirectory: true,
  input: planSchema,
  inputJsonSchema: planJsonSchema,
  output: added,
  async run(engine, caller, value) {
    const hint = 'Correct the plan and add it again. Nothing was stored.';
    return describeAdded(engine, await addPlan(engine, caller, planWithoutFile(value, hint)));
  },
});

export const addPlanText = operation({
  summary: 'Add a plan from the text of its file',
  route: 'POST /v1/plans/text',
  effect: 'acts',
  access: coordinatorOnly(() => 'add a plan'),
  needsDirectory: true,
  input: z.object(planText),
  output: added,
  run: async (engine, caller, args) =>
    describeAdded(engine, await addPlan(engine, caller, readPlanText(args), { profile: args.profile })),
});

export const steerPlan = operation({
  summary: 'Sync, pause, resume, cancel or remove a plan',
  route: 'POST /v1/plans/:plan/actions/:action',
  effect: 'acts',
  access: coordinatorOnly(({ action }: { action: string }) => `${action} a plan`),
  input: z.object({ plan: planName, action: z.enum(PLAN_ACTIONS) }),
  output: z.object({ plan: planView, summary: z.string().describe('What was done'), notices: texts }),
  async run(engine, caller, { plan: name, action }) {
    const { plan, summary, notices = [] } = await STEER[action](engine, caller, await findPlan(engine, caller, name));
    return { plan: await describePlan(engine, plan), summary, notices };
  },
});

export const decideTask = operation({
  summary: 'Accept, revise, block, cancel, drop or reopen a task',
  route: 'POST /v1/plans/:plan/tasks/:task/:action',
  effect: 'acts',
  access: coordinatorOnly(({ action }: { action: string }) => `${action} the tasks of a plan`),
  input: z.object({
    plan: planName,
    task: z.string(),
    action: z.enum(TASK_ACTIONS),
    note: z.string().trim().max(MAX_NOTE_CHARS).optional(),
    commit: z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^[0-9a-f]{7,64}$/, "must be a commit's id, or at least its first 7 characters")
      .optional()
      .describe('For accept: the commit that you have seen. Any other is refused'),
    cli: z.string().trim().optional().describe('For reopen: the CLI that goes on with it'),
    wait_ms: keepsZero(z.int().nonnegative())
      .optional()
      .describe('How long to wait for the merge, or for its job to stop'),
  }),
  output: taskView.extend({ notices: texts }),
  async run(engine, caller, decision) {
    const { plan, id, notices } = await decideOnTask(engine, caller, decision);
    return { ...(await describeTask(engine, plan, id)), notices };
  },
});

export const applyPlan = operation({
  summary: "Bring a plan's accepted work into the checkout, or into a draft pull request",
  route: 'POST /v1/plans/:plan/apply',
  effect: 'acts',
  access: coordinatorOnly(() => "apply a plan's result"),
  input: z.object({
    plan: planName,
    commit: z.boolean().default(false).describe('Also commit it, with one commit for each task'),
    draft_pr: z.boolean().default(false),
    head: z.string().optional().describe('The head of the diff that you have seen. Any other result is refused'),
  }),
  output: z.object({
    plan: planView,
    status: z.enum(['applied', 'nothing_to_apply', 'draft_opened', 'draft_updated']),
    changed_files: texts.optional(),
    commits: commits.optional(),
    url: z.string().optional(),
    unfinished: texts,
    notices: texts,
  }),
  async run(engine, caller, args) {
    const shipped = await shipResult(engine, caller, await findPlan(engine, caller, args.plan), args);
    return { ...shipped, plan: await describePlan(engine, shipped.plan) };
  },
});
