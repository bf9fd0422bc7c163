/** The locks as a real browser meets them, and that what agents write stays text. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { ask } from '../stack/http.js';
import { sharedSquad } from '../support/fixtures.js';
import { findChromium, need } from '../support/tools.js';
import { workOf } from '../support/work.js';
import { DEVICES, dashboardOf } from './browser.js';

const squad = sharedSquad({ config: { notify: [] } });
const work = workOf(squad);
const dashboard = dashboardOf(squad);

test('a link signs in one browser, whose cookie no script can read, until it is signed out', async (context) => {
  const { url } = await squad.json(['web']);
  const page = await dashboard.open(context, DEVICES[0], url, { signsIn: false });
  await page.shows('Hand over your first task');
  expect(page.url()).toBe(`${dashboard.origin}/`);
  expect(await page.evaluate(() => document.cookie)).toBe('');
  expect((await page.request.get('/queues')).status()).toBe(200);

  const second = await dashboard.open(context, DEVICES[1], url, { signsIn: false });
  await second.shows('That link has expired, or was used before.');
  await second.expectSound();
  await second.goto(dashboard.link());
  await second.button('More').click();
  await second.getByRole('link', { name: 'Browsers' }).click();
  await second.confirm('Sign out', 'Sign out', second.getByRole('listitem').filter({ hasNotText: 'This one' }));
  await page.shows('Sign in to Squad');
  expect((await page.request.get('/queues')).status()).toBe(401);
});

test('a page on another port of this machine can neither act, nor read, nor frame it, nor sign it out', async ({
  skip,
}) => {
  const job = await work.run('[ask Go on? | yes | no]');
  const resolve = `${dashboard.origin}/v1/choices/${job.choice.choice_id}/resolve?selected=yes`;
  let cookie;
  const neighbour = createServer((request, response) => {
    cookie ??= request.headers.cookie;
    response.setHeader('content-type', 'text/html');
    response.end(
      `<iframe src="${dashboard.origin}/"></iframe><form method="post" action="${resolve}"><button>Go</button></form>`,
    );
  });
  await once(neighbour.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => neighbour.close().closeAllConnections());
  const browser = await chromium.launch({
    executablePath: need(await findChromium(), 'Chromium', skip),
    env: squad.env,
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(dashboard.link());
  await page.getByText('Go on?').waitFor();

  await page.goto(`http://127.0.0.1:${neighbour.address().port}/`);
  expect(await page.frames()[1].getByText('Squad').count()).toBe(0);
  await page.evaluate(
    (url) => fetch(url, { method: 'POST', mode: 'no-cors', credentials: 'include' }).catch(() => {}),
    resolve,
  );
  const [posted] = await Promise.all([page.waitForResponse(resolve), page.getByRole('button').click()]);
  expect(posted.status()).toBe(403);
  // The browser has handed the neighbour its cookie, which is why that is not enough.
  expect(cookie).toContain('squad');
  expect((await ask(resolve, { method: 'POST', headers: { cookie } })).status).toBe(401);
  expect((await ask(`${dashboard.origin}/v1/jobs`, { headers: { cookie } })).status).toBe(401);

  await page.goto(`${dashboard.origin}/#key=planted`);
  await page.getByText('Go on?').waitFor();
  expect((await work.show(job)).state).toBe('parked');
});

const TAG = '<img src=x onerror=alert(1)>';
const REPLY = [
  `${TAG} <script>alert(2)</script>`,
  '<iframe src="/queues"></iframe>',
  '<!-- hidden words -->',
  '![pixel](http://127.0.0.1:9/pixel.png) [script](javascript:alert(3)) [inward](/v1/store/prune) [page](https://example.test/a)',
  '```html\n</pre><b>code</b>\n```',
  '**bold**',
].join('\n\n');

test.for(DEVICES)('on $name, markup in a reply, a question, a name and a diff stays text', async (device, context) => {
  const repo = project(squad);
  const { subagent_id, worktree } = await repo.work(`[say ${REPLY.replaceAll(']', '\\]')}]`, {
    alias: `<i>${device.viewport.width}`,
  });
  squad.write(`${worktree.path}/${TAG}.html`, `${TAG}\nsafe\u202e evil\n`);
  await work.send({ subagent_id }, `[ask ${TAG} | <b>yes</b> | no]`);
  const page = await dashboard.open(context, device);
  const expectOnlyText = async () => {
    await page.shows(TAG);
    await page.expectSound();
    expect(await page.locator('main :is(img, script, iframe, b, i)').count()).toBe(0);
  };
  await page.button('<b>yes</b>').first().waitFor();
  await expectOnlyText();

  await page.goto(`/subagents/${subagent_id}`);
  await page.getByText('bold', { exact: true }).last().waitFor();
  for (const text of ['<script>alert(2)</script>', 'hidden words', '[image: pixel]', '</pre><b>code</b>'])
    await page.shows(text, page.locator('.turn > .markdown').first());
  await expectOnlyText();
  const links = await page.locator('.turn > .markdown a').evaluateAll((all) => all.map(({ href }) => href));
  expect(links).toEqual(['http://127.0.0.1:9/pixel.png', 'https://example.test/a']);

  await page.goto(`/subagents/${subagent_id}/review`);
  await page.shows('safe⟨U+202E⟩ evil');
  await expectOnlyText();
});
