/** `squad web`, and the server that the supervisor keeps for it. */

import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../workers/processes/tree.ts';
import { client, serve } from '../http/fixture.js';
import { ask } from '../stack/http.js';
import { eventually, ownSquad, sharedSquad } from '../support/fixtures.js';
import { startReceiver } from '../support/receiver.js';
import { freePort, shellWord } from '../support/redis.js';
import { programFile } from '../support/squad.js';
import { makeRepository } from '../support/work.js';
import { signIn } from './sign-in-fixture.js';

const ONE_WORKER = { limits: { workers: 1, spares: 0 } };
const portOf = (url) => Number(new URL(url).port);
const servers = async (squad) => (await squad.json(['status'])).servers;
const health = async (origin, { headers }) => (await ask(`${origin}/v1/health`, { headers })).status;

async function open(squad, ...flags) {
  const { url, origin } = await squad.json(['web', ...flags]);
  return { origin, ...(await signIn(url)) };
}

async function occupy(port = 0) {
  const other = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => other.close());
  await once(other, 'listening');
  return other;
}

describe('with the dashboard up', () => {
  const squad = sharedSquad({ config: ONE_WORKER });
  const browse = () => open(squad, '--port', '0');

  test('the link is the first line, names the repository, and a second command starts no second server', async () => {
    makeRepository(squad, { 'src/a.txt': '' });
    const { code, stdout, stderr } = await squad.run(['web', '--port', '0'], { cwd: join(squad.work, 'src') });
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/sign-in\?code=[\w-]+\n$/)]);
    expect(stderr).toMatch(/stays up.*`squad web stop`/);
    expect((await signIn(stdout.trim())).fragment.project).toBe(squad.work);

    const before = await servers(squad);
    const { url, origin } = await squad.json(['web'], { cwd: squad.scratch.home });
    expect(before).toEqual([{ pid: expect.any(Number), url: origin }]);
    expect(await servers(squad)).toEqual(before);
    expect((await signIn(url)).fragment.project).toBeUndefined();
  });

  test('a browser runs work as any HTTP caller, and gets compressed answers with commands as hints', async () => {
    const { origin, headers } = await browse();
    const api = client(origin, { ...headers, 'squad-wording': 'command' });
    const job = await api.post('/v1/jobs', { cli: 'mock', task: 'hi', cwd: squad.work, permission_profile: 'full' });
    expect(job).toMatchObject({ state: 'completed', profile: 'workspace' });
    expect((await api.get('/v1/jobs/job_none')).hint).toContain('`squad jobs ls');
    const [list, events] = await Promise.all(
      ['jobs', 'events'].map((path) => fetch(`${origin}/v1/${path}`, { headers })),
    );
    expect(Object.fromEntries(list.headers)).toMatchObject({ 'content-encoding': 'gzip', 'cache-control': 'no-store' });
    expect(events.headers.get('content-encoding')).toBeNull();
    await events.body.cancel();
  });

  test("the command lists browsers and signs them out, which ends a browser's event stream", async () => {
    await squad.run(['web', 'sign-out', '--all']);
    const [gone, stays] = [await browse(), await browse()];
    const api = client(gone.origin, gone.headers);
    const { id } = (await api.get('/web/browsers')).browsers.find(({ current }) => current);
    expect(await squad.json(['web', 'browsers'])).toHaveLength(2);
    expect((await squad.run(['web', 'browsers'])).stdout).toContain(`${id}  A browser`);
    const stream = await api.listen();
    expect(await squad.json(['web', 'sign-out', id])).toEqual({ signed_out: [id] });
    expect([await health(gone.origin, gone), await health(gone.origin, stays)]).toEqual([401, 200]);
    await expect(stream.until(() => false)).rejects.toThrow();

    for (const words of [[], [id], ['../../token']])
      expect((await squad.run(['web', 'sign-out', ...words])).code).toBe(2);
    const { url } = await squad.json(['web']);
    expect((await squad.json(['web', 'sign-out', '--all'])).signed_out).toHaveLength(1);
    expect([await health(gone.origin, stays), (await signIn(url)).cookie]).toEqual([401, undefined]);
  });

  test('board uses it, serve is told who has the port, and a move to a busy port leaves it where it was', async () => {
    const browser = await browse();
    expect((await squad.json(['board'])).url).toContain(`${browser.origin}/queues?pass=`);
    const { error } = await squad.json(['serve', '--port', String(portOf(browser.origin))]);
    expect(error).toMatchObject({ message: expect.stringContaining('held by the server of `squad web`') });
    expect((await squad.run(['web', '--port', String((await occupy()).address().port)])).code).toBe(2);
    expect((await squad.json(['web'])).origin).toBe(browser.origin);
    expect(await health(browser.origin, browser)).toBe(200);
  });

  test('a subagent is refused every form of the command, and can neither read nor write its files', async () => {
    await browse();
    const program = [process.execPath, programFile('squad')].map(shellWord).join(' ');
    const tries = ['', 'stop', 'browsers', 'sign-out --all'].map((words) => `${program} web ${words} 2>&1`);
    const folder = squad.home.signInDirectory;
    const [id] = readdirSync(join(folder, 'browsers'));
    const files = [`cat ${folder}/browsers/${id}`, `touch ${folder}/made`, `touch ${squad.home.path('web.json')}`];
    const script = [...tries, ...files.map((words) => `${words} 2>/dev/null || echo denied`)].join('; ');
    const { reply } = await squad.json(['run', '--cli', 'mock', `[shell ${script}]`]);
    expect(reply.match(/A subagent may not/g)).toHaveLength(4);
    expect(reply.match(/^denied$/gm)).toHaveLength(3);
  });
});

