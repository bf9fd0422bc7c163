const TICK_MS = 250;
/** A longer gap between ticks means that the machine slept or this process was stopped. */
const LONGEST_GAP_MS = 1000;

/** Counts working time only, and calls `onExpiry` when it passes the limit. */
export class WorkClock {
  private worked = 0;
  private last = performance.now();
  private paused = false;
  private readonly timer: NodeJS.Timeout;

  constructor(limitMs: number, onExpiry: () => void) {
    this.timer = setInterval(() => {
      if (this.read() >= limitMs) onExpiry();
    }, TICK_MS);
  }

  read(): number {
    const now = performance.now();
    if (!this.paused) this.worked += Math.min(now - this.last, LONGEST_GAP_MS);
    this.last = now;
    return Math.round(this.worked);
  }

  /** Counts from nothing again. */
  reset(): void {
    this.read();
    this.worked = 0;
  }

  setPaused(paused: boolean): void {
    this.read();
    this.paused = paused;
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
