import type { Journal } from './journal.ts';

/**
 * The steers of one turn. A real CLI queues a steer while its model is busy, and drops it if the turn then fails.
 * The mock takes a steer at once, unless `[defer]` has told it to do the same.
 */
export class Steers {
  isDeferring = false;
  /** How many have become part of the conversation. */
  taken = 0;
  private readonly queued: { text: string; answer(isTaken: boolean): void }[] = [];

  constructor(private readonly journal: Journal) {}

  /** Resolves with true once the steer is part of the conversation, and with false if the turn ends without it. */
  offer(text: string): Promise<boolean> {
    if (this.isDeferring) this.journal.record({ event: 'steer_queued', text });
    return new Promise((answer) => {
      this.queued.push({ text, answer });
      if (!this.isDeferring) this.takeQueued();
    });
  }

  takeQueued(): void {
    for (const { text, answer } of this.queued.splice(0)) {
      this.journal.record({ event: 'steer', text });
      this.taken++;
      answer(true);
    }
  }

  dropQueued(): void {
    for (const { answer } of this.queued.splice(0)) answer(false);
  }
}
