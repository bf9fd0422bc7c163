/** How a supervisor tells a frozen worker from an idle one: a worker that runs says so on its IPC channel. */
import type { ChildProcess } from 'node:child_process';

const BEAT_MS = 2000;
/** Counted in the supervisor's own beats, not by the clock, so that a machine's sleep does not count against a worker. */
const MISSED_BEATS = 7;

/** In the worker. */
export function sendHeartbeats(): void {
  // The callback takes the error of a supervisor that has just died.
  setInterval(() => process.send?.('alive', () => {}), BEAT_MS).unref();
}

/** In the supervisor. Calls back for as long as the worker stays silent. */
export function onFrozen(worker: ChildProcess, frozen: () => void): void {
  let missed = 0;
  const timer = setInterval(() => ++missed > MISSED_BEATS && frozen(), BEAT_MS);
  worker.on('message', () => {
    missed = 0;
  });
  for (const end of ['exit', 'error']) worker.once(end, () => clearInterval(timer));
}
