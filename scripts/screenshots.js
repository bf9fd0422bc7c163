// `npm run screenshots`: takes the manual's pictures of the dashboard, from the night that `squad demo --night` makes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { provideRedis } from '../test/support/redis.js';
import { makeScratch } from '../test/support/scratch.js';
import { findChromium } from '../test/support/tools.js';
import { buildIfStale, root } from './setup.js';

buildIfStale();
const scratch = makeScratch();
provideRedis(scratch);
const { env, work: cwd } = scratch;
const browser = await chromium.launch({ executablePath: await findChromium(), env });
const demo = spawn(process.execPath, [`${root}dist/squad.cjs`, 'demo', '--night'], {
  cwd,
  env,
  stdio: ['ignore', 'pipe', 'inherit'],
});
try {
  const [link] = await once(demo.stdout, 'data');
  const page = await browser.newPage({ viewport: { width: 1440, height: 960 }, reducedMotion: 'reduce' });
  const take = (name) => page.screenshot({ path: `${root}docs/images/${name}.png` });
  await page.goto(String(link).trim());
  await page.getByText('Live', { exact: true }).waitFor();
  const work = page.getByRole('article', { name: /^discount-codes/ });
  await work.waitFor();
  await take('inbox');

  await page.emulateMedia({ colorScheme: 'dark' });
  await work.getByRole('link', { name: 'Review' }).click();
  await page.getByRole('button', { name: 'Comment on line 19 of src/cart.js' }).click();
  await page.getByRole('textbox').fill('Can the discount be more than the subtotal?');
  await page.getByRole('button', { name: 'Done' }).click();
  await page.locator('.hljs-keyword').first().waitFor();
  await page.getByRole('navigation', { name: 'Files' }).getByText('cart.js', { exact: true }).click();
  await page.getByText('Your comment on line 19').hover();
  await take('review');
} finally {
  await browser.close();
  demo.kill('SIGINT');
  await once(demo, 'close');
  rmSync(scratch.root, { recursive: true, force: true });
}
