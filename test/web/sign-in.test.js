/** The dashboard's files, its links and its signed-in browsers, on a server with no engine behind it. */

import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Hono } from 'hono';
import { encode } from 'uqr';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { browserName } from '../../cli/http/browser-name.ts';
import { startServer } from '../../cli/http/server.ts';
import { signInLink } from '../../cli/http/sign-in-links.ts';
import { homeToken } from '../../cli/http/token.ts';
import { qrCode } from '../../cli/web/qr-code.ts';
import { ask } from '../stack/http.js';
import { startRedis } from '../support/redis.js';
import { INDEX, makePages, SCRIPT, scratchHome, signIn } from './sign-in-fixture.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const CHROME = 'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36';
let redis;

beforeAll(async () => {
  redis = await startRedis();
});
afterAll(() => redis.stop());

async function serve(options = {}, home = scratchHome(onTestFinished)) {
  const pages = makePages(home.path('pages'));
  const usual = { address: redis.url, host: '127.0.0.1', port: 0, token: homeToken(home), api: new Hono() };
  const { origin, close } = await startServer({ ...usual, home, pages, ...options });
  onTestFinished(close);
  const get = (path, headers) => ask(origin + path, { headers });
  return {
    home,
    origin,
    get,
    link: (project) => signInLink(home, origin, project),
    isIn: async ({ headers }) => (await get('/v1/health', headers)).status === 200,
    browsers: async ({ headers }) => JSON.parse((await get('/web/browsers', headers)).body).browsers,
  };
}

function pass(ms) {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => vi.useRealTimers());
}

describe('the pages', () => {
  test('are sent for every view, with 401 until the browser is signed in, under a strict policy', async () => {
    const { get, link, home } = await serve();
    const { cookie } = await signIn(link());
    const views = ['/', '/?choice=c', '/jobs', '/jobs/j', '/subagents/s', '/plans/p/tasks/a.b', '/runs/r', '/start'];
    for (const path of [...views, '/schedules/', '/usage', '/browsers', '/sign-in']) {
      expect(await get(path), path).toMatchObject({ status: 401, body: INDEX });
      expect(await get(path, { cookie }), path).toMatchObject({ status: 200, body: INDEX });
    }
    expect((await get('/jobsite', { authorization: `Bearer ${homeToken(home)}` })).status).toBe(404);
    expect(await get('/', { authorization: `Bearer ${homeToken(home)}` })).toMatchObject({
      status: 200,
      headers: {
        'cache-control': 'no-store',
        'referrer-policy': 'no-referrer',
        'content-security-policy':
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
      },
    });
    expect((await get('/queues', { cookie })).headers['content-security-policy']).toContain("'unsafe-inline'");
  });

  test('have assets that need no credentials, come compressed, and are only those in their folder', async () => {
    const { get, origin } = await serve();
    const plain = await get('/assets/app-HASH.js');
    expect(plain).toMatchObject({ status: 200, body: SCRIPT, headers: { vary: 'Accept-Encoding' } });
    expect(plain.headers['cache-control']).toContain('immutable');
    const packed = await fetch(`${origin}/assets/app-HASH.js`);
    expect([packed.headers.get('content-encoding'), await packed.text()]).toEqual(['gzip', SCRIPT]);
    expect(packed.headers.get('content-type')).toContain('javascript');
    for (const name of ['', 'gone.js', '..%2Findex.html', '..%2F..%2Ftoken', '%252e%252e%252Findex.html', 'a%00']) {
      const { status, headers } = await get(`/assets/${name}`);
      expect([status, headers['cache-control']], name).toEqual([404, undefined]);
    }
  });

  test('need no sign-in when the token is off', async () => {
    const { get, browsers } = await serve({ token: undefined });
    expect((await get('/')).status).toBe(200);
    expect(await browsers({})).toEqual([]);
  });
});

