/** The channels of notifications, and what happens when one fails. */
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../engine/config/index.ts';
import { keys } from '../../engine/store/keys.ts';
import { Processes } from '../chaos/processes.js';
import { eventually, ownSquad } from '../support/fixtures.js';
import { HOOK_SECRET, startReceiver } from '../support/receiver.js';

async function withReceiver(notify, env) {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const squad = ownSquad({ config: notify(receiver.url), env });
  const begin = (task) => squad.call('run', { cli: 'mock', task, background: true });
  const program = (name, script) =>
    chmodSync(squad.write(join(squad.scratch.bin, name), `#!/bin/sh\n${script}\n`), 0o755);
  return { receiver, squad, begin, program, read: (name) => readFileSync(join(squad.scratch.home, name), 'utf8') };
}

test('every channel gets a burst as one message, and no URL or secret enters the store', async () => {
  const { receiver, squad, begin, program, read } = await withReceiver(
    (url) => ({
      server: { public_url: 'https://squad.example/' },
      notify: [
        { desktop: true },
        { webhook: `${url.replace('//', '//me:p%40ss@')}/hook` },
        { ntfy: `${url}/private-topic`, secret_env: 'NTFY_TOKEN' },
        { slack: `${url}/services/private-path` },
        { command: 'keep "an argument"', secret_env: 'HOOK' },
      ],
    }),
    { NTFY_TOKEN: 'tk_private', HOOK: HOOK_SECRET, DISPLAY: ':7' },
  );
  program('notify-send', 'printf "%s\\n" "$DISPLAY" "$@" > ~/draft; mv ~/draft ~/desktop');
  program('keep', '{ echo "$1 $HOOK $NTFY_TOKEN"; cat; } > ~/half; mv ~/half ~/command');
  // With no worker yet, these happen within one moment.
  await squad.run(['up', '--workers', '0']);
  for (const number of [1, 2, 3])
    await squad.call('choices.request', {
      question: `Number <${number}>?`,
      options: [{ id: 'a', label: 'A' }],
      blocking: false,
    });
  const engine = await squad.engine();
  const noted = await engine.store.ids(keys.happenings(engine.host));
  await engine.transact(async (tx) => noted.map((member) => tx.rescore(keys.happenings(engine.host), member, 1)));
  await squad.run(['up', '--workers', '2']);

  await receiver.until(() => receiver.taken.length >= 3);
  const byPath = Object.fromEntries(receiver.taken.map((got) => [got.path, got]));
  const { data } = byPath['/hook'].body;
  expect(data.title).toBe('work: The main agent asks, and 2 more');
  expect(data.items.map(({ text }) => text.split('\n')[0]).sort()).toEqual([
    'Number <1>?',
    'Number <2>?',
    'Number <3>?',
  ]);
  expect(data.url).toBe('https://squad.example/');
  for (const { url, choice_id } of data.items) expect(url).toBe(`https://squad.example/?choice=${choice_id}`);
  expect(byPath['/hook'].headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  expect(byPath['/']).toMatchObject({
    headers: { authorization: 'Bearer tk_private' },
    body: { topic: 'private-topic', title: data.title, message: data.text, click: data.url },
  });
  expect(byPath['/services/private-path'].body.text).toContain('Number &lt;2&gt;?');
  const [variables, json] = await eventually(() => read('command').split('\n'));
  expect([variables, JSON.parse(json)]).toEqual([
    `an argument ${HOOK_SECRET} `,
    { id: expect.any(String), ...byPath['/hook'].body },
  ]);
  if (process.platform === 'linux')
    expect((await eventually(() => read('desktop'))).split('\n')).toEqual(expect.arrayContaining([':7', data.title]));

  const { job_id } = await begin('later');
  await receiver.item((item) => item.job_id === job_id);
  expect(receiver.taken.filter(({ path }) => path === '/hook')).toHaveLength(2);
  const stored = await Promise.all(
    (await engine.store.keysLike('*')).map((key) => engine.store.redis.call('DUMP', key)),
  );
  const jobs = await (await engine.store.queues()).get(`${engine.host}+notifications`).getJobs();
  expect(jobs.length).toBeGreaterThanOrEqual(6);
  expect(JSON.stringify([stored, jobs])).not.toMatch(/private-|tk_private|whsec_/);
});

test('a dead receiver delays no job and no other receiver, is shown, and loses nothing to a kill', async () => {
  const { receiver, squad, begin } = await withReceiver((url) => ({
    notify: [{ webhook: `${url}/hook` }, { slack: `${url}/hangs` }, { ntfy: `${url}/fine` }],
  }));
  receiver.answer = ({ path }) => ({ '/hook': 503, '/': 200 })[path];
  const { job_id } = await begin('first');
  await receiver.until(
    () => receiver.taken.length === 1 && receiver.tries.filter(({ path }) => path === '/hook').length > 1,
  );
  expect((await squad.call('run', { cli: 'mock', task: '[say on time]' })).reply).toBe('on time');

  const shown = /the webhook at 127\.0\.0\.1:\d+ .*since .*it answered 503 Service Unavailable/;
  expect((await squad.run(['inbox'])).stdout).toMatch(shown);
  expect((await squad.json(['doctor'])).findings).toContainEqual(
    expect.objectContaining({ level: 'warning', subject: 'notify', message: expect.stringMatching(shown) }),
  );

  new Processes(squad.scratch.root).killAll();
  receiver.answer = () => 200;
  await squad.run(['up']);
  await receiver.item((item) => item.job_id === job_id);
  await receiver.until(() => receiver.taken.some(({ path, raw }) => path === '/hangs' && raw.includes(job_id)));
  const tries = receiver.tries.filter(({ path, body }) => path === '/hook' && body.data.job_id === job_id);
  expect(new Set(tries.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  await eventually(async () => expect((await squad.json(['inbox'])).failing_receivers).toEqual([]));
});

test('`squad notify test` says what came of each receiver, and a missing secret is named', async () => {
  const { receiver, squad, program } = await withReceiver((url) => ({
    notify: [{ webhook: `${url}/hook`, secret_env: 'HOOK' }, { slack: `${url}/moved` }, { command: ['complain'] }],
  }));
  program('complain', 'echo "no printer" >&2; exit 3');
  receiver.answer = ({ path }) => (path === '/moved' ? 307 : 200);
  expect((await squad.run(['up'])).stderr).toContain('HOOK is not set. Export it, and run `squad up`.');
  const reasons = async (env) =>
    (await squad.json(['notify', 'test'], { env })).receivers.map(({ ok, reason }) => ok || reason);
  expect(await reasons({ HOOK: 'my password' })).toEqual([
    expect.stringContaining('HOOK is not in base64'),
    'it answered 307 Temporary Redirect',
    'complain: no printer',
  ]);
  expect(receiver.tries.map(({ path }) => path)).toEqual(['/moved']);
  expect((await reasons({ HOOK: HOOK_SECRET }))[0]).toBe(true);
  // A shell without the variable takes nothing away.
  await squad.run(['up']);
  expect((await reasons({}))[0]).toBe(true);
  expect((await squad.run(['notify', 'test'])).code).toBe(1);
});

test.runIf(process.platform === 'linux')(
  'with no config, the desktop is told once any command has come from one',
  async () => {
    const { squad, program, read } = await withReceiver(() => undefined);
    program('notify-send', 'echo "$WAYLAND_DISPLAY $*" > ~/draft; mv ~/draft ~/desktop');
    await squad.run(['up']);
    expect((await squad.run(['notify', 'test'])).stdout).toContain('Nobody is notified');
    await squad.run(['run', '--cli', 'mock', '--background', 'hello'], { env: { WAYLAND_DISPLAY: 'wayland-3' } });
    expect(await eventually(() => read('desktop'))).toMatch(/^wayland-3 .* work: mock-1 \(mock\) has finished hello/);
  },
);

test("a receiver is reached through the host's proxy", async () => {
  const proxy = await startReceiver();
  onTestFinished(proxy.close);
  const squad = ownSquad({
    config: { notify: [{ slack: 'https://slack.invalid/x' }] },
    env: { https_proxy: proxy.url },
  });
  await squad.run(['notify', 'test']);
  expect(proxy.tunnels).toEqual(['slack.invalid:443']);
});

describe('the config', () => {
  const load = (text, project) => {
    const squad = ownSquad({ config: text, redis: false });
    if (project) squad.write('squad.yml', project);
    return loadConfig(squad.home, squad.work, squad.env);
  };

  test('takes one receiver without a list, and a variable with its dollar', () => {
    expect(
      load('notify:\n  Webhook: " https://a.example/x "\n  secret-env: $HOOK\n  on: Question, failed').config.notify,
    ).toMatchObject([{ webhook: 'https://a.example/x', secret_env: 'HOOK', on: ['question', 'failed'] }]);
  });

  test.each([
    ['{ webhook: a.example/private }', 'begins with https://'],
    ['{ ntfy: "https://private.example" }', 'must end with the topic'],
    ['{ ntfy: "https://a.example/private", slack: "https://b.example/private" }', 'an entry of its own'],
    ['{ on: [question] }', 'takes one of desktop'],
    ['{ desktop: true, on: [questions] }', 'question'],
    ['{ desktop: true, remind: 60 }', 'has no unit'],
    ['{ webhook: "https://a.example", secret_env: whsec_private }', 'not the secret itself'],
  ])('refuses %s without repeating a secret', (entry, message) => {
    expect(() => load(`notify: [${entry}]`)).toThrow(message);
    expect(() => load(`notify: [${entry}]`)).not.toThrow('private');
  });

  test('of a project cannot send anything anywhere', () => {
    const { config, notices } = load(
      'retention: 1d',
      'notify: [{ command: [sh] }]\nserver: { public_url: "https://a.example" }',
    );
    expect([config.notify, config.server.public_url]).toEqual([[{ desktop: true }], undefined]);
    expect(notices.join()).toContain('ignored server.public_url, notify');
  });
});
