/** Lets a loop sleep until something happens, without missing what happened while it was busy. */
export class Wakeup {
  private rung = false;
  private wake?: () => void;

  readonly ring = (): void => {
    this.rung = true;
    this.wake?.();
  };

  async next(timeoutMs = Number.POSITIVE_INFINITY): Promise<void> {
    if (!this.rung) {
      // A longer delay overflows Node's timers, which then fire at once.
      const timer = timeoutMs < 2 ** 31 ? setTimeout(this.ring, timeoutMs) : undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      clearTimeout(timer);
    }
    this.rung = false;
    this.wake = undefined;
  }
}