describe('a link', () => {
  test('gives a cookie and a key, and no file holds them or its code', async () => {
    const { link, home, isIn } = await serve();
    const url = link('/my projects/a&b');
    const unused = link();
    const browser = await signIn(url);
    expect(browser.answer).toMatchObject({ status: 303, headers: { location: expect.stringMatching(/^\/#key=/) } });
    expect(browser.fragment).toEqual({ key: expect.any(String), project: '/my projects/a&b' });
    expect(browser.setCookie).toMatch(/^squad_browser_\w+=[^;]+; Max-Age=2592000; Path=\/; HttpOnly; SameSite=Lax$/);
    expect(await isIn(browser)).toBe(true);

    const paths = readdirSync(home.signInDirectory, { recursive: true }).map((name) =>
      join(home.signInDirectory, name),
    );
    expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
    const stored = paths.map((path) => path + (statSync(path).isFile() ? readFileSync(path, 'utf8') : '')).join();
    const secrets = [unused.split('=')[1], browser.key, browser.cookie.split('.')[1], homeToken(home)];
    expect(secrets.filter((secret) => stored.includes(secret))).toEqual([]);
    expect(Object.keys((await signIn(unused)).fragment)).toEqual(['key']);
  });

  test('works once, however many ask at once and at whichever server, and not for a HEAD or a prefetch', async () => {
    const first = await serve();
    const second = await serve({}, first.home);
    const url = first.link();
    const looks = [{ method: 'HEAD' }, { headers: { 'sec-purpose': 'prefetch;prerender' } }];
    for (const look of looks) expect((await ask(url, look)).headers['set-cookie']).toBeUndefined();
    const urls = [url, url.replace(first.origin, second.origin)];
    const tries = await Promise.all([...urls, ...urls, ...urls].map((each) => signIn(each)));
    expect(tries.filter(({ cookie }) => cookie)).toHaveLength(1);
    expect(tries.filter(({ answer }) => answer.headers.location === '/#sign-in=expired')).toHaveLength(5);
  });

  test('that is wrong, of another home or five minutes old sets nothing', async () => {
    const [{ link, origin }, other] = [await serve(), await serve()];
    const [early, late] = [link(), link()];
    const [ours, theirs] = [await signIn(link()), await signIn(other.link())];
    expect(ours.cookie.split('=')[0]).not.toBe(theirs.cookie.split('=')[0]);
    pass(4.5 * MINUTE);
    expect((await signIn(early)).key).toBeDefined();
    pass(0.5 * MINUTE);
    for (const url of [late, `${origin}/sign-in?code=`, `${link()}x`, signInLink(other.home, origin)]) {
      const { answer, cookie } = await signIn(url);
      expect([answer.status, answer.headers.location, cookie]).toEqual([303, '/#sign-in=expired', undefined]);
    }
  });

  test.each([
    ['passes Host on', { host: 'squad.example' }],
    ['rewrites Host', {}],
  ])('works behind a TLS proxy that %s, with a Secure cookie', async (_, proxied) => {
    const outside = 'https://squad.example';
    const { home, origin, link } = await serve({ publicUrl: `${outside}/` });
    const browser = await signIn(signInLink(home, outside).replace(outside, origin), proxied);
    expect(browser.setCookie).toContain('; Secure');
    const headers = { ...browser.headers, ...proxied, origin: outside, 'sec-fetch-site': 'same-origin' };
    expect((await ask(`${origin}/web/browsers/x/sign-out`, { method: 'POST', headers })).status).toBe(200);
    expect((await signIn(link())).setCookie).not.toContain('Secure');
  });
});

describe('a signed-in browser', () => {
  test('is listed, and signed out by another', async () => {
    const { link, origin, get, browsers } = await serve();
    const laptop = await signIn(link(), { 'user-agent': CHROME });
    const phone = await signIn(link());
    const times = { signed_in_at: expect.stringMatching(/^\d{4}-.*Z$/), last_seen_at: expect.stringMatching(/Z$/) };
    const listed = (await browsers(laptop)).sort((a, b) => a.current - b.current);
    expect(listed).toEqual([
      { id: expect.any(String), name: 'A browser', ...times, current: false },
      { id: expect.any(String), name: 'Chrome on macOS', ...times, current: true },
    ]);
    const done = await ask(`${origin}/web/browsers/${listed[0].id}/sign-out`, { method: 'POST', ...laptop });
    expect(done).toMatchObject({ status: 200, body: '{}', headers: { 'cache-control': 'no-store' } });
    const refused = await get('/v1/health', phone.headers);
    expect([refused.status, JSON.parse(refused.body).error]).toEqual([
      401,
      { code: 'unauthorized', kind: 'forbidden', message: expect.any(String), hint: expect.stringContaining('web') },
    ]);
    expect((await get('/queues', phone.headers)).status).toBe(401);
    expect(await browsers(laptop)).toHaveLength(1);
  });

  test('that signs in again is listed once', async () => {
    const { link, browsers } = await serve();
    const { cookie } = await signIn(link());
    expect(await browsers(await signIn(link(), { cookie }))).toMatchObject([{ current: true }]);
  });

  test('lasts 30 days from its last use, which is noted once a minute and not for the cookie alone', async () => {
    const { link, get, isIn } = await serve();
    const [used, idle] = [await signIn(link()), await signIn(link())];
    expect((await get('/v1/health', used.headers)).headers['set-cookie']).toBeUndefined();
    pass(29 * DAY);
    expect((await get('/v1/health', used.headers)).headers['set-cookie']).toEqual([used.setCookie]);
    expect((await get('/', { cookie: idle.cookie })).status).toBe(200);
    pass(2 * DAY);
    expect([await isIn(used), await isIn(idle)]).toEqual([true, false]);
  });

  test('is signed out by a new token, which also ends the unused links', async () => {
    const { link, isIn, home } = await serve();
    const [browser, unused] = [await signIn(link()), link()];
    rmSync(home.path('token'));
    expect(await isIn(browser)).toBe(false);
    expect(await isIn(await signIn(link()))).toBe(true);
    expect([await isIn(browser), (await signIn(unused)).cookie]).toEqual([false, undefined]);
  });

  test.each([
    ['Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile Safari/604.1', 'Safari on iPhone'],
    ['Mozilla/5.0 (Linux; Android 10; K) Chrome/140.0.0.0 Mobile Safari/537.36', 'Chrome on Android'],
    ['Mozilla/5.0 (Windows NT 10.0) Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0', 'Edge on Windows'],
    ['Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0', 'Firefox on Linux'],
    ['<b>anything</b>', 'A browser'],
  ])('that says %s is called %s', (userAgent, name) => expect(browserName(userAgent)).toBe(name));
});

test('the QR code is dark on light whatever the theme, with a margin', () => {
  const text = 'https://squad.example/sign-in?code=abc';
  const lines = qrCode(text, false).split('\n').slice(0, -1);
  const rows = lines.flatMap((line) => ['█▀', '█▄'].map((dark) => [...line].map((cell) => dark.includes(cell))));
  expect(rows.slice(0, -1)).toEqual(encode(text, { border: 4 }).data);
  expect(qrCode(text, true)).toBe(lines.map((line) => `\x1b[38;5;16;48;5;231m${line}\x1b[0m\n`).join(''));
});
