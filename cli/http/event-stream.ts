/** `GET /v1/events`. */

import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { z } from 'zod';
import { within } from '../../adapters/process/within.ts';
import type { LocalClient } from '../../client/local.ts';
import type { Served } from './body.ts';

export const EVENTS_PATH = '/v1/events';
/** `stallMs`: how long a reader may leave a frame untaken before it is dropped. */
export const PACE = { heartbeatMs: 15_000, stallMs: 30_000 };
export const eventsQuery = z.object({
  session_id: z.string().optional().describe("Only this session's events"),
  brief: z.boolean().optional().describe('Every event but a gap is only `changed`, for a screen that then reads anew'),
  last_event_id: z.string().optional().describe('For clients that cannot set Last-Event-ID, which wins'),
});

export async function streamEvents(
  c: Context<Served>,
  client: LocalClient,
  { session_id, last_event_id, brief }: z.output<typeof eventsQuery>,
  closed: AbortSignal,
  { heartbeatMs, stallMs }: typeof PACE,
): Promise<Response> {
  const after = c.req.header('last-event-id') || last_event_id;
  // The pages come often enough for a heartbeat to be at most a third late.
  const { id: first, pages } = await client.eventPages({
    session_id,
    after,
    brief,
    signal: closed,
    heartbeatMs: heartbeatMs / 3,
  });

  return streamSSE(c, async (stream) => {
    let lastWrite = 0;
    const write = async (text: string) => {
      if (closed.aborted) return;
      if (!(await within(stallMs, stream.write(text)))) c.env.outgoing.destroy();
      lastWrite = performance.now();
    };
    await write(frameText({ type: 'hello', payload: {}, id: first }));
    // The pages end when the stack stops. The reader gets new ones when it returns.
    for await (const { events, id } of pages) {
      for (const event of events) await write(frameText(event));
      // The id keeps a reader of a quiet session from falling behind what is kept.
      if (performance.now() - lastWrite >= heartbeatMs) await write(`: heartbeat\nid: ${id}\n\n`);
    }
  });
}

/** `data` comes first and there is no `event`, for readers that know only `data`. */
function frameText({ id, ...frame }: { id: string; type: string; payload: object }): string {
  return `data: ${JSON.stringify(frame)}\nid: ${id}\n\n`;
}
