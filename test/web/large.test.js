/** With much work, a screen still reaches all of it, and draws only what is in view. The benchmark has the times. */
import { expect, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';
import { DEVICES, dashboardOf } from './browser.js';
import { flood, longDiff, longRun, manyJobs, scrollTo } from './large.js';

const squad = sharedSquad({ config: { notify: [] } });
const dashboard = dashboardOf(squad);

const expectSmall = async (page) => expect(await page.locator('main *').count()).toBeLessThan(3000);
const reachEnd = (scroller, words) =>
  eventually(async () => {
    await scrollTo(scroller, 1);
    expect(await scroller.innerText()).toContain(words);
  });

test('10,000 jobs', async (context) => {
  const path = await manyJobs(squad, 10_000);
  const page = await dashboard.open(context);
  await page.shows('And 9,951 more');
  await expectSmall(page);
  await page.goto(path);
  await page.shows('10,001 jobs');
  await reachEnd(page.locator('.rows'), 'job-9999');
  await expectSmall(page);
});

test('a run of 2,000 steps', async (context) => {
  const page = await dashboard.open(context, DEVICES[0], await longRun(squad, 2000));
  await reachEnd(page.locator('.waterfall-scroll'), 'count 2000');
  await page.button(/count 2000/).click();
  await page.shows('number 2000');
  await expectSmall(page);
});

test('a diff of 20,000 lines, unified and split', async (context) => {
  const page = await dashboard.open(context, DEVICES[0], await longDiff(squad, 20_000));
  const diff = page.getByRole('region', { name: 'The diff' });
  await page.getByRole('navigation', { name: 'Files' }).getByText('part-12.ts').click();
  await page.shows('value0 = before(12, "line 0")', diff);
  await page.getByRole('radio', { name: 'Split' }).check();
  await reachEnd(diff, 'value499 = after(19, "line 499")');
  await page.shows('value499 = before(19, "line 499")', diff);
  await expectSmall(page);
});

test('a subagent that prints a megabyte a second', async (context) => {
  const gate = workOf(squad).gate();
  const page = await dashboard.open(context, DEVICES[1], await flood(squad, 3, gate.file));
  gate.open();
  await page.shows('Earlier output is left out here.');
  await page.getByLabel(/^Message to/).pressSequentially('Typed meanwhile');
  await page.getByText('All printed', { exact: true }).waitFor();
  expect(await page.getByLabel(/^Message to/).inputValue()).toBe('Typed meanwhile');
  expect((await page.locator('main').innerText()).length).toBeLessThan(100_000);
});

test('a plan of 2,000 tasks in a chain', async (context) => {
  const tasks = Array.from({ length: 2000 }, (_, at) => ({ id: `t${at}`, depends_on: at > 0 ? [`t${at - 1}`] : [] }));
  const { plan } = await project(squad).add(tasks, { defaults: { objective: '[write a.txt x]' } });
  const page = await dashboard.open(context, DEVICES[0], `/plans/${plan.id}`);
  await reachEnd(page.getByRole('region', { name: 'Tasks' }), 't1999');
  await expectSmall(page);
});
