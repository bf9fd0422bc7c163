/** The typed client for a page that Squad serves. It takes only types from the engine, so that it stays small. */
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { ChangedEvent } from '../engine/api/index.ts';
import { CLIENT_HEADERS, requestOf } from './request.ts';
import ROUTES from './routes.generated.json';
import type { InputOf, OperationName, ResultOf } from './types.ts';

export type { InputOf, OperationName, ResultOf };

/** The server sends a heartbeat at least every 20 s. A link that is silent for longer has died without a word. */
const SILENCE_MS = 45_000;

/** Why a request did not succeed. The code `unreachable` means that no answer of Squad's came. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

export interface SignedInBrowser {
  id: string;
  name: string;
  signed_in_at: string;
  last_seen_at: string;
  current: boolean;
}

export class BrowserClient {
  /** `key` gives this browser's half of the sign-in. The other half is its cookie. */
  constructor(private readonly key: () => string | undefined) {}

  async call<Name extends OperationName>(
    name: Name,
    args: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<ResultOf<Name>> {
    const { path, ...request } = requestOf(ROUTES[name], args, (key) => {
      throw new Refusal('validation_error', `The address has no ${key}.`, 'Go back to the inbox.');
    });
    return this.json(path, { ...request, signal });
  }

  browsers(): Promise<{ browsers: SignedInBrowser[] }> {
    return this.json('/web/browsers', {});
  }

  signOut(id: string): Promise<unknown> {
    return this.json(`/web/browsers/${encodeURIComponent(id)}/sign-out`, { method: 'POST' });
  }

  /** Yields `open` once no later change can be missed, and then each change. It ends or throws when the link breaks. */
  async *changes(signal: AbortSignal): AsyncGenerator<'open' | ChangedEvent['payload']> {
    const silent = new AbortController();
    let timer = setTimeout(() => silent.abort(), SILENCE_MS);
    const alive = new TransformStream<string, string>({
      transform(text, output) {
        clearTimeout(timer);
        timer = setTimeout(() => silent.abort(), SILENCE_MS);
        output.enqueue(text);
      },
    });
    try {
      const { body } = await this.send('/v1/events?brief=true', { signal: AbortSignal.any([signal, silent.signal]) });
      const text = body?.pipeThrough(new TextDecoderStream()).pipeThrough(alive);
      const frames = text?.pipeThrough(new EventSourceParserStream()).getReader();
      for (let next = await frames?.read(); next?.value; next = await frames?.read()) {
        const { type, payload } = JSON.parse(next.value.data);
        yield type === 'changed' ? payload : 'open';
      }
    } finally {
      clearTimeout(timer);
      silent.abort();
    }
  }

  private async json<T>(path: string, request: RequestInit): Promise<T> {
    const response = await this.send(path, request);
    return response.json().catch(unreachable) as Promise<T>;
  }

  private async send(path: string, request: RequestInit): Promise<Response> {
    const headers = { [CLIENT_HEADERS.wording]: 'command', [CLIENT_HEADERS.browserKey]: this.key() ?? '' };
    const response = await fetch(path, { ...request, headers }).catch(unreachable);
    if (response.ok) return response;
    // A proxy in front answers in its own words while Squad is away.
    const { error } = (await response.json().catch(unreachable)) as { error?: Partial<Refusal> };
    throw error?.code ? new Refusal(error.code, error.message ?? '', error.hint ?? '') : unreachable();
  }
}

function unreachable(): never {
  throw new Refusal(
    'unreachable',
    'Squad cannot be reached.',
    'Try again when the page is connected. What you typed is kept.',
  );
}
