import { ReplyBuffer } from '../text/text.ts';
import type { TurnResult } from './adapter.ts';
import type { Failure } from './failure.ts';
import { Steers } from './steers.ts';

/**
 * When a task in the background ends, a CLI may start a turn to tell its model, and nothing says whether it will. It does
 * so within milliseconds, so a turn that had such tasks ends only after this long a quiet.
 */
export const FOLLOW_UP_MS = 2000;

/** One turn until its result. The first result wins. */
export class RunningTurn {
  readonly result: Promise<TurnResult>;
  readonly steers = new Steers();
  isOver = false;
  /** Why the adapter itself interrupted the turn, to cut the CLI's retries short. */
  abandonedFor?: Failure;
  private readonly answers = new ReplyBuffer();
  private resolve: (result: TurnResult) => void = () => {};

  constructor() {
    this.result = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  /** A message that joins late gets a final answer of its own, and neither answer may be lost. */
  addAnswer(text: string): void {
    if (text) this.answers.add(this.answers.text ? `\n\n${text}` : text);
  }

  get reply(): string {
    return this.answers.text;
  }

  end(result: TurnResult): void {
    this.isOver = true;
    this.steers.refuseAll();
    this.resolve(result);
  }

  fail(failure: Failure): void {
    this.end({ end: 'failed', failure });
  }

  endInterrupted(): void {
    if (this.abandonedFor) this.fail(this.abandonedFor);
    else this.end({ end: 'interrupted' });
  }
}
