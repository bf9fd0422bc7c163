/** The records of a schedule. Each time at which it is due is a slot, and every slot gets exactly one outcome. */

import type { Usage } from '../../adapters/common/adapter.ts';
import { digest } from '../base/index.ts';
import type { Caller } from './caller.ts';
import type { Scope } from './scopes.ts';
import type { Budget } from './usage.ts';

export const OVERLAPS = ['skip', 'queue', 'allow'] as const;
/** `queued` is the only one that changes: the slot is about to start, or waits for the run before it. */
export const SLOT_OUTCOMES = ['queued', 'started', 'skipped', 'missed', 'failed'] as const;
/** A plan that waits for a review or is paused is `waiting`. That and a plan's `failed` change when it goes on. */
export const SLOT_RESULTS = ['completed', 'failed', 'cancelled', 'waiting'] as const;
export const SCHEDULED_KINDS = ['run', 'send', 'workflow', 'plan'] as const;

/** When a schedule is due. */
export type Timing = { tz: string } & ({ cron: string } | { every_ms: number; from: number } | { at: number });

export interface Schedule {
  id: string;
  name: string;
  host: string;
  repository: string;
  cwd: string;
  scopes: Scope[];
  timing: Timing;
  overlap: (typeof OVERLAPS)[number];
  /** How late a slot may still start. */
  catch_up_ms: number;
  /** What it starts. The whole request is the text under its id. */
  work: { kind: (typeof SCHEDULED_KINDS)[number]; summary: string; subagent_id?: string };
  /** What its maker was allowed, which is all that its runs are. */
  rights: Pick<Caller, 'isPerson' | 'hasNoShell'>;
  /** The main agent that made it, if one did. */
  made_by?: string;
  /** What its runs may spend in one day of its time zone, and what they spent on the latest. */
  budget?: Budget;
  spent?: { day: string; usage: Usage; is_told?: true };
  paused?: { reason: string; on_request?: 'user' | 'agent' };
  /** The latest that the user was told of it, for the inbox. */
  news?: { at: number; text: string };
  /** Every slot up to this time has been recorded. */
  cursor: number;
  /** How many slots it has recorded. That numbers them. */
  slots: number;
  /** The slots that are to start, oldest first, and those whose work is not over. */
  waiting: ScheduleSlot[];
  going: ScheduleSlot[];
  /** How many of its latest runs failed, or could not start. */
  failures: number;
  /** `created_at` stays when it is replaced. */
  created_at: number;
  added_at: number;
}

export interface ScheduleSlot {
  number: number;
  due_at: number;
  /** The row stands for all the slots from `due_at` to this time, which are too many to list. */
  until?: number;
  outcome: (typeof SLOT_OUTCOMES)[number];
  reason?: string;
  /** Someone asked for it, outside the timetable. */
  is_manual?: true;
  /** A start has begun, which may have stored the work. From here on it is only ever started again, by the same key. */
  is_starting?: true;
  /** The session that was made for it. */
  session_id?: string;
  started_at?: number;
  job_ids?: string[];
  plan?: { id: string; name: string };
  /** How its work ended, or where its plan has stopped. It is absent while the work goes on. */
  result?: (typeof SLOT_RESULTS)[number];
  /** How much of its spending has been counted against the schedule's budget. */
  counted?: Usage;
}

/** What started a job or a plan of its own accord, and is woken when that is over. */
export interface Starter {
  kind: 'schedule';
  id: string;
  name: string;
  host: string;
}

export function scheduleId(host: string, repository: string, name: string): string {
  return `sched_${digest(JSON.stringify([host, repository, name.toLowerCase()]), 24)}`;
}

/** Whether it was due only once, and that slot has been recorded. */
export function isOver({ timing, cursor }: Schedule): boolean {
  return 'at' in timing && timing.at <= cursor;
}
