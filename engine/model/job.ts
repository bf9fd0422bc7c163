import type { Usage } from '../../adapters/common/adapter.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { type Problem, SquadError } from '../base/errors.ts';
import type { ContextReading } from '../config/context/level.ts';
import type { Budget } from '../core/budget.ts';
import type { Recipient } from '../core/notices.ts';
import type { Scope } from '../store/keys.ts';
import type { JobImage } from './image.ts';
import type { TaskRef } from './plan.ts';
import type { RunOutcome } from './run.ts';
import type { Conversation } from './subagent.ts';
import type { TurnChecks } from './turn-checks.ts';
import type { WorktreeCommand } from './worktree-command.ts';

export const OPEN_STATES = ['queued', 'running', 'delayed', 'parked'] as const;
export const FINAL_STATES = ['completed', 'failed', 'timeout', 'cancelled'] as const;
export const JOB_STATES = [...OPEN_STATES, ...FINAL_STATES] as const;
export type JobState = (typeof JOB_STATES)[number];

/** One run of the CLI for a job. It stays open through a park, since the CLI may still hold the question. */
export interface Attempt {
  run: number;
  /** The processor whose writes count. One that was replaced, after a freeze for instance, is refused. */
  owner: string;
  /** How far the keeper's journal has been recorded, in bytes. */
  cursor: number;
  worked_ms: number;
  started_at: number;
}

export interface PastAttempt {
  cli: string;
  started_at: number;
  ended_at: number;
  end: RunOutcome['end'];
  cause?: string;
  /** It counted against `settings.attempts`. */
  spent?: boolean;
}

/** The prompt on its way into the CLI. `sent` means that the CLI may or may not have saved it. */
export interface PromptDelivery {
  id: string;
  state: 'unsent' | 'sent' | 'saved';
  images?: JobImage[];
}

/** A choice that the job has raised, and how far its answer has come. */
export interface RaisedChoice {
  id: string;
  kind: 'question' | 'permission' | 'plan' | 'terminal';
  pending: boolean;
  /** The request that the CLI holds, if it asked through its protocol. */
  ask?: { run: number; id: number };
  /** The answer went to that request, or to the subagent's own tool call. */
  taken?: boolean;
  /** The answer was put in a message. */
  told?: boolean;
}

/** What has gone wrong for a job so far, as the retry policy counts it. */
export interface Setbacks {
  /** Crashes and server errors. Only these count against `settings.attempts`. */
  failures: number;
  /** Keepers that died. */
  recoveries: number;
  /** Attempts in a row that found the service offline or overloaded. */
  outages: number;
  /** When the present CLI first met that outage. */
  outage_since?: number;
  /** Usage limits. */
  limits: number;
  /** Errors in a row that workers threw while they handled the job, and the latest one's message. */
  errors?: number;
  last_error?: string;
}

/** The limits that a job runs under, fixed when it is accepted. */
export interface JobSettings {
  /** Working time in all. */
  timeout_ms: number;
  /** How long a turn may go without a sign of life. */
  stall_ms?: number;
  attempts: number;
  /** How many usage limits it waits out before it fails. */
  pauses?: number;
  with_refs?: boolean;
  /** What its whole session may spend. */
  budget?: Budget;
  /** What this job alone may spend: the rest of its task's budget. */
  allowance?: Budget;
}

