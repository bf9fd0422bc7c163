/** `GET /v1/events`. */
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { z } from 'zod';
import { within } from '../../adapters/process/within.ts';
import { Wakeup } from '../../engine/base/wakeup.ts';
import type { Engine } from '../../engine/core/engine.ts';
import { findSession } from '../../engine/core/sessions.ts';
import type { Served } from './body.ts';
import { type Numbered, Reader } from './events/reader.ts';

export const EVENTS_PATH = '/v1/events';
/** `stallMs`: how long a reader may leave a frame untaken before it is dropped. */
export const PACE = { heartbeatMs: 15_000, stallMs: 30_000 };
const RETRY_MS = 1000;

export const eventsQuery = z.object({
  session_id: z.string().optional().describe("Only this session's events"),
  last_event_id: z.string().optional().describe('For clients that cannot set Last-Event-ID, which wins'),
});

export async function streamEvents(
  c: Context<Served>,
  engine: Engine,
  { session_id, last_event_id }: z.output<typeof eventsQuery>,
  closed: AbortSignal,
  { heartbeatMs, stallMs }: typeof PACE,
): Promise<Response> {
  if (session_id) await findSession(engine, { cwd: engine.home.root, env: {} }, session_id);
  const reader = await Reader.open(engine, c.req.header('last-event-id') || last_event_id, session_id);
  const wakeup = new Wakeup();
  const unsubscribe = await engine.feed.subscribe(wakeup.ring);
  closed.addEventListener('abort', wakeup.ring);

  return streamSSE(c, async (stream) => {
    let lastWrite = 0;
    const write = async (text: string) => {
      if (closed.aborted) return;
      if (!(await within(stallMs, stream.write(text)))) c.env.outgoing.destroy();
      lastWrite = performance.now();
    };
    const untilHeartbeat = () => lastWrite + heartbeatMs - performance.now();
    try {
      await write(frameText({ type: 'hello', payload: {}, id: reader.id }));
      // An engine that has ended stays so. The reader gets another when it returns.
      while (!closed.aborted && engine.store.redis.status !== 'end') {
        // While Redis is away, the reader keeps its place.
        const page = await reader.next().catch(() => undefined);
        for (const frame of page?.frames ?? []) await write(frameText(frame));
        // The id keeps a reader of a quiet session from falling behind what is kept.
        if (untilHeartbeat() <= 0) await write(`: heartbeat\nid: ${reader.id}\n\n`);
        if (!page?.more) await wakeup.next(page ? untilHeartbeat() : RETRY_MS);
      }
    } finally {
      unsubscribe();
    }
  });
}

/** `data` comes first and there is no `event`, since Agent Squad's readers know only `data`. */
function frameText({ id, ...frame }: Numbered): string {
  return `data: ${JSON.stringify(frame)}\nid: ${id}\n\n`;
}
