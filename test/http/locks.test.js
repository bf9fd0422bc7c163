import { once } from 'node:events';
import { request } from 'node:http';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { apiRoutes } from '../../cli/http/api.ts';
import { MAX_BODY_BYTES } from '../../cli/http/body.ts';
import { startServer } from '../../cli/http/server.ts';
import { boardLink, boardPass } from '../../cli/http/token.ts';
import { ask } from '../stack/http.js';
import { startRedis } from '../support/redis.js';
import { client } from './fixture.js';

const token = 'the-token';
const bearer = { authorization: `Bearer ${token}` };
const reachEngine = vi.fn(() => {
  throw new Error('these tests have no engine');
});
const api = apiRoutes({ as: reachEngine, eventPages: reachEngine });
const API_ROUTES = [{ method: 'GET', path: '/v1/health' }, ...api.routes.filter(({ method }) => method !== 'ALL')];
const ALL_ROUTES = [...API_ROUTES, ...['/', '/queues', '/queues/api/queues'].map((path) => ({ method: 'GET', path }))];
let redis;
let server;

const listen = (options) => startServer({ address: redis.url, host: '127.0.0.1', port: 0, ...options });

beforeAll(async () => {
  redis = await startRedis();
  server = await listen({ token, api });
});

afterAll(async () => {
  await server.close();
  await redis.stop();
});

async function expectRefused(routes, status, headers, { origin = server.origin, query = '' } = {}) {
  reachEngine.mockClear();
  for (const { method, path } of routes) {
    const answer = await ask(origin + path.replace(/:\w+/g, 'x') + query, { method, headers });
    expect(answer.status, `${method} ${path}`).toBe(status);
  }
  expect(reachEngine).not.toHaveBeenCalled();
}

test('with the token, a request reaches the engine', async () => {
  await ask(`${server.origin}/v1/jobs`, { headers: bearer });
  expect(reachEngine).toHaveBeenCalled();
});

test.each([
  ['a missing token', 401, {}],
  ['a wrong token', 401, { authorization: 'Bearer another' }],
  ['a foreign Origin', 403, { ...bearer, origin: 'http://example.test' }],
  ['a foreign Host', 403, { ...bearer, host: 'example.test' }],
  ['an oversized body', 413, { ...bearer, 'content-length': MAX_BODY_BYTES + 1 }],
])('%s is refused on every route', (_, status, headers) => expectRefused(ALL_ROUTES, status, headers));

test('an oversized body that does not state its length is refused too', async () => {
  const upload = request(`${server.origin}/v1/jobs`, { method: 'POST', headers: bearer, agent: false });
  upload.on('error', () => {});
  onTestFinished(() => upload.destroy());
  const megabyte = Buffer.alloc(1e6, ' ');
  for (let sent = 0; sent <= MAX_BODY_BYTES; sent += megabyte.length) upload.write(megabyte);
  const [response] = await once(upload, 'response');
  expect(response.statusCode).toBe(413);
});

test('without a token, web pages are still kept out', async () => {
  const open = await listen({ api });
  onTestFinished(open.close);
  await expectRefused(ALL_ROUTES, 403, { origin: 'http://example.test' }, open);
  await expectRefused(ALL_ROUTES, 403, { host: 'example.test' }, open);
  await expectRefused(API_ROUTES.slice(1), 403, { 'sec-fetch-site': 'cross-site' }, open);
});

test("the board's pass opens only the board", async () => {
  const cookie = (await ask(boardLink(server.origin, token, 3600_000))).headers['set-cookie'][0].split(';')[0];
  expect((await ask(`${server.origin}/queues`, { headers: { cookie } })).status).toBe(200);
  const pass = boardPass(token, 3600_000);
  await expectRefused(API_ROUTES, 401, { cookie, authorization: `Bearer ${pass}` }, { query: `?pass=${pass}` });
});

test('a server for the board alone has no API', async () => {
  const board = await listen({ token });
  onTestFinished(board.close);
  await expectRefused(API_ROUTES.slice(1), 404, bearer, board);
});

test('the OpenAPI document covers every route, with schemas that work', async () => {
  const { paths } = await client(server.origin, bearer).get('/v1/openapi.json');
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, ...operation })),
  );
  const named = ({ method, path }) => `${method} ${path.replace(/:(\w+)/g, '{$1}')}`;
  expect(operations.map(named).sort()).toEqual(API_ROUTES.map(named).sort());
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);

  const ajv = new Ajv2020();
  const takes = {};
  for (const { path, operationId, parameters, requestBody } of operations) {
    const inPath = parameters.filter((parameter) => parameter.in === 'path').map(({ name }) => `{${name}}`);
    expect(inPath.sort(), path).toEqual((path.match(/\{\w+\}/g) ?? []).sort());
    takes[operationId] = requestBody && ajv.compile(requestBody.content['application/json'].schema);
  }
  expect([{ message: 'hi' }, { message: 'hi', mode: 'shout' }, {}].map((body) => takes.sendMessage(body))).toEqual([
    true,
    false,
    false,
  ]);
  const plan = { plan: 'p', tasks: [{ id: 'one', objective: 'Do it', acceptance: ['done'] }] };
  expect([{ ...plan, cwd: '/project' }, plan].map((body) => takes['plans.add'](body))).toEqual([true, false]);
});
