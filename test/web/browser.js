/** The built dashboard of a real stack, in headless Chromium. */
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { signInLink } from '../../cli/http/sign-in-links.ts';
import { eventually } from '../support/fixtures.js';
import { findChromium, need } from '../support/tools.js';

/** Each has another theme, so that a test at both widths sees both. */
export const DEVICES = [
  { name: 'a desk', viewport: { width: 1440, height: 900 }, colorScheme: 'light' },
  { name: 'a phone', viewport: { width: 390, height: 844 }, colorScheme: 'dark', hasTouch: true, isMobile: true },
];

/** Runs `squad web` for a file's tests. `open` gives a page of a browser that has just signed in. */
export function dashboardOf(squad, serve = () => squad.json(['web', '--port', '0'])) {
  let browser;
  const dashboard = {
    async open({ skip }, { name, ...device } = DEVICES[0], path = '/', { signsIn = true } = {}) {
      need(browser, 'Chromium', skip);
      const context = await browser.newContext({ ...device, reducedMotion: 'reduce', baseURL: dashboard.origin });
      const page = await context.newPage();
      page.setDefaultTimeout(90_000);
      const faults = [];
      page.on('pageerror', (error) => faults.push(error.stack));
      page.on('dialog', (dialog) => faults.push(`A script ran: ${dialog.message()}`) && dialog.dismiss());
      page.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
      context.on('request', (request) => request.url().startsWith(dashboard.origin) || faults.push(request.url()));
      onTestFinished(async () => {
        await context.close();
        expect(faults, 'The page has thrown, broken its policy, or asked another host').toEqual([]);
      });
      if (signsIn) {
        await page.goto(dashboard.link());
        await page.getByRole('heading', { name: 'Inbox' }).waitFor();
      }
      if (path !== '/' || !signsIn) await page.goto(path);
      return withShortcuts(page, device);
    },
    link: () => signInLink(dashboard.home, dashboard.origin),
  };
  beforeAll(async () => {
    const executablePath = await findChromium();
    const { origin, home = squad.home } = await serve();
    Object.assign(dashboard, { origin, home });
    browser = executablePath && (await chromium.launch({ executablePath, env: squad.env }));
  });
  afterAll(() => browser?.close());
  return dashboard;
}

function withShortcuts(page, { isMobile }) {
  const button = (name, within = page) => within.getByRole('button', { name, exact: typeof name === 'string' });
  const dialog = page.getByRole('dialog');
  return Object.assign(page, {
    button,
    dialog,
    card: (name) => page.getByRole('article', { name }),
    shows: (text, within = page.locator('body')) =>
      eventually(async () => expect(await within.innerText()).toEqual(expect.stringContaining(text))),

    /** Presses a button that asks first, and then the one that goes ahead. */
    async confirm(name, verb, within = page) {
      await button(name, within).click();
      await button(verb, dialog).click();
      await dialog.waitFor({ state: 'detached' });
    },

    /** A phone shows one pane at a time. */
    pane: (name) => isMobile && page.getByRole('radio', { name }).check(),

    /** Nothing is loading, nothing is wider than the window, and axe finds nothing serious. */
    async expectSound() {
      await page.locator('h1').waitFor();
      await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
      await page.evaluate(`if (!window.axe) { ${axe.source} }`);
      const faults = await page.evaluate(async () => {
        const { violations } = await window.axe.run({ resultTypes: ['violations'] });
        const { scrollWidth, clientWidth } = document.querySelector('main');
        return violations
          .filter(({ impact }) => impact === 'serious' || impact === 'critical')
          .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
          .concat(scrollWidth > clientWidth ? 'It is wider than the window' : []);
      });
      expect(faults, page.url()).toEqual([]);
    },
  });
}
