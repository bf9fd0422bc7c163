import type { Redis } from 'ioredis';
import { Wakeup } from '../base/wakeup.ts';
import type { SquadEvent } from '../model/events.ts';
import { keys } from './keys.ts';

type Subscriber = (event: SquadEvent) => void;

export interface WaitOptions {
  /** Absent: no limit. */
  timeoutMs?: number;
  signal?: AbortSignal;
  onWait?(jobIds: string[]): void;
  /** Called as the wait begins. */
  onAccepted?(): void;
}

/** Delivers the store's events to this process over one blocking connection, opened on first need. */
export class Feed {
  private readonly subscribers = new Set<Subscriber>();
  private reader?: Redis;
  private started?: Promise<void>;
  private closed = false;

  constructor(private readonly redis: Redis) {}

  /** Every event from the moment this resolves reaches the subscriber. Gives the function that ends that. */
  async subscribe(subscriber: Subscriber): Promise<() => void> {
    this.started ??= this.start().catch((error) => {
      this.started = undefined;
      throw error;
    });
    await this.started;
    this.subscribers.add(subscriber);
    return () => this.subscribers.delete(subscriber);
  }

  /** Looks now and after each event that matters, until the look says done or patience ends. Gives the last look. */
  async watch<T>(
    matters: (event: SquadEvent) => boolean,
    look: () => Promise<{ value: T; done: boolean }>,
    { timeoutMs = Number.POSITIVE_INFINITY, signal, onAccepted }: WaitOptions,
  ): Promise<T> {
    onAccepted?.();
    if (timeoutMs <= 0) return (await look()).value;
    const deadline = performance.now() + timeoutMs;
    const wakeup = new Wakeup();
    const unsubscribe = await this.subscribe((event) => {
      if (event.type === 'gap' || matters(event)) wakeup.ring();
    });
    signal?.addEventListener('abort', wakeup.ring);
    try {
      for (;;) {
        const { value, done } = await look();
        const left = deadline - performance.now();
        if (done || left <= 0 || signal?.aborted) return value;
        await wakeup.next(left);
      }
    } finally {
      unsubscribe();
      signal?.removeEventListener('abort', wakeup.ring);
    }
  }

  close(): void {
    this.closed = true;
    this.reader?.disconnect();
    this.deliver({ type: 'gap' });
  }

  private async start(): Promise<void> {
    const [latest] = await this.redis.xrevrange(keys.events, '+', '-', 'COUNT', 1);
    if (this.closed) return;
    this.reader = this.redis.duplicate({ maxRetriesPerRequest: null });
    this.reader.on('error', () => {});
    // Waiters then look at once, and so learn of an outage instead of sleeping through it.
    this.reader.on('close', () => this.deliver({ type: 'gap' }));
    void this.follow(this.reader, latest?.[0] ?? '0');
  }

  private async follow(reader: Redis, from: string): Promise<void> {
    let cursor = from;
    while (!this.closed) {
      const read = await reader.xread('COUNT', 500, 'BLOCK', 0, 'STREAMS', keys.events, cursor).catch(async () => {
        // Refused while Redis loads its data.
        if (!this.closed) await new Promise((resolve) => setTimeout(resolve, 250));
        return null;
      });
      for (const [id, [, json = '[]']] of read?.[0]?.[1] ?? []) {
        cursor = id;
        for (const event of JSON.parse(json) as SquadEvent[]) this.deliver(event);
      }
    }
  }

  private deliver(event: SquadEvent): void {
    for (const subscriber of this.subscribers) subscriber(event);
  }
}
