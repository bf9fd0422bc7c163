/** Turns requests into calls of the engine's operations. */

import type { Socket } from 'node:net';
import { type Context, Hono } from 'hono';
import { CallOrder } from '../../engine/base/call-order.ts';
import { messageOf, SquadError } from '../../engine/base/errors.ts';
import { parseArguments } from '../../engine/base/input/arguments.ts';
import { checkJsonShape } from '../../engine/base/input/json.ts';
import { isMap, shown } from '../../engine/base/input/lenient.ts';
import type { Engine } from '../../engine/core/engine.ts';
import { markSeen, resultsIn } from '../../engine/core/seen.ts';
import type { Caller } from '../../engine/model/caller.ts';
import { explainStoreError } from '../../engine/store/connection.ts';
import type { Served } from './body.ts';
import { callerOf, type Whereabouts } from './caller.ts';
import { EVENTS_PATH, eventsQuery, PACE, streamEvents } from './event-stream.ts';
import { refuse } from './locks.ts';
import { OPENAPI_PATH, openApiDocument } from './openapi.ts';
import type { Route } from './routes/route.ts';
import { ROUTES } from './routes/table.ts';

export function apiRoutes(currentEngine: () => Promise<Engine>, pace = PACE): Hono<Served> {
  const handler =
    (answer: (c: Context<Served>, engine: Engine, closed: AbortSignal) => Promise<Response>) =>
    async (c: Context<Served>) => {
      const closed = untilClosed(c);
      const engine = await currentEngine();
      return answer(c, engine, closed).catch((error) => Promise.reject(explainStoreError(engine.store, error)));
    };

  const api = new Hono<Served>();
  // A page's image or link sends no Origin.
  api.use('/v1/*', async (c, next) => {
    if (!c.req.header('sec-fetch-site')?.endsWith('-site')) return next();
    return refuse(c, 403, 'forbidden', 'Requests from other web pages are refused.', 'Call the API from a program.');
  });
  api.get(OPENAPI_PATH, (c) => c.json(openApiDocument()));
  api.get(
    EVENTS_PATH,
    handler((c, engine, closed) => streamEvents(c, engine, parseArguments(eventsQuery, queryOf(c)), closed, pace)),
  );
  for (const route of ROUTES) {
    api.on(route.method, route.path, (c) => {
      const sentAt = Date.now();
      return orderOf(c).enter((onAccepted) =>
        handler(async (_c, engine, signal) =>
          c.json(await run(route, engine, argumentsOf(c), { signal, sentAt, onAccepted })),
        )(c),
      );
    });
  }
  return api;
}

const orders = new WeakMap<Socket, CallOrder>();

/** A client may send requests down one connection without waiting for their answers. */
function orderOf({ env: { incoming } }: Context<Served>): CallOrder {
  const order = orders.get(incoming.socket) ?? new CallOrder();
  orders.set(incoming.socket, order);
  return order;
}

type Call = Required<Pick<Caller, 'signal' | 'sentAt' | 'onAccepted'>>;

async function run(route: Route, engine: Engine, raw: object, call: Call): Promise<object> {
  const args = parseArguments(route.operation.schema, raw);
  try {
    const caller = { ...(await callerOf(engine, args as Whereabouts, call.signal)), ...call };
    const answer = await route.operation(engine, caller, args);
    await markSeen(engine, caller, resultsIn(answer));
    return answer;
  } catch (error) {
    const isUnknown = error instanceof SquadError && ['session_not_found', 'subagent_not_found'].includes(error.code);
    if (isUnknown && route.whenUnknown) return route.whenUnknown;
    throw error;
  }
}

/** The body is JSON whatever its Content-Type, since `curl -d` calls it a form. */
function argumentsOf(c: Context<Served>): object {
  const refusal = (cause: string) =>
    new SquadError('validation_error', `The body ${cause}.`, 'Send the arguments as one JSON object.');
  checkJsonShape(c.get('body'), 'The body');
  let body: unknown;
  try {
    body = JSON.parse(c.get('body').trim() || '{}');
  } catch (error) {
    throw refusal(`is not JSON: ${messageOf(error)}`);
  }
  if (!isMap(body)) throw refusal('is not an object');
  return merged([queryOf(c), body, c.req.param()]);
}

/** A key that is repeated gives a list. */
function queryOf(c: Context<Served>): Record<string, unknown> {
  const entries = Object.entries(c.req.queries());
  return Object.fromEntries(entries.map(([key, values]) => [key, values.length > 1 ? values : values[0]]));
}

/** An argument may be given in several places, as long as they agree. Either of two values could be the narrower. */
function merged(places: Record<string, unknown>[]): object {
  const values = new Map<string, unknown>();
  const text = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  for (const [key, value] of places.flatMap(Object.entries)) {
    const earlier = values.get(key);
    if (earlier === undefined || earlier === null || earlier === '') values.set(key, value);
    else if (value !== null && value !== '' && text(earlier) !== text(value)) {
      const message = `The request gives ${shown(key)} two values, ${shown(earlier)} and ${shown(value)}.`;
      throw new SquadError('validation_error', message, 'Give it once: in the path, the query or the body.');
    }
  }
  return Object.fromEntries(values);
}

function untilClosed({ env: { outgoing } }: Context<Served>): AbortSignal {
  if (outgoing.destroyed) return AbortSignal.abort();
  const closed = new AbortController();
  outgoing.once('close', () => closed.abort());
  return closed.signal;
}
