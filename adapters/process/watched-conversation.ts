import type { Conversation, Prompt, TurnResult } from '../common/adapter.ts';
import { failureOf } from '../common/failure.ts';

/** A conversation with a program that has no way to cancel a turn, so that an interrupt ends its process. */
export abstract class WatchedConversation implements Conversation {
  abstract readonly nativeId: string;
  readonly exited: Promise<unknown>;
  private markExited!: (value?: unknown) => void;
  private isClosed = false;
  private running?: { stop: AbortController; result: Promise<TurnResult> };

  constructor() {
    this.exited = new Promise((resolve) => {
      this.markExited = resolve;
    });
  }

  /** One turn. When `signal` aborts, it ends the process and returns. */
  protected abstract run(prompt: Prompt, signal: AbortSignal): Promise<TurnResult>;

  async turn(prompt: Prompt): Promise<TurnResult> {
    if (this.isClosed) return { end: 'failed', failure: { kind: 'transient', message: 'the program has ended' } };
    const stop = new AbortController();
    const result = this.run(prompt, stop.signal).catch(
      (error): TurnResult => ({ end: 'failed', failure: failureOf(error) }),
    );
    this.running = { stop, result };
    await result;
    this.running = undefined;
    return stop.signal.aborted ? { end: 'interrupted' } : result;
  }

  async whyNoImages(): Promise<string> {
    return 'it is driven by text alone';
  }

  async hasSaved(): Promise<boolean | undefined> {
    return undefined;
  }

  async interrupt(): Promise<void> {
    this.running?.stop.abort();
    await this.running?.result;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.interrupt();
    this.markExited();
  }
}
