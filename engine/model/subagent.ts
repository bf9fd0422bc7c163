import { findCli } from '../../adapters/catalog.ts';
import type { Cli, CliDefinition, Launch, Level, Usage } from '../../adapters/common/adapter.ts';
import type { ContextReading } from '../config/context/level.ts';
import type { Recipient } from '../core/notices.ts';
import type { Scope } from '../store/keys.ts';
import type { Guard } from '../turns/subagents/context-guard.ts';
import type { TaskRef } from './plan.ts';
import type { Worktree } from './worktree.ts';

/** A CLI with the options that it runs under, fixed when the subagent is made. */
export interface Setup {
  cli: string;
  definition: CliDefinition;
  profile: string;
  level: Level;
  /** A person has granted that level with a flag, beyond what the config gave. */
  is_granted?: true;
  model?: string;
  effort?: string;
  tools?: Launch['tools'];
}

export interface ContextSize extends ContextReading {
  last_compaction?: { trigger: 'auto' | 'manual' | 'unknown'; pre_tokens?: number; at: number };
  updated_at: number;
}

export interface Conversation {
  /** Rises with each handover. A keeper that holds an earlier one starts its CLI anew. */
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
  /** Of the diff that it was last handed. */
  diff_digest?: string;
}

export interface Subagent {
  id: string;
  session_id: string;
  alias: string;
  role: string;
  /** The agent's own text is stored apart, under the subagent's id. */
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
  /** `cwd` is then inside it. */
  worktree?: Worktree;
  /** Set if it does or reviews a task of a plan. */
  task?: TaskRef;
  /** Of the setup that its task asked for, which a fallback does not change and a new plan may. */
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
  /** Its unfinished jobs. Only the first may run. */
  mailbox: string[];
  /** Counts the runs of all its jobs, so that its keeper can refuse a stale order. */
  runs: number;
  latest_job_id?: string;
  /** The status that its last event told of. */
  announced?: string;
  usage: Usage;
  closed_at?: number;
  /** Set while a person has the conversation open in its own CLI. */
  held?: { token: string; since: number };
  created_at: number;
  last_seen_at: number;
}

export function cliOf({ cli, definition }: Pick<Setup, 'cli' | 'definition'>): Cli {
  const found = findCli(cli, definition);
  if (!found) throw new Error(`this version of Squad has no adapter for ${cli}`);
  return found;
}
