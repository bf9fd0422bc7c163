/** Keeps what is on the screen in step with the store, through restarts of Redis and of the whole stack. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { Squad } from '../../../client/index.ts';
import { LocalClient } from '../../../client/local.ts';
import { COMMAND_WORDING } from '../../../client/wording.ts';
import { type Home, type Problem, problemOf, SquadError, Wakeup } from '../../../engine/base/index.ts';
import type { Caller, StoreEvent } from '../../../engine/model/index.ts';
import { runningStack } from '../../../workers/stack/stack.ts';

export type Call = Squad['call'];

/** Something on the screen that comes from the store. */
export interface Reader {
  matters(event: StoreEvent): boolean;
  read(call: Call): Promise<void>;
}

/** However many events come, they cause one read in this time. */
const REST_MS = 150;
const RETRY_MS = 1000;

export class Link {
  /** Why the last read failed. */
  trouble?: Problem;
  private client?: LocalClient;
  private connection?: () => string;
  private opening?: Promise<void>;
  private readonly stale = new Set<Reader>();
  private readonly due = new Wakeup();
  private readonly urged = new Wakeup();
  private readonly closed = new AbortController();

  constructor(
    private readonly home: Home,
    private readonly caller: Caller,
    private readonly readers: () => Reader[],
    private readonly onChange: () => void,
  ) {}

  get state(): 'live' | 'reconnecting' | 'stopped' {
    if (!this.client) return 'stopped';
    return this.connection?.() === 'up' ? 'live' : 'reconnecting';
  }

  readonly call: Call = async (name, ...parameters) => {
    if (!this.client) throw new SquadError('store_unavailable', 'Squad is stopped.', 'Press u to start it.');
    const caller = { ...this.caller, signal: this.closed.signal };
    return this.client.as({ caller, wording: COMMAND_WORDING }).call(name, ...parameters);
  };

  /** Reads these at once, since a person is waiting. */
  refresh(readers = this.readers()): void {
    for (const reader of readers) this.stale.add(reader);
    this.due.ring();
    this.urged.ring();
  }

  async attach(client: LocalClient): Promise<void> {
    const stack = await client.stack();
    if (this.closed.signal.aborted) return client.close();
    this.connection = await client.onChange((event) => {
      for (const reader of this.readers()) if (event.type === 'gap' || reader.matters(event)) this.stale.add(reader);
      if (event.type === 'gap') this.onChange();
      if (this.stale.size > 0) this.due.ring();
    });
    this.client = client;
    void stack.stopped.then(() => this.awaitStack());
    void this.keepReading(client);
    this.refresh();
  }

  /** Starts the stack, unless it runs. */
  open(): Promise<void> {
    this.opening ??= this.attach(new LocalClient(this.home, { env: this.caller.env, notify() {} })).finally(() => {
      this.opening = undefined;
    });
    return this.opening;
  }

  close(): void {
    this.closed.abort();
    void this.client?.close();
    this.client = undefined;
    this.refresh([]);
  }

  /** One loop for each client, so that a read which a lost client never answers holds up nothing. */
  private async keepReading(client: LocalClient): Promise<void> {
    while (this.client === client) {
      const readers = this.readers().filter((reader) => this.stale.has(reader));
      this.stale.clear();
      try {
        // In order, since a view may select from what the readers before it have read.
        for (const reader of readers) await reader.read(this.call);
        this.trouble = undefined;
      } catch (error) {
        if (this.client !== client) return;
        this.trouble = problemOf(error);
        for (const reader of readers) this.stale.add(reader);
      }
      this.onChange();
      await this.urged.next(this.trouble ? RETRY_MS : REST_MS);
      if (this.stale.size === 0 && this.client === client) await this.due.next();
    }
  }

  /** Whoever stopped Squad meant it, so this only looks whether someone has started it again. */
  private async awaitStack(): Promise<void> {
    const { signal } = this.closed;
    this.client = undefined;
    this.refresh([]);
    this.onChange();
    while (!this.client && !signal.aborted) {
      await sleep(RETRY_MS, undefined, { signal })
        .then(async () => (await runningStack(this.home)) && !this.client && this.open())
        .catch(() => {});
    }
  }
}
