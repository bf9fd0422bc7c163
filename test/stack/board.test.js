import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { findChromium, need } from '../support/tools.js';
import { announced } from './fixture.js';
import { ask } from './http.js';

const MARKUP = '<img src=x id=injected><script>document.title="ran"</script>';

const squad = sharedSquad();

async function stop(child) {
  child.kill('SIGINT');
  expect((await child.ended).code).toBe(0);
}

test('Bull Board shows real jobs with alias, prompt, progress and log, and markup stays text', async ({ skip }) => {
  const executablePath = need(await findChromium(), 'Chromium', skip);
  const done = await squad.json(['run', '--cli', 'mock', '--alias', 'writer', `Write ${MARKUP}`]);
  await squad.run(['run', '--cli', 'mock', '--alias', 'slow', '--background', '[say halfway there] [wait never]']);
  const board = squad.start(['board', '--port', '0', '--json']);
  onTestFinished(() => stop(board));
  const { url } = await announced(board);
  const { origin } = new URL(url);

  const browser = await chromium.launch({ executablePath, env: squad.env });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  const origins = new Set();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  const shows = (text) => eventually(async () => expect(await page.innerText('body')).toContain(text));
  const openTab = (name) => page.getByRole('tab', { name }).first().click();

  expect((await page.goto(`${origin}/queues`)).status()).toBe(401);
  await page.goto(url);
  await shows('active is running, delayed is queued or delayed, waiting children is parked');
  await page.getByRole('link', { name: /mock/ }).first().click();
  await shows('turn slow');
  await openTab('Progress');
  await shows('latest:"halfway there"');

  await page.goto(`${origin}/queues/queue/${done.host}.mock/${done.job_id}`);
  await shows('alias:"writer"');
  await shows('prompt:"Write <img src=x id=injected>');
  await openTab('Logs');
  const log = page.getByRole('tabpanel', { name: 'Logs' });
  await eventually(async () => expect(await log.innerText()).toContain(`mock: Write ${MARKUP}`));
  expect(await page.locator('#injected').count()).toBe(0);
  expect(await page.title()).not.toBe('ran');
  expect([...origins]).toEqual([origin]);
});

test('board uses a running serve, which needs the token', async () => {
  const server = squad.start(['serve', '--port', '0', '--json']);
  const { url } = await announced(server);
  expect((await ask(`${url}/v1/health`)).status).toBe(401);
  const link = await squad.run(['board']);
  expect(link.stdout).toContain(`${url}/queues?pass=`);
  expect((await ask(link.stdout.trim())).status).toBe(302);
  await stop(server);
});
