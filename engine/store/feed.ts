import { setTimeout as sleep } from 'node:timers/promises';
import type { QueueEvents, QueueEventsListener } from 'bullmq';
import { Wakeup } from '../base/index.ts';
import type { StoreEvent, WaitOptions } from '../model/index.ts';
import { COMMIT_EVENT } from './commit.ts';
import { latestEntryId } from './event-history.ts';
import type { Queues } from './queues.ts';
import type { Store } from './store.ts';

interface CommitListener extends QueueEventsListener {
  [COMMIT_EVENT]: (entry: { events: string }, id: string) => void;
}

type Subscriber = (event: StoreEvent) => void;

const RETRY_MS = 250;

/** Delivers the store's events to this process. BullMQ's `QueueEvents` reads them, from the first subscription on. */
export class Feed {
  private readonly subscribers = new Set<Subscriber>();
  private reader?: QueueEvents;
  private started?: Promise<void>;
  isClosed = false;

  constructor(private readonly store: Store) {}

  /** Subscribes to every event from the moment that this resolves. Gives the function that unsubscribes. */
  async subscribe(subscriber: Subscriber): Promise<() => void> {
    this.started ??= this.start().catch((error) => {
      this.started = undefined;
      throw error;
    });
    await this.started;
    this.subscribers.add(subscriber);
    return () => this.subscribers.delete(subscriber);
  }

  /** Calls `look` now and after each event that matters, until it says done or the wait ends. Gives its last value. */
  async watch<T>(
    matters: (event: StoreEvent) => boolean,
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
    this.isClosed = true;
    this.reader?.close().catch(() => {});
    this.deliver({ type: 'gap' });
  }

  private async start(): Promise<void> {
    const [queues, latest] = await Promise.all([this.store.queues(), latestEntryId(this.store)]);
    // A gap makes waiters look at once, so that they learn of an outage instead of sleeping through it.
    this.store.redis.on('close', () => this.deliver({ type: 'gap' }));
    void this.follow(queues, latest);
  }

  private async follow(queues: Queues, from: string): Promise<void> {
    let cursor = from;
    while (!this.isClosed) {
      const reader = queues.eventReader(cursor).on('error', () => {});
      this.reader = reader;
      reader.on<CommitListener>(COMMIT_EVENT, ({ events }: { events: string }, id: string) => {
        cursor = id;
        for (const event of JSON.parse(events) as StoreEvent[]) this.deliver(event);
      });
      // A reader ends when Redis refuses a read, as it does while it loads its data. The next goes on from the cursor.
      await reader.run().catch(() => {});
      reader.close().catch(() => {});
      if (!this.isClosed) await sleep(RETRY_MS);
    }
  }

  private deliver(event: StoreEvent): void {
    for (const subscriber of this.subscribers) subscriber(event);
  }
}
