import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { OPERATIONS, type PublicEvent } from '../engine/api/index.ts';
import { type ErrorKind, messageOf, type Problem, parseArguments, SquadError } from '../engine/base/index.ts';
import { CLIENT_HEADERS, queryOf, requestOf } from './request.ts';
import type { Transport } from './squad.ts';
import type { EventsOptions, OperationName } from './types.ts';

/** A stream that breaks is opened again this often, a second apart, which outlasts a restart of the server. */
const REOPEN_TRIES = 15;

/** Squad over its HTTP API. It uses Node's own client, because `fetch` gives up on an answer after five minutes. */
export class HttpTransport implements Transport {
  constructor(
    private readonly url: string,
    private readonly token?: string,
    private readonly cwd?: string,
  ) {}

  async call(name: OperationName, args: unknown, signal?: AbortSignal): Promise<unknown> {
    // JSON would turn Infinity into null, and the server would take a 0 for a model's placeholder.
    parseArguments(OPERATIONS[name].input, args, false);
    const request = requestOf(OPERATIONS[name].route, args, (key) => {
      throw new SquadError('validation_error', `Argument ${key}: is missing.`, 'Correct it and try again.');
    });
    const response = await this.send(request, signal);
    return this.jsonOf(response, signal);
  }

  async events({ session_id, after, signal }: EventsOptions): Promise<AsyncIterable<PublicEvent>> {
    const open = (last_event_id?: string) =>
      this.send({ method: 'GET', path: `/v1/events${queryOf({ session_id, last_event_id })}` }, signal);
    return eventsFrom(await open(after), open, signal);
  }

  async close(): Promise<void> {}

  /** Gives the response of a request that succeeded, and throws the refusal of any other. */
  private async send({ method, path, body }: { method: string; path: string; body?: string }, signal?: AbortSignal) {
    const url = new URL(this.url.replace(/\/+$/, '') + path);
    const headers = {
      [CLIENT_HEADERS.wording]: 'library',
      ...(this.token && { authorization: `Bearer ${this.token.trim()}` }),
      ...(this.cwd && { [CLIENT_HEADERS.directory]: encodeURIComponent(this.cwd) }),
      ...(body && { 'content-type': 'application/json' }),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // Each request has a connection of its own, so none meets one that the server is just closing as idle.
      (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, { method, headers, signal, agent: false }, resolve)
        .on('error', reject)
        .end(body);
    }).catch((error) => Promise.reject(this.unreachable(error, signal)));
    if (response.statusCode === 200) return response;
    const { error } = (await this.jsonOf(response, signal)) as { error?: Problem & { kind?: ErrorKind } };
    if (!error?.code) throw this.unreachable(`it answered ${response.statusCode}`);
    throw new SquadError(error.code, error.message, error.hint, error.kind);
  }

  private jsonOf(response: IncomingMessage, signal?: AbortSignal): Promise<unknown> {
    const unreadable = `it answered ${response.statusCode}, and not with Squad's JSON`;
    return text(response)
      .then(JSON.parse)
      .catch((error) => Promise.reject(this.unreachable(error instanceof SyntaxError ? unreadable : error, signal)));
  }

  private unreachable(cause: unknown, signal?: AbortSignal): unknown {
    if (signal?.aborted) return signal.reason;
    return new SquadError(
      'store_unavailable',
      `Squad at ${new URL(this.url).origin} cannot be reached: ${messageOf(cause)}`,
      'Check the url, and that `squad serve` runs there. Jobs that were accepted go on.',
    );
  }
}

/** Reads server-sent events, and goes on from the last one when the stream breaks. */
async function* eventsFrom(
  first: IncomingMessage,
  reopen: (lastId?: string) => Promise<IncomingMessage>,
  signal?: AbortSignal,
): AsyncGenerator<PublicEvent> {
  let lastId: string | undefined;
  for (let stream: IncomingMessage | undefined = first; stream; stream = await reopened(() => reopen(lastId), signal)) {
    let data: string | undefined;
    try {
      for await (const line of createInterface({ input: stream })) {
        if (line.startsWith('data: ')) data = line.slice(6);
        if (!line.startsWith('id: ')) continue;
        lastId = line.slice(4);
        const event = data && { ...JSON.parse(data), id: lastId };
        data = undefined;
        if (signal?.aborted) return;
        if (event && event.type !== 'hello') yield event;
      }
    } catch {
      // The connection broke, and what was not read whole comes again.
    } finally {
      stream.destroy();
    }
  }
}

async function reopened(
  open: () => Promise<IncomingMessage>,
  signal?: AbortSignal,
): Promise<IncomingMessage | undefined> {
  for (let tries = 1; await sleep(1000, true, { signal }).catch(() => false); tries++) {
    try {
      return await open();
    } catch (error) {
      const mayPass = error instanceof SquadError && error.code === 'store_unavailable' && tries < REOPEN_TRIES;
      if (!mayPass && !signal?.aborted) throw error;
    }
  }
  return undefined;
}
