/** The records of a plan. A task goes: work, check, review, acceptance, integrate. Each step but acceptance is a job. */

import type { Usage } from '../../adapters/common/adapter.ts';
import { digest } from '../base/index.ts';
import type { Config } from '../config/index.ts';
import type { JobSettings } from './job.ts';
import type { TaskSpec } from './plan-spec.ts';
import type { Scope } from './scopes.ts';
import type { Recipient } from './session.ts';
import type { Guard, SubagentSpec } from './subagent.ts';
import type { Budget } from './usage.ts';
import type { Committed, Snapshot } from './worktree.ts';
import type { CommandRun } from './worktree-command.ts';

export const TASK_STATES = ['todo', 'in_progress', 'blocked', 'needs_review', 'done', 'cancelled'] as const;
export type TaskStatus = (typeof TASK_STATES)[number];

export const NEXT_STATES: Record<TaskStatus, TaskStatus[]> = {
  todo: ['in_progress', 'blocked', 'cancelled'],
  in_progress: ['todo', 'blocked', 'needs_review', 'cancelled'],
  blocked: ['todo', 'in_progress', 'cancelled'],
  needs_review: ['in_progress', 'blocked', 'done', 'cancelled'],
  done: ['todo', 'cancelled'],
  cancelled: ['todo'],
};

export type TaskStep = 'work' | 'check' | 'review' | 'integrate';

export interface TaskRef {
  plan_id: string;
  task_id: string;
}

/** All that scheduling needs of a task, so that a pass over a large plan reads one record. */
export interface TaskNode {
  id: string;
  status: TaskStatus;
  depends_on: string[];
  /** The fixed beginnings of its scope's entries. */
  roots: string[];
  resources: string[];
  /**
   * The step that it is in, or takes next. For a blocked task it is where a reopening goes on from, and without one
   * the task starts anew. A task that has not begun, is done or was cancelled has none.
   */
  step?: TaskStep | 'accept';
  /** Its job. While it has one, it holds its scope and resources. The outcome of an overruled job moves nothing on. */
  busy?: { job_id: string; is_overruled?: true };
}

/**
 * A graph of tasks in one repository, whose accepted work is merged into one result branch. The record holds what
 * scheduling needs of every task, in `nodes`. The rest of each task is a `Task` record of its own.
 */
export interface Plan extends Snapshot {
  id: string;
  name: string;
  host: string;
  session_id: string;
  scopes: Scope[];
  /** The result branch's latest commit. */
  head: string;
  /** The branch's tip before the result was rewritten, until the branch is known to have moved. */
  replaced?: string;
  /** The commit up to which the result is in the user's checkout. */
  applied?: string;
  committed?: Committed;
  /** The user's commits that had some of the result when it was synced onto them. */
  absorbed?: string[];
  /** The commit up to which it is in the draft. */
  drafted?: string;
  draft_url?: string;
  /** The commit that was pushed for it. */
  pushed?: string;
  /** It starts nothing but merges. */
  paused?: boolean;
  checks: string[];
  /** Some of its checks came in a tool call or over HTTP, so the user may never have read them. */
  has_unread_commands?: boolean;
  budget?: Budget;
  concurrency: number;
  /** The file that it names, which also serves the tasks that are added later. */
  rubric?: string;
  /** As they were when it was last added to. */
  settings: JobSettings;
  worktree: Config['worktree'];
  guard: Guard;
  /** Who added it, and so accepts in advance what `accept: checks` names. */
  coordinator: string;
  sender?: Recipient;
  /** It came from a backup, so its jobs wait for `squad jobs retry` until one of them has had it. */
  restored?: boolean;
  nodes: TaskNode[];
  /** What the coordinator said on accepting, the latest last. */
  memory: { task: string; note: string }[];
  created_at: number;
  updated_at: number;
}

/** A casting with its role's text stored apart. */
export type TaskRole = Omit<SubagentSpec, 'roleText'> & { role_id?: string };

/** One task of a plan: what was asked, who does and reviews it, and what has come of that so far. */
export interface Task {
  spec: TaskSpec;
  worker: TaskRole;
  reviewer?: TaskRole & { rubric: Rubric };
  /** How often it has been started from nothing. */
  starts: number;
  /** How many reviewers it has had. */
  reviews: number;
  subagent_id?: string;
  packet_id?: string;
  /** What its subagent is told next, until a turn with it has finished: one that stopped short may not have read it. */
  feedback?: string;
  /** Since the coordinator last spoke. */
  rounds: { repairs: number; reviews: number; rechecks?: number };
  report?: Report;
  evidence?: Evidence;
  /** The diff that the evidence is about. */
  diff_artifact_id?: string;
  /** The latest last. */
  scorecards: Scorecard[];
  /** The coordinator's word, kept while the merge is under way. */
  acceptance?: { by: string; note?: string };
  reviewed_by?: string;
  /** Why it is blocked. */
  blocker?: { reason: string };
  usage: Usage;
  history: { at: number; status: TaskStatus; actor: string; note?: string }[];
}

export interface PlanEvent {
  /** When it happened, which for a job is earlier than when it was recorded. */
  at: number;
  recorded_at: number;
  actor: string;
  task?: string;
  kind: 'plan' | 'status' | TaskStep | 'apply';
  summary: string;
  revision?: string;
  evidence: string[];
}

export function planId(host: string, repository: string, name: string): string {
  return `plan_${digest(JSON.stringify([host, repository, name.toLowerCase()]), 24)}`;
}

export function resultBranch({ name }: Pick<Plan, 'name'>): string {
  return `squad/${name}/result`;
}

export interface Report {
  /** `unstated` for a reply in plain prose, which is then the summary. */
  outcome: 'done' | 'partial' | 'blocked' | 'unstated';
  summary: string;
  changes: string[];
  checks: string[];
  assumptions: string[];
  next_action: string | null;
  /** The job whose reply it is. */
  job_id: string;
}

export type CheckResult = CommandRun['result'];

export interface Evidence {
  result: CheckResult;
  /** Why it is no pass, a sentence each. */
  faults: string[];
  commit: string;
  tree: string;
  base: string;
  changed_files: string[];
  outside_scope: string[];
  checks: CommandRun[];
  /** The plan's checks, on the combination. */
  integration?: CommandRun[];
}

export const ANSWER_RESULTS = ['pass', 'partial', 'fail', 'not_applicable', 'unknown'] as const;

export interface ReviewAnswer {
  id: string;
  result: (typeof ANSWER_RESULTS)[number];
  note?: string;
}

export interface Scorecard {
  /** Of all that it was given. While that is the same, it stands. */
  key: string;
  /** `could_not_run`: the reviewer gave no verdict. */
  result: 'pass' | 'fail' | 'could_not_run';
  summary: string;
  commit: string;
  reviewer: string;
  job_id: string;
  rubric: string;
  criteria: ReviewAnswer[];
  /** The rubric's answers that are not a plain pass. */
  gaps: ReviewAnswer[];
  score: { points: number; maximum: number };
  /** The files whose changes it was not handed in full. */
  unseen?: string[];
}

/** Its questions are stored apart, under `id`, which changes with any word of them. */
export interface Rubric {
  id: string;
  version: string;
}

export const TASK_ACTIONS = ['accept', 'revise', 'block', 'cancel', 'drop', 'reopen'] as const;

export type TaskAction = (typeof TASK_ACTIONS)[number];

export const PLAN_ACTIONS = ['sync', 'pause', 'resume', 'cancel', 'rm'] as const;

export type PlanAction = (typeof PLAN_ACTIONS)[number];
