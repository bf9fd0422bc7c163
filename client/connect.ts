import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { Home, SquadError } from '../engine/base/index.ts';
import { existingDirectory } from '../engine/model/index.ts';
import { processCaller } from './caller.ts';
import { HttpTransport } from './http.ts';
import { eventsOf, LocalClient } from './local.ts';
import type { Transport } from './squad.ts';
import { squadOver } from './squad.ts';
import type { ConnectOptions, Squad } from './types.ts';
import { LIBRARY_WORDING } from './wording.ts';

/** Connects to Squad: in this process, starting its stack if need be, or with `url` to a `squad serve`. */
export async function connect(options: ConnectOptions = {}): Promise<Squad> {
  const transport = await (options.url === undefined ? inProcess(options) : overHttp(options.url, options));
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const until = (signal?: AbortSignal) => (signal ? AbortSignal.any([signal, closing.signal]) : closing.signal);
  const calls = new Set<Promise<unknown>>();

  return squadOver({
    async call(name, args, own) {
      const signal = until(own);
      signal.throwIfAborted();
      const call = transport.call(name, args, signal);
      calls.add(call);
      const result = await call.finally(() => calls.delete(call));
      // An aborted request over HTTP has no result, and both ways behave alike.
      signal.throwIfAborted();
      return result;
    },
    events: async ({ signal, ...rest }) => transport.events({ ...rest, signal: until(signal) }),
    async close() {
      closing.abort(
        new SquadError(
          'store_unavailable',
          'This connection was closed.',
          'Its jobs go on. Connect again to see them.',
        ),
      );
      await Promise.allSettled(calls);
      await transport.close();
    },
  });
}

async function inProcess({ cwd, env = process.env }: ConnectOptions): Promise<Transport> {
  const home = Home.of(env);
  const self = { ...processCaller(home, cwd && existingDirectory({ cwd: '.', env }, cwd)), env };
  const client = new LocalClient(home, { env, notify() {}, reconnects: true });
  const squad = client.as({
    caller: { ...self, isPerson: !self.subagentId },
    wording: LIBRARY_WORDING,
    marksSeen: true,
  });
  // The first call starts the stack, so that what is wrong with it is thrown here.
  await squad.status();
  return {
    call: (name, args, signal) => squad.call(name, args as never, { signal }),
    events: async (options) => eventsOf(await client.eventPages(options), options.signal),
    close: () => client.close(),
  };
}

async function overHttp(url: string, { token, cwd }: ConnectOptions): Promise<Transport> {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new SquadError(
      'validation_error',
      'The url is not an address of HTTP.',
      'Give the one that `squad serve` prints.',
    );
  const isHere = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
  const transport = new HttpTransport(url, token, isHere ? resolve(cwd ?? '.') : cwd);
  await transport.call('status', {});
  return transport;
}
