import { z } from 'zod';
import type { InputOf, Squad } from '../../client/index.ts';
import { keepsZero, parseArguments, SquadError } from '../../engine/base/index.ts';
import { PLAN_ACTIONS, TASK_ACTIONS } from '../../engine/model/index.ts';
import { decisionOn, type ToolAnswer } from '../results/answer.ts';
import { leanAnswer, withoutEmpty } from '../results/lean.ts';
import { nextStepOfPlan, planAnswer, standingOfPlan } from '../results/plans.ts';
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
    async run(squad, args) {
      const added = await squad.plans.add(args as InputOf<'plans.add'>);
      // A plan's id comes from its name, which can be used again, so not even its first task has that id alone.
      return { ...planAnswer(added), recap: added.notices };
    },
  },
  {
    name: 'get_tasks',
    description: "A plan's tasks, each with its status and next_action, or one task whole.",
    effect: 'reads',
    schema: reading,
    async run(squad, raw) {
      const { plan, task, wait_ms, until } = parseArguments(reading, raw);
      if (!plan) {
        const { plans } = await squad.plans.list();
        return { value: { plans: plans.map(withoutEmpty) }, whole: { plans } };
      }
      if (task) return leanAnswer(await squad.tasks.show({ plan, task, wait_ms }));
      return awaitPlan(squad, { plan, wait_ms, until });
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
        const by = action === 'reopen' ? cli : undefined;
        const decided = await squad.tasks.decide({ plan, task, action: ofTask, note, commit: seen, cli: by });
        const recap = [`After your ${action}, the task ${decided.id} was ${decided.status}.`, ...decided.notices];
        return withStanding(squad, plan, { ...leanAnswer(decided), recap }, decided.id);
      }
      if (task !== undefined) {
        const hint = 'Leave task out, and cancel or drop first whatever should not be in it.';
        throw new SquadError('validation_error', `The action ${action} takes no task: it is for the whole plan.`, hint);
      }
      // The cast is safe, because the operation also reads a flag that is given as text.
      if (action === 'apply') return leanAnswer(await squad.plans.apply({ plan, commit: commit as boolean }));
      const ofPlan = PLAN_ACTIONS.find((known) => known === action);
      if (ofPlan) {
        const steered = await squad.plans.steer({ plan, action: ofPlan });
        const answer = { ...leanAnswer(steered), recap: steered.notices };
        return ofPlan === 'resume' ? withStanding(squad, plan, answer) : answer;
      }
      throw new SquadError('validation_error', `The action ${action} needs task.`, 'Give the id of a task.');
    },
  },
];

async function awaitPlan(squad: Squad, wait: InputOf<'plans.show'>): Promise<ToolAnswer> {
  const answer = planAnswer(await squad.plans.show(wait));
  if (!wait.wait_ms) return { ...answer, standing: answer.standing && { ...answer.standing, isGoing: false } };
  return { ...answer, waitAgain: (later) => awaitPlan(later, wait) };
}

/** Adds how the plan stands after a change, which may have let it go on. */
async function withStanding(squad: Squad, plan: string, answer: ToolAnswer, task?: string): Promise<ToolAnswer> {
  // The change is made, so a failure here must not look like a refusal.
  const now = await squad.plans.show({ plan }).catch(() => undefined);
  if (!now) return answer;
  return {
    ...answer,
    value: { next: nextStepOfPlan(now.plan), ...answer.value },
    // The result does not show what the plan's other tasks ask.
    standing: { ...standingOfPlan(now), questions: [], permissions: [] },
    answered: task && decisionOn(now.plan.id, task),
  };
}
