/** The kinds of job, as they are stored. What each does is in the folder of its feature, as a `JobKind`. */

import type { Level } from '../../adapters/common/adapter.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { SquadError, stepTo } from '../base/index.ts';
import type { JobImage } from './image.ts';
import type { JobBase, SubagentJobBase } from './job.ts';
import type { Conversation } from './subagent.ts';
import type { TurnChecks } from './turn-checks.ts';
import type { WorkflowJob } from './workflow.ts';
import type { WorktreeCommand } from './worktree-command.ts';

export type Job = SubagentJob | CommandJob | WorkflowJob;
export type SubagentJob = TurnJob | SpawnJob | CloseJob | SyncJob | TaskJob;

/** One request to a subagent's CLI, with the answers, steers and repairs that it takes to finish. */
export interface TurnJob extends SubagentJobBase {
  kind: 'turn';
  /** The message with the request. It is absent where the turn only delivers the subagent's assignment. */
  message_id?: string;
  /** The images of its message, and then those of the steers that joined it. */
  images?: JobImage[];
  /** The name under which its sender's environment is kept on its host. */
  environment?: string;
  /** The batch that it belongs to. At most `limit` of its jobs run at once, and only one for each `place`. */
  batch?: { id: string; limit: number; place?: string };
  /** The directory in which it may change files. */
  writes_in?: string;
  /** The commits of its worktree before and after it, if it has changed files there. */
  changed?: { from: string; to: string };
  /** It failed because its work could not be committed. */
  is_unsaved?: true;
  /** The checks that must pass before it is complete. */
  checks?: TurnChecks;
  /** Set if the reply must fit a schema, stored under the job's id. `faults` says why a reply was sent back. */
  schema?: { faults?: string };
  /** It begins a new conversation, from a summary of the old. */
  fresh?: boolean;
  delivery?: PromptDelivery;
  /** Its next prompt gives the whole request again, to a conversation that may have had it already. */
  repeat?: boolean;
  /** The id of a message that came while the job was parked. It is delivered with the answers. */
  addendum_id?: string;
  /** The queued jobs whose messages should join this turn. */
  steers: string[];
  /** The messages that have joined this turn. An attempt that continues it repeats them. */
  steered?: string[];
  /** The turn that this job's message was steered into. */
  joined?: string;
  /** The conversation that the job left for a fallback. It is kept until a fallback has done any work. */
  left?: { cli: string; conversation: Conversation };
  /** The fallbacks that failed before they had done anything. This job does not try them again. */
  unfit?: string[];
}

/** The prompt on its way into the CLI. `sent` means that the CLI may or may not have saved it. */
export interface PromptDelivery {
  id: string;
  state: 'unsent' | 'sent' | 'saved';
  images?: JobImage[];
}

/** Starts a subagent's CLI and opens its conversation, with no prompt. */
export interface SpawnJob extends SubagentJobBase {
  kind: 'spawn';
}

/** Ends a subagent's keeper for good, on the subagent's own host. */
export interface CloseJob extends SubagentJobBase {
  kind: 'close';
}

/** Merges what is new in the user's checkout into a subagent's worktree. */
export interface SyncJob extends SubagentJobBase {
  kind: 'sync';
  /** The turn in which the subagent resolves the conflicts that the merge left. */
  follow_up?: string;
}

/** Checks the work of a plan's task, or merges it into the plan's result. What it finds is stored under its id. */
export interface TaskJob extends SubagentJobBase {
  kind: 'check' | 'integrate';
  chore: WorktreeCommand;
}

/** Runs one shell command, with no subagent. Its standard output and error are stored under its id. */
export interface CommandJob extends JobBase {
  kind: 'command';
  command: string;
  cwd: string;
  /** What it may write: nothing, its project, or anything. */
  level: Exclude<Level, 'prompt'>;
  /** It may be run again from the start if a crash cuts it off. */
  rerun: boolean;
  /** How many runs it has been given. */
  runs: number;
  /** Its present run has started the command, which may therefore have changed something. */
  has_begun?: true;
  /** The command's exit code, or null if a signal ended it. */
  exit_code?: number | null;
}

export function hasSubagent(job: Job): job is SubagentJob {
  return 'subagent_id' in job;
}

/** The name of the keeper that a job runs in, and of that keeper's folder in the home. */
export function keeperOf(job: Job): string {
  return hasSubagent(job) ? job.subagent_id : job.id;
}

/** Who a job's work is with, as results and events tell it. All three are null for a job without a subagent. */
export function subagentFields(job: Job) {
  if (!hasSubagent(job)) return { subagent_id: null, alias: null, cli: null };
  return { subagent_id: job.subagent_id, alias: job.alias, cli: job.cli };
}

export function foundJob(id: string, job: Job | undefined): Job {
  if (job) return job;
  throw new SquadError(
    'job_not_found',
    `There is no job ${oneLine(id, 80)}.`,
    `See ${stepTo('jobs.list', { all: true })}.`,
  );
}

export function asTurn(job: Job): TurnJob | undefined {
  return job.kind === 'turn' ? job : undefined;
}
export type JobOfKind<Kind, J extends Job = Job> = J extends unknown ? (Kind extends J['kind'] ? J : never) : never;
