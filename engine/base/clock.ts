/** Where the rules get the time and their chance from. A test can give one that says what it likes. */
export interface Clock {
  /** In epoch milliseconds. */
  now(): number;
  /** From 0 up to 1, for spreading retries. */
  random(): number;
}

/** One instant of a clock. Everything that a transaction decides happens at the same one. */
export interface Moment {
  now: number;
  random(): number;
}

export const SYSTEM_CLOCK: Clock = { now: () => Date.now(), random: () => Math.random() };
