import { OPERATIONS, type PublicEvent } from '../engine/api/index.ts';
import { SquadError, shown } from '../engine/base/index.ts';
import type { CallOptions, EventsOptions, OperationName, Squad } from './types.ts';

/** How a `Squad` reaches the engine: in this process, or over HTTP. */
export interface Transport {
  call(name: OperationName, args: unknown, signal?: AbortSignal): Promise<unknown>;
  /** Resolves once the place in the events is fixed. */
  events(options: EventsOptions): Promise<AsyncIterable<PublicEvent>>;
  close(): Promise<void>;
}

/** Gives a transport a method for each operation of the registry. */
export function squadOver(transport: Transport): Squad {
  // A call waits for the events that were asked for before it, so that they include what it causes.
  let eventsOpened: Promise<unknown> | undefined;

  async function call(name: OperationName, args: unknown = {}, { signal }: CallOptions = {}) {
    if (!Object.hasOwn(OPERATIONS, name))
      throw new SquadError(
        'validation_error',
        `There is no operation ${shown(name)}.`,
        'docs/reference.md lists them.',
      );
    if (eventsOpened) await eventsOpened;
    return transport.call(name, args, signal);
  }

  function events(options: EventsOptions = {}): AsyncIterable<PublicEvent> {
    const opening = transport.events(options);
    eventsOpened = Promise.allSettled([eventsOpened, opening]).then(() => {});
    return (async function* () {
      yield* await opening;
    })();
  }

  const squad: Record<string, unknown> = { call, events, close: () => transport.close() };
  for (const name of Object.keys(OPERATIONS) as OperationName[]) {
    const [group = '', verb] = name.split('.');
    const method = (args?: unknown, options?: CallOptions) => call(name, args, options);
    squad[group] = verb ? { ...(squad[group] as object), [verb]: method } : method;
  }
  return squad as unknown as Squad;
}
