import { once } from 'node:events';
import { request } from 'node:http';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { apiRoutes } from '../../cli/http/api.ts';
import { MAX_BODY_BYTES } from '../../cli/http/body.ts';
import { startServer } from '../../cli/http/server.ts';
import { signInLink } from '../../cli/http/sign-in-links.ts';
import { boardLink, boardPass } from '../../cli/http/token.ts';
import { ask } from '../stack/http.js';
import { startRedis } from '../support/redis.js';
import { makePages, scratchHome, signIn } from '../web/sign-in-fixture.js';
import { client } from './fixture.js';

const token = 'the-token';
const bearer = { authorization: `Bearer ${token}` };
const reachEngine = vi.fn(() => {
  throw new Error('these tests have no engine');
});
const api = apiRoutes({ as: reachEngine, eventPages: reachEngine });
const API_ROUTES = [{ method: 'GET', path: '/v1/health' }, ...api.routes.filter(({ method }) => method !== 'ALL')];
const gets = (...paths) => paths.map((path) => ({ method: 'GET', path }));
const WEB_ROUTES = [...gets('/web/browsers'), { method: 'POST', path: '/web/browsers/:id/sign-out' }];
const DATA_ROUTES = [...API_ROUTES, ...WEB_ROUTES];
const ALL_ROUTES = [...DATA_ROUTES, ...gets('/queues', '/queues/api/queues')];
const PAGE_ROUTES = gets('/', '/jobs/x', '/sign-in?code=x', '/assets/app-HASH.js');
const home = scratchHome(afterAll);
const pages = makePages(home.path('pages'));
let redis;
let server;

const listen = (options) => startServer({ address: redis.url, host: '127.0.0.1', port: 0, home, pages, ...options });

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

test.each([
  ['Origin', { origin: 'http://127.0.0.1:1' }],
  ['Host', { host: 'example.test' }],
])('a foreign %s is refused the pages, and with the secrets of a browser too', async (_, foreign) => {
  const { headers } = await signIn(signInLink(home, server.origin));
  await expectRefused([...ALL_ROUTES, ...PAGE_ROUTES], 403, { ...headers, ...foreign });
});

test("a browser's cookie alone opens the page and the board, and the rest needs its own key too", async () => {
  const [{ cookie, key, headers }, other] = [
    await signIn(signInLink(home, server.origin)),
    await signIn(signInLink(home, server.origin)),
  ];
  for (const path of ['/', '/queues', '/queues/api/queues'])
    expect((await ask(server.origin + path, { headers: { cookie } })).status, path).toBe(200);
  await expectRefused([{ method: 'PUT', path: '/queues/api/queues/pause' }], 405, headers);
  await expectRefused(DATA_ROUTES, 401, { cookie });
  await expectRefused(DATA_ROUTES, 401, { cookie, 'squad-browser-key': other.key });
  await expectRefused(ALL_ROUTES, 401, { 'squad-browser-key': key, authorization: `Bearer ${key}` });
  await expectRefused(ALL_ROUTES, 401, { ...headers, cookie: `${cookie}x` });
  await expectRefused(DATA_ROUTES.slice(1), 403, { ...headers, 'sec-fetch-site': 'same-site' });
  await ask(`${server.origin}/v1/jobs`, { headers: { ...headers, 'sec-fetch-site': 'same-origin' } });
  expect(reachEngine).toHaveBeenCalled();
});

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
  await expectRefused(DATA_ROUTES.slice(1), 403, { 'sec-fetch-site': 'cross-site' }, open);
});

test("the board's pass opens only the board", async () => {
  const cookie = (await ask(boardLink(server.origin, token, 3600_000))).headers['set-cookie'][0].split(';')[0];
  expect((await ask(`${server.origin}/queues`, { headers: { cookie } })).status).toBe(200);
  const pass = boardPass(token, 3600_000);
  await expectRefused(
    [...DATA_ROUTES, ...gets('/')],
    401,
    { cookie, 'squad-browser-key': pass, authorization: `Bearer ${pass}` },
    { query: `?pass=${pass}` },
  );
});

test('a server for the board alone has no API and no dashboard', async () => {
  const board = await listen({ token });
  onTestFinished(board.close);
  await expectRefused([...DATA_ROUTES.slice(1), ...PAGE_ROUTES.slice(1)], 404, bearer, board);
  expect((await ask(board.origin, { headers: bearer })).headers.location).toBe('/queues');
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
