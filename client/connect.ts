import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { z } from 'zod';
import { Home, isMap, parseArguments, SquadError, shown } from '../engine/base/index.ts';
import { existingDirectory } from '../engine/model/index.ts';
import { processCaller } from './caller.ts';
import { HttpTransport } from './http.ts';
import { LocalClient } from './local.ts';
import type { Transport } from './squad.ts';
import { squadOver } from './squad.ts';
import type { ConnectOptions, Squad } from './types.ts';
import { LIBRARY_WORDING } from './wording.ts';

/** Connects to Squad: in this process, starting its stack if need be, or with `url` to a `squad serve`. */
export async function connect(options: ConnectOptions = {}): Promise<Squad> {
  checkOptions(options);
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

const OPTIONS = z.object({
  url: z.string().optional(),
  token: z.string().optional(),
  cwd: z.string().optional(),
  env: z.custom((env) => typeof env === 'object', 'must be an object of variables').optional(),
});

/** A mistake here would send the work to another Squad than the one that was meant. */
function checkOptions(options: ConnectOptions): void {
  const refusal = (message: string, hint: string) => new SquadError('validation_error', message, hint);
  if (!isMap(options as unknown))
    throw refusal(`The options are ${shown(options)}.`, 'Give one object, as in connect({ url }).');
  parseArguments(OPTIONS, options, false);
  if (options.url === undefined && options.token !== undefined)
    throw refusal('There is a token, and no url.', 'Give the address that `squad serve` prints.');
  if (options.url !== undefined && options.env !== undefined)
    throw refusal('A server uses its own environment.', 'Leave env out, or url.');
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
    events: (options) => client.events(options, LIBRARY_WORDING),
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
  await transport.call('status', {}).catch((error) => {
    if (error.code === 'unauthorized') error.hint = "Give the content of the server's $SQUAD_HOME/token as token.";
    else if (error.kind === 'not_found') error.hint = 'Give the address that `squad serve` prints, without /v1.';
    throw error;
  });
  return transport;
}
