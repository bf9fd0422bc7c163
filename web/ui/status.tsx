/** The states of jobs, tasks, plans, checks and slots, each with its words, its colour and its sign. */
import type { Conversation, JobSummary, Schedule, TaskSummary } from '../data/types.ts';
import type { IconName } from './icon.tsx';
import { Icon } from './icon.tsx';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'quiet';

const STATES: Record<string, [words: string, tone: Tone, icon: IconName]> = {
  queued: ['Queued', 'quiet', 'ring'],
  running: ['Running', 'busy', 'arc'],
  delayed: ['Delayed', 'warn', 'pause'],
  parked: ['Asking', 'warn', 'question'],
  completed: ['Done', 'good', 'check'],
  failed: ['Failed', 'bad', 'cross'],
  timeout: ['Timed out', 'bad', 'clock'],
  cancelled: ['Cancelled', 'quiet', 'dash'],
  todo: ['To do', 'quiet', 'ring'],
  in_progress: ['Working', 'busy', 'arc'],
  check: ['Checking', 'busy', 'arc'],
  review: ['In review', 'busy', 'arc'],
  integrate: ['Merging', 'busy', 'arc'],
  needs_review: ['To review', 'warn', 'diff'],
  blocked: ['Blocked', 'bad', 'alert'],
  done: ['Done', 'good', 'check'],
  waiting: ['Waits for you', 'warn', 'question'],
  paused: ['Paused', 'warn', 'pause'],
  pass: ['Passed', 'good', 'check'],
  partial: ['Partly', 'warn', 'alert'],
  fail: ['Failed', 'bad', 'cross'],
  could_not_run: ['Could not run', 'warn', 'alert'],
  not_applicable: ['Does not apply', 'quiet', 'dash'],
  active: ['Active', 'good', 'clock'],
  over: ['Over', 'quiet', 'dash'],
  started: ['Started', 'busy', 'arc'],
  skipped: ['Skipped', 'quiet', 'dash'],
  missed: ['Missed', 'warn', 'alert'],
  applied: ['Applied', 'good', 'check'],
  merged: ['Merged', 'good', 'check'],
  discarded: ['Discarded', 'quiet', 'dash'],
  closed: ['Closed', 'quiet', 'dash'],
  attached: ['In a terminal', 'warn', 'device'],
  unknown: ['Unknown', 'quiet', 'dash'],
};

const lookOf = (state: string) => STATES[state] ?? [state, 'quiet', 'ring'];

export const toneOf = (state: string) => lookOf(state)[1];
export const wordsOf = (state: string) => lookOf(state)[0];

export function Status({ state }: { state: string }) {
  const [words, tone, icon] = lookOf(state);
  return (
    <span className={`status ${tone}`}>
      <Icon name={icon} />
      {words}
    </span>
  );
}

/** Only the sign, for a row of a list. */
export function StatusSign({ state }: { state: string }) {
  const [words, tone, icon] = lookOf(state);
  return (
    <span className={`sign ${tone}`} role="img" aria-label={words} title={words}>
      <Icon name={icon} />
    </span>
  );
}

/** A task's status is too coarse while a job works on it. */
export function stateOfTask({ status, step, asks, paused_until }: TaskSummary): string {
  if (asks) return 'parked';
  if (paused_until) return 'paused';
  return step && step !== 'work' && status !== 'blocked' ? step : status;
}

/** How a slot's work has ended, or else what became of the slot. */
export function stateOfSlot({ result, outcome }: NonNullable<Schedule['latest']>): string {
  return result ?? outcome;
}

/** What has become of a worktree's changes, or else how its latest turn stands. */
export function stateOfWork(work: Conversation['work'], turn?: JobSummary): string {
  const isSettled = work !== 'waiting' && work !== 'none' && turn?.finished_at !== null;
  return isSettled ? work : (turn?.state ?? 'todo');
}
