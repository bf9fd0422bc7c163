/** The way in from a phone: through a TLS proxy, at `server.public_url`. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { need, onPath } from '../support/tools.js';
import { workOf } from '../support/work.js';
import { DEVICES, dashboardOf } from './browser.js';

const squad = sharedSquad({ config: { notify: [] } });
const work = workOf(squad);
const openssl = onPath('openssl');
let proxy;

async function startProxy(target) {
  const selfSigned = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert'.split(' ');
  execFileSync(openssl, selfSigned, { cwd: squad.work, stdio: 'pipe' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(squad.work, name)));
  proxy = createServer({ key, cert }, (asked, answer) => {
    const passed = request(target + asked.url, { method: asked.method, headers: asked.headers }, (reply) => {
      answer.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(answer);
    });
    asked.pipe(passed).on('error', () => answer.destroy());
    answer.on('close', () => passed.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return `https://localhost:${proxy.address().port}`;
}

afterAll(() => proxy?.close().closeAllConnections());

const dashboard = dashboardOf(squad, async () => {
  const { origin } = await squad.json(['web', '--port', '0']);
  const publicUrl = openssl && (await startProxy(origin));
  squad.configure({ notify: [], server: { port: Number(new URL(origin).port), public_url: publicUrl } });
  return { origin: publicUrl };
});

test('the link of `--phone` signs in, a question arrives by itself, and its answer reaches the agent', async (context) => {
  need(openssl, 'OpenSSL', context.skip);
  const [link] = (await squad.run(['web', '--phone'])).stdout.split('\n');
  expect(new URL(link).origin).toBe(dashboard.origin);
  const page = await dashboard.open(context, { ...DEVICES[1], ignoreHTTPSErrors: true }, link, { signsIn: false });
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
  expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);

  const job = await work.begin('[ask Which store? | Postgres | SQLite] Done', { alias: 'asker' });
  await page.button('SQLite', page.card('asker asks')).click();
  await page.getByRole('region', { name: 'Finished' }).getByText('asker').waitFor();
  expect((await work.log(job, 'answer')).map(({ text }) => text)).toEqual(['SQLite']);
});
