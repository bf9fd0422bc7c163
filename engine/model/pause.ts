import type { Moment } from '../base/index.ts';

/** A pause records a usage limit that a CLI has met on one host. Jobs under the same limit wait until it ends. */
export interface Pause {
  cli: string;
  /** The provider or model that is limited, in words. Absent where it is the whole account. */
  only?: string;
  until: number;
  cause: string;
}

/** Gives the pause that ends later. A job that was already running may report the same limit with an earlier end. */
export function longerPause(stored: Pause | undefined, reported: Pause): Pause {
  return stored && stored.until >= reported.until ? stored : reported;
}

/** Gives a random time shortly after a pause's end, so that the jobs which waited do not all return at once. */
export function staggered(until: number, moment: Moment): number {
  return Math.round(until + moment.random() * Math.min(5000, (until - moment.now) / 10));
}

export function pauseReason({ cli, only, cause }: Pause): string {
  return `${cli}${only ? `'s ${only}` : ''} is at its usage limit: ${cause}`;
}
