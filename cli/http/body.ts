import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { MAX_ARTIFACT_CHARS } from '../../engine/base/index.ts';
import { refuse } from './locks.ts';

/** The largest artifact with every character escaped as `\uXXXX`, and room for the other arguments. */
export const MAX_BODY_BYTES = MAX_ARTIFACT_CHARS * 6 + 4_000_000;

export interface Served {
  Bindings: HttpBindings;
  Variables: { body: string };
}

/** Reads the body of any request. Hono's own limit passes over those of GET. */
export const limitedBody: MiddlewareHandler<Served> = async (c, next) => {
  const body = await readBody(c.env.incoming);
  if (body === undefined) {
    const message = `The body is larger than ${MAX_BODY_BYTES / 1e6} MB.`;
    return refuse(c, 413, 'input_too_large', message, 'Put the long part in a file and name its path instead.');
  }
  c.set('body', body);
  await next();
};

async function readBody(request: IncomingMessage): Promise<string | undefined> {
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return undefined;
  const chunks: Buffer[] = [];
  let bytes = 0;
  // The connection must stay open for the refusal.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
