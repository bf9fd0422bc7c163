import type { JobState } from './job.ts';

/** A job's whole life. Every change of its state is one of these, made by `move` in core. */
export const TRANSITIONS = {
  start: { from: ['queued'], to: 'running' },
  /** Its attempt ended, and another follows at once on the same slots. */
  requeue: { from: ['running'], to: 'queued' },
  delay: { from: ['queued', 'running', 'delayed'], to: 'delayed' },
  park: { from: ['running'], to: 'parked' },
  /** Its question was answered, or its delay is over. */
  resume: { from: ['parked', 'delayed'], to: 'queued' },
  complete: { from: ['running'], to: 'completed' },
  /** Its message was steered into the running turn. */
  join: { from: ['queued'], to: 'completed' },
  fail: { from: ['running'], to: 'failed' },
  /** It cannot start or go on, because its budget is spent or every try meets the same error. */
  refuse: { from: ['queued', 'delayed'], to: 'failed' },
  expire: { from: ['running'], to: 'timeout' },
  cancel: { from: ['queued', 'running', 'delayed', 'parked'], to: 'cancelled' },
} as const satisfies Record<string, { from: JobState[]; to: JobState }>;

export type Transition = keyof typeof TRANSITIONS;
