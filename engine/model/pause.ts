import type { Moment } from '../base/index.ts';

/** A usage limit that one host has met. */
export interface Pause {
  cli: string;
  /** The provider or model that is limited, in words. Absent where it is the whole account. */
  only?: string;
  until: number;
  cause: string;
}

/** A job that was already running may report the same limit with an earlier end. That never shortens the pause. */
export function longerPause(stored: Pause | undefined, reported: Pause): Pause {
  return stored && stored.until >= reported.until ? stored : reported;
}

/** A little after a pause's end, so that the jobs which waited do not all return in one instant. */
export function staggered(until: number, moment: Moment): number {
  return Math.round(until + moment.random() * Math.min(5000, (until - moment.now) / 10));
}

export function pauseReason({ cli, only, cause }: Pause): string {
  return `${cli}${only ? `'s ${only}` : ''} is at its usage limit: ${cause}`;
}
