/** The OpenAPI document, made from the schemas that check the requests and from the types of the results. */
import { z } from 'zod';
import { version } from '../../package.json';
import { EVENTS_PATH, eventsQuery } from './event-stream.ts';
import { results, shapes } from './results.generated.json';
import type { Route } from './routes/route.ts';
import { ROUTE_GROUPS } from './routes/table.ts';

export const OPENAPI_PATH = '/v1/openapi.json';

type Schema = z.core.JSONSchema.BaseSchema;
type Entry = Pick<Route, 'method' | 'path' | 'name' | 'summary'> & { tag: string; schema: Schema };

export function openApiDocument() {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const entry of entries()) {
    const path = entry.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [entry.method.toLowerCase()]: describe(entry) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Squad', version },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'The content of $SQUAD_HOME/token' } },
      schemas: shapes,
    },
  };
}

function entries(): Entry[] {
  const own = (path: string, name: string, summary: string, schema: Schema = {}): Entry => ({
    method: 'GET',
    path,
    name,
    summary,
    tag: 'server',
    schema,
  });
  return [
    own('/v1/health', 'getHealth', 'Whether Redis answers'),
    own(OPENAPI_PATH, 'getOpenApi', 'This document'),
    own(EVENTS_PATH, 'streamEvents', 'Server-sent events, each {type, payload}', jsonSchema(eventsQuery)),
    ...Object.entries(ROUTE_GROUPS).flatMap(([tag, routes]) =>
      routes.map((route) => ({ ...route, tag, schema: route.bodySchema?.() ?? jsonSchema(route.operation.schema) })),
    ),
  ];
}

function describe({ method, path, name, summary, tag, schema: { properties = {}, required = [] } }: Entry) {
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
  const result = (results as Record<string, object>)[name] ?? { type: 'object' };
  const isStream = path === EVENTS_PATH;
  if (isStream) parameters.push({ name: 'Last-Event-ID', in: 'header', required: false, schema: { type: 'string' } });
  return {
    operationId: name,
    summary,
    tags: [tag],
    parameters,
    requestBody: method === 'POST' ? { required: body.required.length > 0, content: json(body) } : undefined,
    responses: {
      200: {
        description: 'The result',
        content: isStream ? { 'text/event-stream': { schema: { type: 'string' } } } : json(result),
      },
      default: { description: 'The request was refused', content: json({ $ref: '#/components/schemas/Refusal' }) },
    },
  };
}

function json(schema: object) {
  return { 'application/json': { schema } };
}

function jsonSchema(schema: z.ZodObject): Schema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, { io: 'input' });
  return converted;
}
