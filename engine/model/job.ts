import type { Usage } from '../../adapters/common/adapter.ts';
import { oneLine } from '../../adapters/text/text.ts';
import type { Problem } from '../base/index.ts';
import type { Config, ContextReading } from '../config/index.ts';
import type { RunOutcome } from './run.ts';
import type { Starter } from './schedule.ts';
import type { Scope } from './scopes.ts';
import type { Recipient } from './session.ts';
import type { Slot } from './slots.ts';
import type { Budget } from './usage.ts';

export const OPEN_STATES = ['queued', 'running', 'delayed', 'parked'] as const;
export const FINAL_STATES = ['completed', 'failed', 'timeout', 'cancelled'] as const;
export const JOB_STATES = [...OPEN_STATES, ...FINAL_STATES] as const;
export type JobState = (typeof JOB_STATES)[number];

/**
 * What every job has, whatever its kind. A job is one stored request. It waits in line for its slots, runs in one or
 * more attempts, may park on questions, and ends in exactly one of the final states. `job-kinds.ts` has the kinds.
 */
export interface JobBase {
  id: string;
  state: JobState;
  session_id: string;
  host: string;
  /** The name of its BullMQ queue. */
  queue: string;
  /** The listings that show it. */
  scopes: Scope[];
  parent?: Parent;
  started_by?: Starter;
  /** The main agent that is told when the job ends or asks. */
  sender?: Recipient;
  /** The start of what was asked, for listings. */
  summary: string;
  settings: JobSettings;
  /** The earlier job that this one retries. */
  retry_of?: string;
  /** The latest job that retries this one. */
  retried_by?: string;
  /** The record of its idempotency key, which is pruned with it. */
  key_record?: string;

  /** Nothing is ahead of it in a mailbox, so it may run once it has its slots. */
  runnable: boolean;
  /** Its place in the line for slots: the time of its acceptance, made unique. If absent, `created_at` is used. */
  order?: number;
  /** The slots that it waits in line for. */
  lane?: Slot[];
  /** The keys of the slots that it holds. */
  slots: string[];
  /** Why it is delayed or was cancelled. */
  reason?: string;
  /** When a delayed job goes on. Without a time, it waits until someone retries it. */
  retry_at?: number;
  /** The key of the pause that it is delayed by. */
  pause_key?: string;
  /** Why it should stop. Only its processor ends a running job. */
  cancel_requested?: string;
  /** Set if Squad itself asked for that stop. The job then fails with this problem instead of being cancelled. */
  stopped_by?: Problem;
  /** It was under way when the backup that it came from was taken, and has not run since. */
  restored?: boolean;

  attempt?: Attempt;
  history: PastAttempt[];
  setbacks: Setbacks;
  /** The working time of the attempts that have ended. */
  worked_ms: number;
  choices: RaisedChoice[];
  /** The children that are parked, for a job that speaks for them. Their questions count as its own. */
  parked_children?: string[];
  /** It has a question open, and is not parked because it has other work to go on with. */
  asks_at_work?: true;
  /** How much it has printed, and the end of that. The log itself is stored apart. */
  output: { events: number; batches: number; tail: string; last_at?: number };
  /** The message that holds its reply, or as much of one as there was. */
  reply_id?: string;
  error?: Problem;
  usage: Usage;
  notices: string[];

  created_at: number;
  started_at?: number;
  /** When it last became `running`. */
  running_since?: number;
  finished_at?: number;
  /** When its result first reached a person or a main agent. */
  seen_at?: number;
}

/** What a job is a part of. A parent is woken when the job comes to rest, and a job that stops takes its children along. */
export type Parent =
  | { kind: 'job'; id: string }
  | { kind: 'workflow'; id: string; step: string }
  | { kind: 'plan'; id: string; task: string };

/** A job that is addressed to a subagent. It waits in that subagent's mailbox, and runs in its keeper. */
export interface SubagentJobBase extends JobBase {
  subagent_id: string;
  alias: string;
  cli: string;
  profile: string;
  model?: string;
  /** How many subagents are above its own. */
  depth: number;
  /** It is a steer or an interrupt, which went before the jobs that were waiting. */
  urgent?: boolean;
  /** The size of the conversation when the job was last heard from. */
  context?: ContextReading;
}

