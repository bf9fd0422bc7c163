import { z } from 'zod';
import { SquadError } from '../../engine/errors.ts';
import { parseArguments } from '../../engine/input/arguments.ts';
import { keepsZero } from '../../engine/input/placeholders.ts';
import { addTasks } from '../../engine/plans/add.ts';
import { applyPlan } from '../../engine/plans/apply.ts';
import { getPlan, getTask, listPlans } from '../../engine/plans/read.ts';
import { decideTask, TASK_ACTIONS } from '../../engine/plans/update.ts';
import type { PlanView, TaskSummary } from '../../engine/plans/view.ts';
import { fits } from '../results/envelope.ts';
import type { Answer, Tool } from './tool.ts';

const texts = z.array(z.string());
const budget = z.object({ cost_usd: z.number() }).partial();

/** What the list of tools shows of a plan. The engine takes every field of the file format. */
const listedPlan = z.object({
  plan: z.string().describe('A short name. Adding to it again adds tasks'),
  checks: texts.optional().describe('Commands run on the combined result at each acceptance'),
  budget: budget.optional(),
  tasks: z.array(
    z
      .object({
        id: z.string(),
        title: z.string(),
        objective: z.string(),
        acceptance: texts,
        cli: z.string(),
        agent: z.string(),
        scope: texts.describe('Paths or globs that it may change'),
        resources: texts.describe('Held exclusively'),
        depends_on: texts,
        checks: texts.describe('Commands that Squad runs itself'),
        expect_changes: z.boolean(),
        reviewer: z.object({ cli: z.string(), rounds: z.int() }).partial(),
        accept: z.enum(['manual', 'checks']).describe('checks: done once they and the reviewer pass'),
      })
      .partial()
      .required({ id: true, objective: true, acceptance: true }),
  ),
});

const reading = z.object({
  plan: z.string().optional().describe('Without it, the list of plans'),
  task: keepsZero(z.string()).optional().describe('One task, with its packet, report, evidence and diff'),
  wait_ms: z.int().nonnegative().default(0).describe('Wait until nothing more can run, or that task needs you'),
});

const updating = z.object({
  plan: z.string(),
  task: keepsZero(z.string()).optional(),
  action: z
    .enum([...TASK_ACTIONS, 'apply'])
    .describe("apply takes no task: it brings the plan's result into the checkout"),
  note: z.string().optional().describe('For revise, what to change. Later tasks are told the note of an accept'),
});

export const PLAN_TOOLS: Tool[] = [
  {
    name: 'add_tasks',
    description:
      'Run a plan in this git repository. Each task gets a worktree; Squad checks its scope and runs its checks, and merges it once you accept it. The checkout is untouched until apply.',
    effect: 'acts',
    schema: listedPlan,
    run: async (engine, caller, args) => planAnswer(await addTasks(engine, caller, args as Record<string, unknown>)),
  },
  {
    name: 'get_tasks',
    description: "A plan's tasks, each with its status and next_action, or one task whole.",
    effect: 'reads',
    schema: reading,
    async run(engine, caller, raw) {
      const { plan, task, wait_ms } = parseArguments(reading, raw);
      if (!plan) return { value: { plans: await listPlans(engine, caller, {}) } };
      if (task) return { value: await getTask(engine, caller, { plan, task, wait_ms }) };
      return planAnswer(await getPlan(engine, caller, { plan, wait_ms }));
    },
  },
  {
    name: 'update_task',
    description:
      'Decide on a task after reading its evidence and diff. An accepted task is merged only if its status is then done.',
    effect: 'acts',
    schema: updating,
    async run(engine, caller, raw) {
      const { plan, task, action, note } = parseArguments(updating, raw);
      if (action === 'apply' && task !== undefined) {
        const hint = 'Leave task out, and cancel first whatever should not be accepted.';
        throw new SquadError(
          'validation_error',
          "The action apply takes no task: it applies all of the plan's result.",
          hint,
        );
      }
      if (action === 'apply') return { value: await applyPlan(engine, caller, { plan }) };
      if (!task) throw new SquadError('validation_error', `The action ${action} needs task.`, 'Give the id of a task.');
      return { value: await decideTask(engine, caller, { plan, task, action, note }) };
    },
  },
];

/** In a large plan, the tasks that need the coordinator come first, so that they are not the ones that are cut. */
function planAnswer<Result extends { plan: PlanView; tasks: TaskSummary[] }>(result: Result): Answer {
  const next = result.plan.state === 'running' ? 'The plan goes on. Call get_tasks with wait_ms.' : undefined;
  if (fits({ next, ...result })) return { value: { next, ...result } };
  const order = ['blocked', 'needs_review', 'in_progress', 'todo', 'cancelled', 'done'];
  const tasks = result.tasks
    .toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status))
    .map(({ id, status, blocker }) => ({ id, status, blocker: blocker ?? undefined }));
  return { value: { next, ...result, tasks } };
}
