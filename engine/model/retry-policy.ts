/** The retry policy: what follows when an attempt goes wrong. These are plain functions of a job's counts and the time. */
import type { Failure } from '../../adapters/common/failure.ts';
import type { Moment } from '../base/index.ts';
import type { Setbacks } from './job.ts';
import type { Job } from './job-kinds.ts';

/** How often a job's keeper may die. A job that kills it, by filling memory for instance, must not do so for ever. */
const MAX_RECOVERIES = 20;
/** This many keepers are replaced with no delay, since a lost one is usually a single accident. */
const PROMPT_RECOVERIES = 3;
/** How many usage limits a job waits out by default. That is about a day, for a limit that never says when it lifts. */
const MAX_PAUSES = 100;
/** How often a reset time in the past is believed. Without a limit, it would bring the job straight back for ever. */
const STALE_RESETS = 2;
/** How many worker errors in a row fail a job. They take about half a minute, which outlasts a passing shortage. */
const MAX_ERRORS = 6;
/** How long an outage lasts before a fallback takes over. It waits because a fallback has to start from a summary. */
const OUTAGE_BEFORE_FALLBACK_MS = 15_000;

/** What went wrong: the CLI failed, its keeper died, or a worker threw an error while it handled the job. */
export type Setback = Failure | { kind: 'lost_keeper' } | { kind: 'worker_error' };

export type Next =
  /** Try again at that time, or at once if there is none. */
  | { action: 'retry'; at?: number }
  /** Wait out a usage limit. Other jobs under the same limit wait too. */
  | { action: 'pause'; until: number }
  | { action: 'fail' };

/** Gives the job's counts with this setback in them, and what is to happen next. */
export function afterSetback(
  { setbacks: before, settings }: Pick<Job, 'setbacks' | 'settings'>,
  setback: Setback,
  moment: Moment,
): { setbacks: Setbacks; next: Next } {
  const setbacks = { ...before };
  const { now } = moment;
  const after = (tries: number, firstMs: number, maxMs: number) => now + backoff(tries, firstMs, maxMs, moment);
  const retry = (at?: number) => ({ setbacks, next: { action: 'retry' as const, at } });
  const fail = { setbacks, next: { action: 'fail' as const } };
  switch (setback.kind) {
    case 'transient':
      return ++setbacks.failures < settings.attempts ? retry(after(setbacks.failures, 2000, 120_000)) : fail;
    case 'offline':
    case 'overloaded':
      setbacks.outage_since ??= now;
      return retry(after(++setbacks.outages, 2000, 60_000));
    case 'rate_limit': {
      if (++setbacks.limits > (settings.pauses ?? MAX_PAUSES)) return fail;
      const { resetAt } = setback;
      const isBelieved = resetAt !== undefined && (resetAt > now || setbacks.limits <= STALE_RESETS);
      return {
        setbacks,
        next: { action: 'pause', until: isBelieved ? resetAt : after(setbacks.limits, 10_000, 900_000) },
      };
    }
    case 'lost_keeper': {
      if (++setbacks.recoveries > MAX_RECOVERIES) return fail;
      const delayed = setbacks.recoveries - PROMPT_RECOVERIES;
      return retry(delayed > 0 ? after(delayed, 250, 10_000) : undefined);
    }
    case 'worker_error':
      setbacks.errors = (setbacks.errors ?? 0) + 1;
      return setbacks.errors < MAX_ERRORS ? retry(after(setbacks.errors, 1000, 30_000)) : fail;
    default:
      return fail;
  }
}

/** Resets the outage counts once the model has been heard from, so that the next outage starts from nothing. */
export function afterProgress(setbacks: Setbacks): Setbacks {
  return { ...setbacks, outages: 0, outage_since: undefined };
}

export function isOutageLong({ outage_since }: Setbacks, now: number): boolean {
  return outage_since !== undefined && now - outage_since >= OUTAGE_BEFORE_FALLBACK_MS;
}

/** Gives a delay that doubles with each try, less up to half at random, so that failed jobs do not return together. */
function backoff(tries: number, firstMs: number, maxMs: number, moment: Moment): number {
  return Math.round(Math.min(firstMs * 2 ** (tries - 1), maxMs) * (0.5 + moment.random() / 2));
}