export interface Job {
  id: string;
  kind: 'spawn' | 'turn' | 'close' | 'check' | 'integrate';
  state: JobState;
  session_id: string;
  subagent_id: string;
  alias: string;
  host: string;
  queue: string;
  scopes: Scope[];
  cli: string;
  profile: string;
  model?: string;
  /** Absent where the job only delivers the assignment. */
  message_id?: string;
  /** Those of its message, and then those of the steers that joined its turn. */
  images?: JobImage[];
  /** The start of the prompt, for listings. */
  summary: string;
  settings: JobSettings;
  /** How many subagents are above its own. */
  depth: number;
  /** At most `limit` jobs of one batch run at once, and only one of those with the same `place`. */
  batch?: { id: string; limit: number; place?: string };
  /** The directory in which this turn may change files. */
  writes_in?: string;
  sender?: Recipient;
  /** The task whose plan goes on when this job rests. */
  task?: TaskRef;
  /** For `check` and `integrate`. What came of it is stored apart, under the job's id. */
  chore?: WorktreeCommand;
  /** For a turn that is complete only once these pass. */
  checks?: TurnChecks;
  /** The turn in which its subagent resolves the conflicts that this job's merge left. */
  follow_up?: string;
  /** Its schema is stored apart, under the job's id. `faults` are those of the reply that was sent back for repair. */
  schema?: { faults?: string };
  /** It begins a new conversation, from a summary of the old. */
  fresh?: boolean;
  /** The name under which its sender's environment is kept on its host. */
  environment?: string;
  retry_of?: string;
  /** The record of its idempotency key, which is pruned with it. */
  key_record?: string;
  /** It heads its mailbox. */
  runnable: boolean;
  /** A steer or an interrupt, which went before the jobs that were waiting. */
  urgent?: boolean;
  /** Why it is delayed or was cancelled. */
  reason?: string;
  /** When a delayed job goes on. Without it, the job waits for `squad jobs retry`. */
  retry_at?: number;
  /** Where the pause that it is delayed by is stored. */
  pause_key?: string;
  /** Why it should stop. Only the processor ends a running job. */
  cancel_requested?: string;
  /** Set if Squad itself asked for that stop. The job then fails with this instead of being cancelled. */
  stopped_by?: Problem;
  /** Queued jobs whose messages should join this turn. */
  steers: string[];
  /** The messages that have joined this turn. An attempt that continues it repeats them. */
  steered?: string[];
  /** The job whose turn took this one's message. */
  joined?: string;

  /** The slot sets that it is in. */
  slots: string[];
  attempt?: Attempt;
  history: PastAttempt[];
  setbacks: Setbacks;
  /** The conversation that it left for a fallback, kept until a fallback has done anything. */
  left?: { cli: string; conversation: Conversation };
  /** The fallbacks that failed before they had done anything. This job does not try them again. */
  unfit?: string[];
  /** It was under way when the backup that it came from was taken, and has not run since. */
  restored?: boolean;
  /** Its next prompt gives the whole request again, to a conversation that may have had it already. */
  repeat?: boolean;
  /** Working time of the attempts that have ended. */
  worked_ms: number;
  delivery?: PromptDelivery;
  choices: RaisedChoice[];
  /** A message that came while it was parked, to go with the answers. */
  addendum_id?: string;

  output: { events: number; batches: number; tail: string; last_at?: number };
  /** The reply, or as much as there was. */
  reply_id?: string;
  error?: Problem;
  usage: Usage;
  /** The conversation's size when the job was last heard from. */
  context?: ContextReading;
  notices: string[];
  created_at: number;
  started_at?: number;
  /** When it last became `running`. */
  running_since?: number;
  finished_at?: number;
  /** When its result first reached a person or a main agent. */
  seen_at?: number;
}

const MAX_NOTICES = 10;
const NOTICE_CHARS = 1000;

export function isFinal(state: JobState): boolean {
  return (FINAL_STATES as readonly JobState[]).includes(state);
}

export function waitsForRetry({ state, retry_at }: { state: string; retry_at?: unknown }): boolean {
  return state === 'delayed' && retry_at === undefined;
}

export function statusOf({ state, choices }: Job): string {
  if (state !== 'parked') return isFinal(state) ? state : 'running';
  return choices.some(({ kind, pending }) => pending && kind === 'terminal')
    ? 'native_cli_blocked'
    : 'choice_requested';
}

export function addNotice(job: Job, text: string): void {
  const line = oneLine(text, NOTICE_CHARS);
  if (job.notices.includes(line)) return;
  // The earliest tend to be about the setup and the latest about the outcome, so the middle gives way.
  if (job.notices.length >= MAX_NOTICES) job.notices.splice(MAX_NOTICES / 2, 1);
  job.notices.push(line);
}

export function foundJob(id: string, job: Job | undefined): Job {
  if (job) return job;
  throw new SquadError('job_not_found', `There is no job ${oneLine(id, 80)}.`, 'See `squad jobs ls --all`.');
}
