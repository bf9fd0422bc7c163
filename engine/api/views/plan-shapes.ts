import { z } from 'zod';
import { ANSWER_RESULTS, PLAN_ACTIONS, TASK_ACTIONS, TASK_STATES } from '../../model/index.ts';
import { heldUpFields } from './held-up.ts';
import { budget, checkResult, commandRun, texts, time, usage } from './shapes.ts';

const taskStatus = z.enum(TASK_STATES);

export const planView = z
  .object({
    id: z.string(),
    name: z.string(),
    state: z.enum(['running', 'waiting', 'paused', 'done']).describe('waiting: nothing can run until someone acts'),
    actions: z.array(z.enum([...PLAN_ACTIONS, 'apply'])).describe('What can be done with it now'),
    paused: z.boolean(),
    needs_you: texts.describe('The tasks that wait for a decision or an answer'),
    counts: z.record(z.string(), z.int()).describe('How many tasks have each status'),
    repository: z.string(),
    host: z.string(),
    session_id: z.string(),
    branch: z.string(),
    base: z.string(),
    head: z.string(),
    applied: z.boolean(),
    draft_url: z.string().optional(),
    checks: texts,
    budget: budget.nullable(),
    usage,
    updated_at: time,
  })
  .meta({ id: 'Plan' });

export const taskSummary = z
  .object({
    id: z.string(),
    plan: z.string(),
    title: z.string(),
    status: taskStatus,
    actions: z.array(z.enum(TASK_ACTIONS)).describe('The decisions that can be made on it now'),
    step: z.enum(['work', 'check', 'review', 'integrate']).nullable().describe('What its job is doing'),
    job_id: z.string().nullable(),
    ...heldUpFields,
    cli: z.string(),
    depends_on: texts,
    accept: z.enum(['manual', 'checks']),
    commit: z.string().nullable(),
    reviewed_by: z.string().nullable(),
    blocker: z.string().nullable(),
    next_action: z.string().nullable(),
    usage,
  })
  .meta({ id: 'TaskSummary' });

const reviewAnswers = z.array(
  z.object({ id: z.string(), result: z.enum(ANSWER_RESULTS), note: z.string().optional() }),
);

const evidence = z
  .object({
    result: checkResult,
    faults: texts,
    commit: z.string(),
    tree: z.string(),
    base: z.string(),
    changed_files: texts,
    outside_scope: texts,
    checks: z.array(commandRun),
    integration: z.array(commandRun).optional().describe("The plan's checks, on the combination"),
    review: z
      .object({
        result: checkResult,
        summary: z.string(),
        commit: z.string(),
        reviewer: z.string(),
        job_id: z.string(),
        rubric: z.string(),
        criteria: reviewAnswers,
        gaps: reviewAnswers,
        score: z.object({ points: z.number(), maximum: z.number() }),
        unseen: texts.optional(),
      })
      .optional(),
  })
  .meta({ id: 'Evidence' });

const who = z
  .object({ cli: z.string(), agent: z.string(), model: z.string(), effort: z.string(), fallback: texts })
  .partial();

export const taskView = z
  .object({
    ...who.shape,
    ...taskSummary.shape,
    profile: z.string().optional(),
    objective: z.string(),
    acceptance: texts,
    scope: texts,
    resources: texts,
    checks: texts,
    rounds: z.number(),
    expect_changes: z.boolean(),
    reviewer: who.extend({ rounds: z.number().optional() }).optional(),
    budget: budget.extend({ timeout: z.number().optional() }),
    subagent_id: z.string().nullable(),
    base: z.string().nullable(),
    branch: z.string().nullable(),
    path: z.string().nullable(),
    left_behind: texts,
    changed_files: texts,
    diff_artifact_id: z.string().nullable(),
    report: z
      .object({
        outcome: z.enum(['done', 'partial', 'blocked', 'unstated']),
        summary: z.string(),
        changes: texts,
        checks: texts,
        assumptions: texts,
        next_action: z.string().nullable(),
        job_id: z.string(),
      })
      .nullable(),
    evidence: evidence.nullable(),
    history: z.array(z.object({ at: time, status: taskStatus, actor: z.string(), note: z.string().optional() })),
  })
  .meta({ id: 'Task' });

export const planWithTasks = z.object({ plan: planView, tasks: z.array(z.union([taskView, taskSummary])) });

export type PlanView = z.output<typeof planView>;
export type TaskSummary = z.output<typeof taskSummary>;
export type TaskView = z.output<typeof taskView>;
