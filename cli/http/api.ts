/** Turns requests into calls of the client. */

import type { Socket } from 'node:net';
import { unescape as decode } from 'node:querystring';
import { type Context, Hono } from 'hono';
import type { LocalClient } from '../../client/local.ts';
import { CLIENT_HEADERS } from '../../client/request.ts';
import {
  CallOrder,
  checkJsonShape,
  type Home,
  isMap,
  messageOf,
  parseArguments,
  SquadError,
  shown,
} from '../../engine/base/index.ts';
import { readCallerEnvironment } from '../../engine/config/index.ts';
import { type Caller, existingDirectory } from '../../engine/model/index.ts';
import type { Served } from './body.ts';
import { EVENTS_PATH, eventsQuery, PACE, streamEvents } from './event-stream.ts';
import { notFromOtherSites } from './locks.ts';
import { OPENAPI_PATH, openApiDocument } from './openapi.ts';
import { ROUTES, wordingFor } from './route-table.ts';

export function apiRoutes(client: LocalClient, pace = PACE): Hono<Served> {
  const api = new Hono<Served>();
  api.use('/v1/*', notFromOtherSites);
  api.get(OPENAPI_PATH, (c) => c.json(openApiDocument()));
  api.get(EVENTS_PATH, (c) => streamEvents(c, client, parseArguments(eventsQuery, queryOf(c)), untilClosed(c), pace));
  for (const { route, run } of ROUTES) {
    const [method = '', path = ''] = route.split(' ');
    api.on(method, path, (c) => {
      const [sentAt, signal] = [Date.now(), untilClosed(c)];
      return orderOf(c).enter(async (onAccepted) => {
        const caller = () => ({ ...callerOf(client.home, c), signal, sentAt, onAccepted });
        // A page reads by itself, with or without a person before it, and says when one has seen a result.
        const marksSeen = c.req.header(CLIENT_HEADERS.browserKey) === undefined;
        const squad = client.as({ caller, wording: wordingFor(c), marksSeen });
        return c.json((await run(squad, argumentsOf(c))) as object);
      });
    });
  }
  return api;
}

/** A request has no environment of its own, and never gets the server's. Nor has it a directory, unless it says so. */
function callerOf(home: Home, c: Context): Caller {
  const env = readCallerEnvironment(home);
  if (!env) throw new SquadError('config_invalid', "This host's environment is not stored.", 'Run `squad up`.');
  const caller = { cwd: home.root, env, hasNoShell: true };
  const directory = c.req.header(CLIENT_HEADERS.directory);
  return directory
    ? { ...caller, cwd: existingDirectory(caller, decode(directory)) }
    : { ...caller, hasNoDirectory: true };
}

const orders = new WeakMap<Socket, CallOrder>();

/** A client may send requests down one connection without waiting for their answers. */
function orderOf({ env: { incoming } }: Context<Served>): CallOrder {
  const order = orders.get(incoming.socket) ?? new CallOrder();
  orders.set(incoming.socket, order);
  return order;
}

/** The body is JSON whatever its Content-Type, since `curl -d` calls it a form. */
function argumentsOf(c: Context<Served>): Record<string, unknown> {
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
function merged(places: Record<string, unknown>[]): Record<string, unknown> {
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
