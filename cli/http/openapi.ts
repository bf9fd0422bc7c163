/** The OpenAPI document, made from the schemas that check the requests and from those of the results. */

import { z } from 'zod';
import { inputSchemaOf, type JsonSchema, outputSchemaOf, problem, publicEvent } from '../../client/engine.ts';
import { version } from '../../package.json';
import type { Route } from '../routes/route.ts';
import { EVENTS_PATH, eventsQuery } from './event-stream.ts';
import { ROUTES } from './route-table.ts';

export const OPENAPI_PATH = '/v1/openapi.json';

type Entry = Omit<Route, 'run'>;

const health = z.object({ ok: z.boolean(), version: z.string(), db_ok: z.boolean() });
/** The server adds codes of its own, such as `unauthorized`. */
const refusal = z.object({ error: problem.extend({ code: z.string() }) }).meta({ id: 'Refusal' });

const OWN_ROUTES: Entry[] = [
  { route: 'GET /v1/health', name: 'getHealth', summary: 'Whether Redis answers', input: () => ({}), output: health },
  {
    route: `GET ${OPENAPI_PATH}`,
    name: 'getOpenApi',
    summary: 'This document',
    input: () => ({}),
    output: z.object({}),
  },
  {
    route: `GET ${EVENTS_PATH}`,
    name: 'streamEvents',
    summary: 'Server-sent events. Each has the type and the payload of a SquadEvent as its data',
    input: () => inputSchemaOf(eventsQuery),
    output: publicEvent,
  },
];

export function openApiDocument() {
  const paths: Record<string, Record<string, unknown>> = {};
  const schemas: Record<string, JsonSchema> = {};
  for (const entry of [...OWN_ROUTES, ...ROUTES]) {
    const [method = '', path = ''] = entry.route.replace(/:(\w+)/g, '{$1}').split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: describe(entry, schemas) };
  }
  const token = { type: 'http', scheme: 'bearer', description: 'The content of $SQUAD_HOME/token' };
  const document = {
    openapi: '3.1.0',
    info: { title: 'Squad', version },
    security: [{ token: [] }],
    paths,
    components: { securitySchemes: { token }, schemas },
  };
  return JSON.parse(JSON.stringify(document).replaceAll('"#/$defs/', '"#/components/schemas/')) as typeof document;
}

function describe({ route, name, summary, input, output }: Entry, named: Record<string, JsonSchema>) {
  const [method, path = ''] = route.split(' ');
  const { properties = {}, required = [] } = input();
  const isInPath = (field: string) => path.split('/').includes(`:${field}`);
  const fields = Object.entries(properties);
  const parameters = fields
    .filter(([field]) => method === 'GET' || isInPath(field))
    .map(([field, schema]) => ({
      name: field,
      in: isInPath(field) ? 'path' : 'query',
      required: isInPath(field) || required.includes(field),
      schema,
    }));
  const body = {
    type: 'object',
    properties: Object.fromEntries(fields.filter(([field]) => !isInPath(field))),
    required: required.filter((field) => !isInPath(field)),
  };
  const result = outputSchemaOf(output, named);
  const isStream = path === EVENTS_PATH;
  if (isStream) parameters.push({ name: 'Last-Event-ID', in: 'header', required: false, schema: { type: 'string' } });
  return {
    operationId: name,
    summary,
    tags: [path.split('/')[2]],
    parameters,
    requestBody: method === 'POST' ? { required: body.required.length > 0, content: json(body) } : undefined,
    responses: {
      200: {
        description: 'The result',
        content: isStream ? { 'text/event-stream': { schema: { type: 'string' } } } : json(result),
      },
      default: { description: 'The request was refused', content: json(outputSchemaOf(refusal, named)) },
    },
  };
}

function json(schema: object) {
  return { 'application/json': { schema } };
}