/** One run of a job in a keeper. It stays open through a park, since the CLI may still hold the question. */
export interface Attempt {
  /** The keeper's number for this run. */
  run: number;
  /** The processor whose writes count. One that was replaced, after a freeze for instance, is refused. */
  owner: string;
  /** How far the keeper's journal has been recorded, in bytes. */
  cursor: number;
  worked_ms: number;
  started_at: number;
}

export interface PastAttempt {
  cli?: string;
  started_at: number;
  ended_at: number;
  end: RunOutcome['end'];
  cause?: string;
  /** It counted against `settings.attempts`. */
  spent?: boolean;
  /** What the job had used in all when this attempt ended. */
  used?: Usage;
}

/** A choice that the job has raised, and how far its answer has come. */
export interface RaisedChoice {
  id: string;
  kind: 'question' | 'permission' | 'plan' | 'terminal';
  pending: boolean;
  /** The request that the keeper holds open, if the question came through a protocol and not in a reply. */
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
  /** Usage limits that it has met. */
  limits: number;
  /** Errors in a row that workers threw while they handled the job, and the latest one's message. */
  errors?: number;
  last_error?: string;
}

/** The limits that a job runs under. They are fixed when it is accepted. */
export interface JobSettings {
  /** How long it may work in all. */
  timeout_ms: number;
  /** How long it may go without a sign of life. */
  stall_ms?: number;
  attempts: number;
  /** How many usage limits it waits out before it fails. */
  pauses?: number;
  /** The artifacts and jobs that its message names are sent along with it. */
  with_refs?: boolean;
  /** What its whole session may spend. */
  budget?: Budget;
  /** What this job alone may spend, which is the rest of its task's or its schedule's budget. */
  allowance?: Budget;
}

const MAX_NOTICES = 10;
const NOTICE_CHARS = 1000;

export function jobSettingsOf({ limits, context_policy }: Config, timeoutMs?: number): JobSettings {
  const hasBudget = (limits.cost_usd ?? limits.tokens) !== undefined;
  return {
    timeout_ms: timeoutMs ?? limits.timeout,
    stall_ms: limits.stall,
    attempts: limits.attempts,
    with_refs: context_policy.default === 'with_refs' || undefined,
    budget: hasBudget ? { cost_usd: limits.cost_usd, tokens: limits.tokens } : undefined,
  };
}

export function isFinal(state: JobState): boolean {
  return (FINAL_STATES as readonly JobState[]).includes(state);
}

/** Whether a job may start now: nothing is ahead of it, and it has the slots that it needs. */
export function isReady({ state, runnable, lane }: JobBase): boolean {
  return state === 'queued' && runnable && !lane;
}

export function isDelayOver({ state, retry_at }: JobBase, now: number): boolean {
  return state === 'delayed' && retry_at !== undefined && retry_at <= now;
}

export function waitsForRetry({ state, retry_at }: { state: string; retry_at?: unknown }): boolean {
  return state === 'delayed' && retry_at === undefined;
}

export function isAsking({ choices, parked_children = [] }: JobBase): boolean {
  return parked_children.length > 0 || choices.some(({ pending }) => pending);
}

/** Whether whoever waits for the job should now be shown a question. */
export function waitsForAnswer(job: JobBase): boolean {
  return job.state === 'parked' || (job.asks_at_work === true && !job.cancel_requested);
}

/** The id of its parent, if that is a job. */
export function jobAbove({ parent }: JobBase): string | undefined {
  return parent?.kind === 'plan' ? undefined : parent?.id;
}

/** The coarser word for a job's state that callers act on. */
export function statusOf(job: JobBase): string {
  const { state, choices } = job;
  if (!waitsForAnswer(job)) return isFinal(state) ? state : 'running';
  return choices.some(({ kind, pending }) => pending && kind === 'terminal')
    ? 'native_cli_blocked'
    : 'choice_requested';
}

export function addNotice(job: JobBase, text: string): void {
  const line = oneLine(text, NOTICE_CHARS);
  if (job.notices.includes(line)) return;
  // The earliest tend to be about the setup and the latest about the outcome, so the middle gives way.
  if (job.notices.length >= MAX_NOTICES) job.notices.splice(MAX_NOTICES / 2, 1);
  job.notices.push(line);
}
