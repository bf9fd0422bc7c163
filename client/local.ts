import { type EventOptions, invoke, openEvents } from '../engine/api/index.ts';
import { type Home, inWords, isMap, SquadError, type Wording } from '../engine/base/index.ts';
import { findAttachable, markSeen, type SubagentRef } from '../engine/core/index.ts';
import {
  type Caller,
  isFinal,
  type Job,
  type JobState,
  type StoreEvent,
  type Subagent,
} from '../engine/model/index.ts';
import { explainStoreError } from '../engine/store/index.ts';
import type { Stack, StackOptions } from '../workers/stack/stack.ts';
import { whileHeld } from '../workers/takeover.ts';
import { type Connection, openConnection } from './connection.ts';
import { squadOver } from './squad.ts';
import type { OperationName, Squad } from './types.ts';

/** Who calls through a local client, and how they are answered. */
export interface Audience {
  /** A function is asked at each call. */
  caller: Caller | (() => Caller);
  wording: Wording;
  /** Each result counts as seen once it is returned. A front that may fail to deliver it marks it itself instead. */
  marksSeen?: boolean;
}

/**
 * Squad in this process. It connects at the first call, starting the stack if need be. A front keeps one, and takes a
 * `Squad` from it for each caller.
 */
export class LocalClient {
  private connection?: Promise<Connection>;

  /** Without `reconnects`, calls fail once the stack has been stopped. With it, the next call starts the stack again. */
  constructor(
    readonly home: Home,
    private readonly options: StackOptions & { reconnects?: boolean },
  ) {}

  /** Resolves once the stack runs, and gives it. */
  async stack(): Promise<Stack> {
    return (await this.connect()).stack;
  }

  /** This home's name in the store. */
  async host(): Promise<string> {
    return (await this.connect()).engine.host;
  }

  as(audience: Audience): Squad {
    return squadOver({
      call: (name, args, signal) => this.call(audience, name, args, signal),
      events: (options) => this.events(options, audience.wording),
      close: () => this.close(),
    });
  }

  /** Resolves once the place in the events is fixed. */
  async events(options: EventOptions, wording: Wording) {
    const opened = await this.eventPages(options).catch((error) => Promise.reject(errorInWords(error, wording)));
    return eventsOf(opened, options.signal);
  }

  /** The events a page at a time, for a server that passes them on. */
  async eventPages(options: EventOptions) {
    const { engine } = await this.connect();
    return openEvents(engine, options).catch((error) => Promise.reject(explainStoreError(engine.store, error)));
  }

  /** For a screen: tells of each change as the store announces it, with nothing read. Gives the state of the link to Redis. */
  async onChange(listener: (event: StoreEvent) => void): Promise<() => 'up' | 'down' | 'closed'> {
    const { engine } = await this.connect();
    await engine.feed.subscribe(listener);
    return () => engine.store.connection;
  }

  /** Runs `use` while Squad starts none of a subagent's jobs, so that a person can have its conversation. */
  async holding<T>(caller: Caller, ref: SubagentRef, hold: Hold<T>): Promise<T> {
    const { engine } = await this.connect();
    const subagent = await findAttachable(engine, caller, ref);
    hold.check(subagent);
    return whileHeld(engine, subagent, hold.onWait, hold.use);
  }

  async close(): Promise<void> {
    (await this.connection?.catch(() => undefined))?.close();
  }

  private connect(): Promise<Connection> {
    if (!this.connection) {
      this.connection = openConnection(this.home, this.options);
      const forget = () => {
        if (this.options.reconnects) this.connection = undefined;
      };
      void this.connection.then(({ stack }) => stack.stopped).then(forget, forget);
    }
    return this.connection;
  }

  private async call(
    { caller: who, wording, marksSeen }: Audience,
    name: OperationName,
    args: unknown,
    signal?: AbortSignal,
  ) {
    try {
      const { engine } = await this.connect();
      const given = typeof who === 'function' ? who() : who;
      const caller = signal
        ? { ...given, signal: given.signal ? AbortSignal.any([given.signal, signal]) : signal }
        : given;
      const result = await invoke(engine, caller, name, args);
      if (marksSeen) await markSeen(engine, caller, finishedJobsIn(result as object));
      return inWords(result, wording);
    } catch (error) {
      throw errorInWords(error, wording);
    }
  }
}

interface Hold<T> {
  /** May refuse the subagent, before anything is held. */
  check(subagent: Subagent): void;
  /** Told of the job that has to end first. */
  onWait(job: Job): void;
  use(subagent: Subagent): Promise<T>;
}

async function* eventsOf({ pages }: Awaited<ReturnType<typeof openEvents>>, signal?: AbortSignal) {
  for await (const { events } of pages) {
    for (const event of events) {
      if (signal?.aborted) return;
      yield event;
    }
  }
  if (signal?.aborted) return;
  const hint = 'Ask for the events again, with the id of the last one as after.';
  throw new SquadError('store_unavailable', 'Squad was stopped, so its events have ended.', hint);
}

function errorInWords(error: unknown, wording: Wording): unknown {
  if (error instanceof SquadError) Object.assign(error, inWords({ message: error.message, hint: error.hint }, wording));
  return error;
}

/** The ids of the ended jobs whose results an answer has, as itself or in its `results`. Bare ids and logs are no results. */
function finishedJobsIn(answer: object): string[] {
  const all: unknown[] = 'results' in answer && Array.isArray(answer.results) ? answer.results : [answer];
  return all.flatMap((one) =>
    isMap(one) && 'alias' in one && isFinal(one.state as JobState) ? String(one.job_id) : [],
  );
}
