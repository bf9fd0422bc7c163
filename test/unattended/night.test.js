/** Schedules and notifications through stops, kills and backups. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { Processes } from '../chaos/processes.js';
import { eventually, ownSquad } from '../support/fixtures.js';
import { HOOK_SECRET, startReceiver } from '../support/receiver.js';
import { programFile } from '../support/squad.js';
import { moduleOf } from '../workflows/fixture.js';

const NIGHTLY = `const found = await agent('look around [say two things]', { cli: 'mock' });
return found + ': ' + (await ask('Ship it?', { options: ['ship', 'hold'] }));`;

test('a nightly workflow whose slot the stack was down for runs once, asks, is answered and reports its end', async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const notify = [{ webhook: `${receiver.url}/hook`, secret_env: 'HOOK_SECRET' }];
  const squad = ownSquad({ config: { notify }, env: { HOOK_SECRET } });
  const killWorkers = () => {
    const processes = new Processes(squad.scratch.root);
    processes.signal(processes.list('worker'), 'SIGKILL');
  };
  squad.write('nightly.ts', moduleOf(NIGHTLY, { name: 'nightly' }));

  // With no worker, the slot cannot run before the stack is down.
  await squad.run(['up', '--workers', '0']);
  const due = new Date(Math.ceil(Date.now() / 1000) * 1000 + 15_000);
  const cron = `${due.getUTCSeconds()} ${due.getUTCMinutes()} ${due.getUTCHours()} * * *`;
  await squad.run([
    'schedules',
    'add',
    'nightly',
    '--cron',
    cron,
    '--tz',
    'UTC',
    '--',
    'workflows',
    'run',
    'nightly.ts',
  ]);
  expect((await squad.run(['down'])).stdout).toContain('1 schedule will not run until the next start.');
  await sleep(due - Date.now() + 100);
  receiver.answer = () => 503;
  await squad.run(['up', '--workers', '2']);

  await receiver.until(() => receiver.tries.length > 0);
  killWorkers();
  receiver.answer = () => 200;
  const question = await receiver.item(({ type }) => type === 'question');
  expect(question).toMatchObject({ schedule: 'nightly', options: [{ id: 'ship' }, { id: 'hold' }] });

  receiver.answer = () => 503;
  const library = squad.write(
    'answer.cjs',
    `require(process.argv[2]).connect().then(async (squad) => {
      await squad.choices.resolve({ choice_id: process.argv[3], selected: 'ship' });
      await squad.close();
    });`,
  );
  expect((await squad.run([programFile('library'), question.choice_id], { file: library })).code).toBe(0);
  killWorkers();
  await receiver.until(() => receiver.tries.some(({ body }) => body.type === 'finished'));
  killWorkers();
  receiver.answer = () => 200;
  await receiver.item(({ type }) => type === 'finished');

  expect(receiver.items().map(({ type, job_id }) => [type, job_id])).toEqual([
    ['question', question.job_id],
    ['finished', question.job_id],
  ]);
  expect(new Set(receiver.tries.map(({ headers }) => headers['webhook-id'])).size).toBe(2);
  for (const { raw, headers } of receiver.tries) new Webhook(HOOK_SECRET).verify(raw, headers);
  expect((await squad.json(['workflows', 'show', question.job_id])).output).toBe('two things: ship');
  expect(squad.mockLog('prompt')).toHaveLength(1);
  await eventually(async () =>
    expect(await squad.json(['schedules', 'show', 'nightly'])).toMatchObject({
      next_at: new Date(due.getTime() + 86_400_000).toISOString(),
      slots: [{ due_at: due.toISOString(), outcome: 'started', job_id: question.job_id, result: 'completed' }],
    }),
  );
});

test('a schedule from a backup waits until it is resumed, and then ticks', async () => {
  const [from, to] = [ownSquad(), ownSquad()];
  await from.run(['schedules', 'add', 'tick', '--every', '5s', '--', 'run', '--cli', 'mock', 'hello']);
  const file = `${from.scratch.root}/backup.jsonl`;
  await from.run(['export', file]);
  await from.run(['schedules', 'rm', 'tick']);
  expect((await to.json(['import', file])).paused_schedules).toEqual(['tick']);
  const run = (...words) => to.json(['schedules', ...words], { cwd: from.work });
  expect(await run('show', 'tick')).toMatchObject({ state: 'paused', reason: 'It was restored from a backup.' });
  await run('resume', 'tick');
  await eventually(() => expect(to.mockLog('prompt').length).toBeGreaterThan(0));
});
