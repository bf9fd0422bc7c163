import type { Usage } from '../../adapters/common/adapter.ts';
import { iso } from '../base/index.ts';
import type { ContextReading, ContextSettings, LedgerSettings, Setup, Thresholds } from '../config/index.ts';
import type { TaskRef } from './plan.ts';
import type { Scope } from './scopes.ts';
import type { Recipient } from './session.ts';
import { hasChanges, type Worktree } from './worktree.ts';

export interface ContextSize extends ContextReading {
  last_compaction?: { trigger: 'auto' | 'manual' | 'unknown'; pre_tokens?: number; at: number };
  updated_at: number;
}

export interface Conversation {
  /** The conversation's number, which rises with each handover. A keeper that holds an earlier one restarts its CLI. */
  generation: number;
  native_id?: string;
  /** The CLI is known to have saved something, so losing the conversation would lose context. */
  established: boolean;
  /** The CLI has worked in it. It is established once that job ends, however it ends. */
  worked?: boolean;
  /** Why this conversation replaces an earlier one. */
  handover?: string;
  /** The model that the CLI says it uses. */
  model?: string;
  context?: ContextSize;
  /** A hash of the last diff that this reviewer was sent, so that an unchanged diff is not sent again. */
  diff_digest?: string;
}

/**
 * One conversation in one CLI, known by an alias, on one host. Its unfinished jobs wait in its mailbox and run one at a
 * time, in the order sent. A fallback or a fresh start replaces its conversation, and it stays the same subagent.
 */
export interface Subagent {
  id: string;
  session_id: string;
  alias: string;
  role: string;
  /** The named agent that it runs as. The agent's own text is stored apart, under the subagent's id. */
  agent?: { name: string; diff: boolean };
  host: string;
  cwd: string;
  /** The listings that show it and its jobs. */
  scopes: Scope[];
  setup: Setup;
  /** What to hand over to when the CLI hits a usage limit, in order. */
  fallback: Setup[];
  conversation: Conversation;
  guard: Guard;
  /** Its own checkout, if it has one. `cwd` is then inside it. */
  worktree?: Worktree;
  /** Set if it does or reviews a task of a plan. */
  task?: TaskRef;
  /** A hash of the setup that its task asked for. A fallback does not change it, and a new version of the plan may. */
  casting?: string;
  /** The subagents above it, from the root down. */
  ancestors: string[];
  descendants?: string[];
  /** How many more generations it may start. */
  max_depth: number;
  /** The main agent that started it, which hears when its context is full. */
  spawner?: Recipient;
  /** The message that it was spawned with, delivered with its first turn. */
  assignment_id?: string;
  /** One of its requests had images, which a new conversation must then be given. */
  has_images?: true;
  /** The credentials that its requests have quoted, by their variables' names. Notifications hide them. */
  quoted_secrets?: Record<string, string>;
  /** Its unfinished jobs. Only the first may run. */
  mailbox: string[];
  /** How many runs all its jobs have had. The count lets its keeper refuse a stale order. */
  runs: number;
  latest_job_id?: string;
  /** The status that its latest event announced. */
  announced?: string;
  usage: Usage;
  closed_at?: number;
  /** Set while a person has the conversation open in its own CLI. */
  held?: { token: string; since: number };
  created_at: number;
  last_seen_at: number;
}

/** Who a subagent is, apart from where and when it works: its CLI, profile, fallbacks and agent. */
export interface SubagentSpec extends Pick<Subagent, 'setup' | 'fallback' | 'agent' | 'max_depth'> {
  /** Its agent's own text. */
  roleText?: string;
  /** Its agent must not work in the user's checkout. */
  needsWorktree?: boolean;
}

/** A subagent's context settings, copied from its latest sender, whose variables and project a worker does not have. */
export type Guard = Thresholds & LedgerSettings & Pick<ContextSettings, 'models'>;

/** Whether it is idle, with changes in a worktree that may still be applied. A plan reports its own tasks. */
export function hasWaitingWork(subagent: Subagent): boolean {
  const { worktree, task, mailbox } = subagent;
  if (!worktree || worktree.fate || task || mailbox.length > 0) return false;
  return hasChanges(worktree) && !isSurelyApplied(subagent, worktree);
}

/** Whether the record alone shows that all of the work is applied. `applied` need not be a saved commit. */
export function isSurelyApplied({ runs }: Subagent, worktree: Worktree): boolean {
  const { applied, base, head = base, is_edited, save_error } = worktree;
  return applied !== undefined && !is_edited && !save_error && (applied === head || runs === 1);
}

export function describeTelemetry({ conversation: { context }, usage }: Subagent) {
  if (!context) return null;
  const { tokens, window, compactions, last_compaction: last, updated_at } = context;
  const { input_tokens, cached_input_tokens, output_tokens } = usage;
  return {
    usage: { input_tokens, cached_input_tokens, output_tokens, total_tokens: tokens, context_window_tokens: window },
    compaction_count: compactions,
    last_compaction: last && { trigger: last.trigger, pre_tokens: last.pre_tokens, occurred_at: iso(last.at) },
    updated_at: iso(updated_at),
  };
}