test('it is back on its port after a crash and after each start, until it is stopped', async () => {
  const squad = ownSquad({ config: ONE_WORKER });
  const browser = await open(squad, '--port', '0');
  const { origin } = browser;
  const isBack = () => eventually(async () => expect(await health(origin, browser)).toBe(200));
  const kill = async (pid, ending = pid) => {
    process.kill(pid, 'SIGKILL');
    await eventually(() => expect(isAlive(ending)).toBe(false));
  };

  await kill((await servers(squad))[0].pid);
  await isBack();

  // An open stream must neither keep it running nor have it start the stack again.
  await client(origin, browser.headers).listen();
  const {
    supervisor,
    servers: [server],
  } = await squad.json(['status']);
  await kill(supervisor.pid, server.pid);
  expect((await squad.json(['status'])).running).toBe(false);
  await squad.run(['jobs', 'ls']);
  await isBack();

  await squad.run(['down']);
  await expect(health(origin, browser)).rejects.toThrow('ECONNREFUSED');
  const other = await occupy(portOf(origin));
  await squad.run(['up']);
  await eventually(async () => expect((await squad.run(['status'])).stdout).toContain('dashboard is not served yet'));
  other.close();
  await isBack();

  expect(await squad.json(['web', 'stop'])).toEqual({ stopped: true });
  await expect(health(origin, browser)).rejects.toThrow('ECONNREFUSED');
  expect(existsSync(squad.home.path('web.json'))).toBe(false);
  await squad.run(['down']);
  expect(await squad.json(['web', 'stop'])).toEqual({ stopped: false });
  expect((await squad.json(['status'])).running).toBe(false);
});

test('two commands at once get one server, which a newer install replaces on the same port', async () => {
  const squad = ownSquad({ config: ONE_WORKER });
  const [browser, twin] = await Promise.all([open(squad, '--port', '0'), open(squad, '--port', '0')]);
  const { origin } = browser;
  expect(twin.origin).toBe(origin);
  const [before] = await servers(squad);
  const dist = join(squad.scratch.root, 'newer', 'dist');
  cpSync(dirname(programFile('squad')), dist, { recursive: true });
  await squad.run(['jobs', 'ls'], { file: join(dist, 'squad.cjs') });
  expect(isAlive(before.pid)).toBe(false);
  await eventually(async () => expect(await health(origin, browser)).toBe(200));

  // The server has none of the user's variables, and git must work all the same.
  makeRepository(squad);
  const api = client(origin, browser.headers);
  const job = await api.post('/v1/jobs', { cli: 'mock', task: '[write new.txt 1]', cwd: squad.work, worktree: true });
  await api.post(`/v1/sessions/${job.session_id}/subagents/${job.subagent_id}/apply`);
  expect(existsSync(join(squad.work, 'new.txt'))).toBe(true);
});

test('a busy port is refused and not remembered, and a running serve is used', async () => {
  const { port } = (await occupy()).address();
  const squad = ownSquad({ config: { ...ONE_WORKER, server: { port } } });
  const { code, stderr } = await squad.run(['web']);
  expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`port ${port}.*\n.*--port`))]);
  expect(await squad.json(['status'])).not.toHaveProperty('web_error');

  const { url, child } = await serve(squad);
  const browser = await open(squad);
  expect([browser.origin, await health(url, browser)]).toEqual([url, 200]);
  expect(await servers(squad)).toEqual([{ pid: child.pid, url }]);
  expect(existsSync(squad.home.path('web.json'))).toBe(false);
});

test('notifications link to where it listens, and the next command applies a changed config or token', async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const squad = ownSquad({ config: { ...ONE_WORKER, notify: [{ webhook: `${receiver.url}/hook` }] } });
  const configure = (server) => squad.configure({ ...ONE_WORKER, server });
  expect((await squad.json(['web', '--phone'])).error.hint).toContain('public_url');
  const first = await open(squad, '--port', '0');
  await squad.run(['notify', 'test']);
  expect(receiver.items()).toMatchObject([{ url: `${first.origin}/` }]);

  configure({ public_url: 'https://squad.example/' });
  const [link, ...picture] = (await squad.run(['web', '--phone'])).stdout.split('\n');
  expect(picture.join('')).toMatch(/^[ █▀▄]{500,}$/);
  const phone = await signIn(link.replace('https://squad.example', first.origin), { host: 'squad.example' });
  expect(phone.setCookie).toContain('Secure');

  rmSync(squad.home.path('token'));
  expect(await health(first.origin, await open(squad))).toBe(200);
  expect(await health(first.origin, first)).toBe(401);

  const port = await freePort();
  configure({ port, auth: false });
  const origin = `http://127.0.0.1:${port}`;
  expect(await squad.json(['web'])).toEqual({ url: origin, origin });
  expect(await health(origin, {})).toBe(200);
});
