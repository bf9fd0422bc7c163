/** How long the dashboard takes to show much work, and the longest that it then keeps a person waiting. */
import { writeFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { findChromium } from '../../support/tools.js';
import { flood, longDiff, longRun, manyJobs, scrollTo } from '../../web/large.js';
import { ms, quiet, timed, withSquad } from '../tools.js';

const SCROLLS = 40;

export function measure() {
  return withSquad({}, async (squad) => {
    const browser = await chromium.launch({ executablePath: await findChromium(), env: squad.env });
    try {
      const { url, origin } = await squad.json(['web', '--port', '0']);
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, baseURL: origin });
      await page.goto(url);
      await page.getByRole('heading', { name: 'Inbox' }).waitFor();
      const row = async (work, path, ready, use) => ({ work, measured: await look(page, path, ready, use) });
      const scroll = (selector) => () => scrollThrough(page.locator(selector));
      const gate = `${squad.scratch.root}/gate`;
      const jobs = await manyJobs(squad, 10_000);
      return [
        await row('The inbox, with 10,000 jobs of one night', '/', '.row', scroll('main')),
        await row('Their list', jobs, '.row', scroll('.rows')),
        await row('A run of 2,000 steps', await longRun(squad, 2000), 'button.step', scroll('.waterfall-scroll')),
        await row('A diff of 20,000 lines', await longDiff(squad, 20_000), '.line', scroll('.diff-scroll')),
        await row(
          'A subagent that prints a megabyte a second, for ten',
          await flood(squad, 10, gate),
          '.prompt',
          () => {
            writeFileSync(gate, '');
            return page.getByText('All printed', { exact: true }).waitFor({ timeout: 120_000 });
          },
        ),
      ];
    } finally {
      await browser.close();
    }
  });
}

async function look(page, path, ready, use) {
  await quiet();
  const shown = await timed(() => page.goto(path).then(() => page.locator(ready).first().waitFor()));
  await page.evaluate(() => {
    let last = performance.now();
    window.longest = 0;
    const frame = () => {
      window.longest = Math.max(window.longest, performance.now() - last);
      last = performance.now();
      requestAnimationFrame(frame);
    };
    frame();
  });
  await use();
  return `shown in ${ms(shown)}; longest frame ${ms(await page.evaluate(() => window.longest))}`;
}

async function scrollThrough(scroller) {
  for (let step = 1; step <= SCROLLS; step++) {
    await scrollTo(scroller, step / SCROLLS);
    await scroller.evaluate(
      () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
    );
  }
}
