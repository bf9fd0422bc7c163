import { z } from 'zod';
import type { PlanView, TaskSummary } from '../../client/engine.ts';
import type { InputOf } from '../../client/index.ts';
import { keepsZero, parseArguments, SquadError } from '../../engine/base/index.ts';
import { PLAN_ACTIONS, TASK_ACTIONS } from '../../engine/model/index.ts';
import { fits, type ToolAnswer } from '../results/envelope.ts';
import type { Tool } from './tool.ts';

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
  wait_ms: z.int().nonnegative().default(0).describe('Wait until you are needed, or nothing more can run'),
  until: z.enum(['needed', 'rest']).optional(),
});

const updating = z.object({
  plan: z.string(),
  task: keepsZero(z.string()).optional(),
  action: z
    .enum([...new Set([...TASK_ACTIONS, ...PLAN_ACTIONS, 'diff', 'apply'] as const)])
    .describe(
      'drop: unmerge a task. Without task: apply (into the checkout), sync (onto its HEAD), pause, resume, cancel, rm, diff',
    ),
  note: z.string().optional().describe('For revise, what to change. Later tasks are told the note of an accept'),
  commit: z.union([z.boolean(), z.string()]).optional(),
  cli: z.string().optional().describe('For reopen'),
});

/** The schema that the list of tools shows. `commit` is a string there, as some main agents take only one type. */
const listedUpdate = updating.extend({
  commit: z.string().optional().describe('For apply, "true" to commit. For accept, the sha that you read'),
});

export const PLAN_TOOLS: Tool[] = [
  {
    name: 'add_tasks',
    description:
      'Run a plan in this git repository. Each task gets a worktree; Squad checks its scope and runs its checks, and merges it once you accept it. The checkout is untouched until apply.',
    effect: 'acts',
    schema: listedPlan,
    run: async (squad, args) => planAnswer(await squad.plans.add(args as InputOf<'plans.add'>)),
  },
  {
    name: 'get_tasks',
    description: "A plan's tasks, each with its status and next_action, or one task whole.",
    effect: 'reads',
    schema: reading,
    async run(squad, raw) {
      const { plan, task, wait_ms, until } = parseArguments(reading, raw);
      if (!plan) return { value: { plans: (await squad.plans.list()).plans } };
      if (task) return { value: await squad.tasks.show({ plan, task, wait_ms }) };
      return planAnswer(await squad.plans.show({ plan, wait_ms, until }));
    },
  },
  {
    name: 'update_task',
    description:
      'Decide on a task after reading its evidence and diff. An accepted task is merged only if its status is then done.',
    effect: 'acts',
    schema: listedUpdate,
    async run(squad, raw) {
      const { plan, task, action, note, commit, cli } = parseArguments(updating, raw);
      if (action === 'diff') return { value: await squad.plans.diff({ plan, task }) };
      const ofTask = TASK_ACTIONS.find((known) => known === action);
      if (ofTask && task) {
        const seen = action === 'accept' && commit ? String(commit) : undefined;
        return {
          value: await squad.tasks.decide({
            plan,
            task,
            action: ofTask,
            note,
            commit: seen,
            cli: action === 'reopen' ? cli : undefined,
          }),
        };
      }
      if (task !== undefined) {
        const hint = 'Leave task out, and cancel or drop first whatever should not be in it.';
        throw new SquadError('validation_error', `The action ${action} takes no task: it is for the whole plan.`, hint);
      }
      // The cast is safe, because the operation also reads a flag that is given as text.
      if (action === 'apply') return { value: await squad.plans.apply({ plan, commit: commit as boolean }) };
      const ofPlan = PLAN_ACTIONS.find((known) => known === action);
      if (ofPlan) return { value: await squad.plans.steer({ plan, action: ofPlan }) };
      throw new SquadError('validation_error', `The action ${action} needs task.`, 'Give the id of a task.');
    },
  },
];

/** Gives a plan's result. If it is too large, the tasks that need the coordinator come first, so they are not cut. */
function planAnswer<Result extends { plan: PlanView; tasks: TaskSummary[] }>(result: Result): ToolAnswer {
  const { state, needs_you } = result.plan;
  const first = needs_you.length > 0 ? 'See to the tasks in needs_you, or add until "rest" to wait past them. ' : '';
  const next = state === 'running' ? `The plan goes on. ${first}Call get_tasks with wait_ms.` : undefined;
  if (fits({ next, ...result })) return { value: { next, ...result } };
  const order = ['blocked', 'needs_review', 'in_progress', 'todo', 'cancelled', 'done'];
  const tasks = result.tasks
    .toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status))
    .map(({ id, status, blocker }) => ({ id, status, blocker: blocker ?? undefined }));
  return { value: { next, ...result, tasks } };
}
