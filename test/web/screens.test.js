/** Every screen of the demo's night, at both widths and in both themes. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { connect } from '../../client/index.ts';
import { Home } from '../../engine/base/home.ts';
import { announced } from '../stack/fixture.js';
import { makeSquad } from '../support/squad.js';
import { DEVICES, dashboardOf } from './browser.js';

const squad = makeSquad();
let demo;
afterAll(async () => {
  demo?.kill('SIGINT');
  await demo?.ended;
  await squad.close();
});
const dashboard = dashboardOf(squad, async () => {
  demo = squad.start(['demo', '--night', '--json']);
  const { origin, home } = await announced(demo);
  return { origin, home: new Home(home) };
});

/** Each view's address, with words that it has to show. */
async function views() {
  const api = await connect({ url: dashboard.origin, token: readFileSync(join(dashboard.home.root, 'token'), 'utf8') });
  const { jobs } = await api.jobs.list({ all: true, limit: 200 });
  const of = (name) => jobs.findLast(({ alias, workflow }) => (alias ?? workflow) === name);
  const [{ id: plan }] = (await api.plans.list({ all: true })).plans;
  const nightly = (await api.schedules.list({ all: true })).schedules.find(({ latest }) => latest);
  const { subagent_id, job_id } = of('discount-codes');
  await api.close();
  return {
    '/': 'mock-limited is paused until',
    '/jobs?state=failed': 'timeouts',
    [`/jobs/${job_id}/details`]: 'Attempts',
    [`/subagents/${subagent_id}`]: '31% of 200K',
    [`/subagents/${subagent_id}/review`]: '6 files',
    [`/subagents/${subagent_id}/review?turn=${job_id}`]: '4 files',
    [`/subagents/${of('anchors-1').subagent_id}/compare`]: '0 of 1 pass',
    [`/jobs/${of('timeouts').job_id}`]: 'The request is too large',
    '/plans': '2 of 6 done',
    [`/plans/${plan}`]: 'is blocked',
    [`/plans/${plan}/tasks/csv`]: 'toCsv',
    [`/plans/${plan}/review`]: 'toRows',
    [`/runs/${of('audit-docs').job_id}`]: 'webhooks',
    '/start': 'mock-b',
    '/schedules': 'weekly-dependencies',
    [`/schedules/${nightly.id}`]: 'Its work',
    '/usage?by=project': 'docs-site',
    '/plans/plan_gone': 'Squad has no record of this',
  };
}

const OTHER = { light: 'dark', dark: 'light' };

test.for(DEVICES)(
  'on $name, each screen shows its work, fits, and passes axe',
  { timeout: 400_000 },
  async (device, context) => {
    const page = await dashboard.open(context, device);
    for (const [path, words] of Object.entries(await views())) {
      await page.goto(path);
      await page.shows(words);
      for (const colorScheme of [device.colorScheme, OTHER[device.colorScheme]]) {
        await page.emulateMedia({ colorScheme });
        await page.expectSound();
      }
    }
  },
);

test('the first page is at most 200 KB, with all that it asks for', async (context) => {
  const page = await dashboard.open(context, DEVICES[0], '/nowhere', { signsIn: false });
  await page.goto(dashboard.link());
  await page.shows('ready to compare');
  const sizes = await page.evaluate(() => performance.getEntries().map(({ transferSize = 0 }) => transferSize));
  const bytes = sizes.reduce((sum, size) => sum + size);
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThanOrEqual(200_000);
});
