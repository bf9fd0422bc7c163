import { statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../cli/http/server.ts';
import { boardLink, homeToken } from '../../cli/http/token.ts';
import { startRedis } from '../support/redis.js';
import { eventually, scratchStack } from './fixture.js';
import { ask } from './http.js';

const TOKEN = 'the-token';
const bearer = { authorization: `Bearer ${TOKEN}` };
const ROUTES = ['/v1/health', '/queues', '/queues/api/queues', '/queues/static/images/logo.svg'];

async function serve(options = { token: TOKEN }) {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  const server = await startServer({ address: redis.url, host: '127.0.0.1', port: 0, ...options });
  onTestFinished(server.close);
  const status = async (path, headers, method) => (await ask(server.origin + path, { headers, method })).status;
  return { redis, origin: server.origin, status };
}

test('every route needs the token, its own Host and no foreign Origin', async () => {
  const { origin, status } = await serve();
  for (const route of ROUTES) {
    expect(await status(route, bearer), route).toBe(200);
    expect(await status(route, { ...bearer, origin }), route).toBe(200);
    expect(await status(route), route).toBe(401);
    expect(await status(route, { authorization: 'Bearer another' }), route).toBe(401);
    for (const host of ['example.test', '127.0.0.1.example.test', 'localhost.example.test:80']) {
      expect(await status(route, { ...bearer, host }), host).toBe(403);
    }
    for (const foreign of ['http://example.test', 'http://127.0.0.1:1', 'null']) {
      expect(await status(route, { ...bearer, origin: foreign }), foreign).toBe(403);
    }
  }
});

test('the public URL is its own Host and Origin, by that scheme alone, and needs the token', async () => {
  const publicUrl = 'https://squad.example/';
  const { redis, status } = await serve({ token: 'secret', publicUrl });
  const health = (headers) => status('/v1/health', { authorization: 'Bearer secret', ...headers });
  expect(await health({ host: 'squad.example', origin: 'https://squad.example' })).toBe(200);
  expect(await health({ origin: 'https://squad.example' })).toBe(200);
  expect(await health({ host: 'squad.example', origin: 'http://squad.example' })).toBe(403);
  expect(await health({ host: 'other.squad.example' })).toBe(403);
  expect(await status('/v1/health', { host: 'squad.example' })).toBe(401);
  await expect(startServer({ address: redis.url, host: '127.0.0.1', port: 0, publicUrl })).rejects.toThrow(
    'without its token',
  );
});

test('without a token, Host and Origin are still checked, and it stays on loopback', async () => {
  const { redis, status } = await serve({});
  expect(await status('/queues')).toBe(200);
  expect(await status('/queues', { host: 'example.test' })).toBe(403);
  expect(await status('/queues', { origin: 'http://example.test' })).toBe(403);
  await expect(startServer({ address: redis.url, host: '0.0.0.0', port: 0 })).rejects.toThrow('without its token');
});

test('a link signs a browser in to the board and nothing else, until it expires', async () => {
  const { origin, status } = await serve();
  const link = boardLink(origin, TOKEN, 3600_000);
  const { headers } = await ask(link);
  expect(headers.location).toBe('/queues');
  const [setCookie] = headers['set-cookie'];
  expect(setCookie).toMatch(/HttpOnly; SameSite=Lax/);
  expect(link + setCookie).not.toContain(TOKEN);

  const cookie = setCookie.split(';')[0];
  expect(await status('/queues/api/queues', { cookie })).toBe(200);
  expect(await status('/v1/health', { cookie })).toBe(401);
  expect((await ask(boardLink(origin, TOKEN, -1))).status).toBe(401);
  expect((await ask(boardLink(origin, 'another', 3600_000))).status).toBe(401);
  expect((await ask(link.replace('pass=', 'pass=9'))).status).toBe(401);
});

test('the board changes nothing', async () => {
  const { status } = await serve();
  expect(await status('/queues/api/queues/pause', bearer, 'PUT')).toBe(405);
});

test('health tells when Redis is gone', async () => {
  const { redis, origin } = await serve();
  const health = async () => JSON.parse((await ask(`${origin}/v1/health`, { headers: bearer })).body);
  expect(await health()).toEqual({ ok: true, version: expect.stringMatching(/^\d+\./), db_ok: true });
  await redis.stop();
  await eventually(async () => expect(await health()).toMatchObject({ ok: false, db_ok: false }));
});

test('a port in use is reported with the way out', async () => {
  const { redis, origin } = await serve();
  const second = startServer({ address: redis.url, host: '127.0.0.1', port: Number(new URL(origin).port) });
  await expect(second).rejects.toMatchObject({ hint: expect.stringContaining('--port') });
});

test('the token is made once, for the user alone', () => {
  const { home } = scratchStack();
  expect(homeToken(home)).toMatch(/^[0-9a-f]{64}$/);
  expect(homeToken(home)).toBe(homeToken(home));
  expect(statSync(home.path('token')).mode & 0o777).toBe(0o600);
});
