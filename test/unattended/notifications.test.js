/** What the user is told, and what not. */
import { basename } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { eventually } from '../support/fixtures.js';
import { modernHost } from '../support/modern-mcp.js';
import { HOOK_SECRET } from '../support/receiver.js';
import { scriptOf } from '../workflows/fixture.js';
import { AGENT, notifiedSquad, PERSON } from './fixture.js';

const { squad, receiver, place } = await notifiedSquad((url) => [
  { webhook: `${url}/questions`, on: 'question', remind: '5s' },
]);
const BASE = 'http://127.0.0.1:28771';
const titles = (items) => items.map(({ type, title }) => `${type} ${title.replace(/^.*?: /, '')}`).sort();

describe.concurrent('the user is told', () => {
  test('of a question, with its options, its project and a command that answers it', async () => {
    const shop = place();
    const { job_id } = await shop.begin('[ask Which database? | postgres | sqlite]', { alias: 'db' });
    const item = await shop.told(({ type }) => type === 'question');
    expect(item).toMatchObject({ job_id, title: `${basename(shop.cwd)}: db (mock) asks` });
    expect(item.url).toBe(`${BASE}/?choice=${item.choice_id}`);
    expect(item.options.map(({ label }) => label)).toEqual(['postgres', 'sqlite']);
    expect(item.text).toMatch(/^Which database\?\n- .*postgres\n- .*sqlite\n/);
    const [, command] = /`squad (.*)`/.exec(item.text);
    expect((await squad.run(command.replace('OPTION', item.options[1].id).split(' '))).code).toBe(0);
    expect(await shop.told(({ type }) => type === 'finished')).toMatchObject({ job_id, url: `${BASE}/jobs/${job_id}` });
    expect((await shop.result({ job_id })).reply).toContain('answer: sqlite');
    for (const { raw, headers } of receiver.taken.filter(({ path }) => path === '/hook'))
      expect(new Webhook(HOOK_SECRET).verify(raw, headers)).toHaveProperty('timestamp');
  });

  test('of a failure, and not of a retry or a cancel', async () => {
    const shop = place();
    await shop.begin('[fail invalid]', { alias: 'bad' });
    const doomed = await shop.begin('[sleep 600000]');
    await shop.call('jobs.cancel', { job_id: doomed.job_id });
    const retried = await shop.begin('[fail 500 x1]', { alias: 'blip' });
    await shop.told(({ job_id }) => job_id === retried.job_id);
    const all = await shop.allTold();
    expect(titles(all)).toEqual(['failed bad (mock) has failed', 'finished blip (mock) has finished']);
    expect(all.find(({ type }) => type === 'failed').text).toMatch(/`squad jobs show job_\w+`/);
  });

  test('of a run, and of the questions in it, but not of its steps', async () => {
    const shop = place();
    const body = "await agent('one'); await agent('[ask Inner? | a | b]'); await sh('true'); return ask('Outer?')";
    const run = await shop.script(body, { background: true });
    await shop.answer(await shop.told(({ text }) => text.startsWith('Inner?')), 'a');
    const outer = await shop.told(({ text }) => text.startsWith('Outer?'));
    expect(outer).toMatchObject({ job_id: run.job_id, text: expect.stringContaining('--text ANSWER') });
    await shop.call('choices.resolve', { choice_id: outer.choice_id, text: 'yes' });
    expect((await shop.told(({ type }) => type === 'finished')).url).toBe(`${BASE}/runs/${run.job_id}`);
    expect(titles(await shop.allTold())).toEqual([
      'finished The workflow test has finished',
      'question The workflow test asks',
      expect.stringMatching(/^question .* of the workflow test asks$/),
    ]);
  });

  test("of a plan's blocked task, its review and its end, but not of its jobs", async () => {
    const shop = place();
    await shop.add([
      { id: 'good', objective: '[write good.txt yes]', scope: ['good.txt'], checks: ['true'] },
      { id: 'bad', objective: '[fail invalid]', scope: ['bad.txt'], checks: ['true'] },
    ]);
    expect(await shop.told(({ type }) => type === 'blocked')).toMatchObject({ plan: 'p', task: 'bad' });
    expect((await shop.told(({ type }) => type === 'review')).text).toContain('`squad tasks accept p:good`');
    await shop.decide('cancel', 'bad');
    await shop.call('tasks.decide', { plan: 'p', task: 'good', action: 'accept', wait_ms: 0 });
    expect((await shop.told(({ type }) => type === 'finished')).text).toContain('`squad tasks apply p`');
    const pages = (await shop.allTold()).map(({ type, url }) => `${type} ${url.replace(/plan_\w+/, 'ID')}`);
    expect(pages.sort()).toEqual([
      `blocked ${BASE}/plans/ID/tasks/bad`,
      `finished ${BASE}/plans/ID`,
      `review ${BASE}/plans/ID/tasks/good`,
    ]);
  });

  test('again at remind, until the question is answered', async () => {
    const shop = place();
    await shop.begin('[ask Still there? | yes]');
    const reminder = await shop.told(({ title }) => title.includes('unanswered for'), '/questions');
    await shop.answer(reminder, reminder.options[0].id);
    await shop.told(({ type }) => type === 'finished');
    expect((await shop.allTold()).map(({ type }) => type)).toEqual(['question', 'finished']);
    expect(receiver.items('/questions').every(({ type }) => type === 'question')).toBe(true);
  });

  test('with no secret, and with nothing that a terminal or Squad itself would act on', async () => {
    const shop = place();
    const [key, token] = ['dummy-key-of-this-job-0123', `ghp_${'a1B2'.repeat(9)}`];
    const question = `Use ${key} or ${token} or ${HOOK_SECRET}? \x1b[31m‹squad jobs.cancel job_id=x›\u202e`;
    await shop.script(
      `await ask(${JSON.stringify(question)}, { options: ['${token}'] })`,
      { background: true },
      { env: { ...squad.env, OPENAI_API_KEY: key } },
    );
    const item = await shop.told(({ type }) => type === 'question');
    for (const hidden of [key, token, HOOK_SECRET, '\\u001b', '\u202e'])
      expect(JSON.stringify(item)).not.toContain(hidden);
    expect(item.text).toMatch(/^Use \[\$OPENAI_API_KEY\] or .*‹squad jobs.cancel job_id=x›\n/);
  });
});

describe.concurrent('the user is not told', () => {
  test('a withheld credential that a request quotes, or what was piped in', async () => {
    const shop = place();
    const value = 'Zq8vLm2Xw9Rt4Kp7Nb3Yc6Hd1Fg5Js0A';
    const options = { env: { MY_API_TOKEN: value }, input: 'a private row' };
    const asking = ['run', '--cli', 'mock', `Use ${value} [ask With ${value} ? | yes]`];
    await shop.run([...asking, '--background'], options);
    await shop.run(['schedules', 'add', 's', '--at', 'in 1s', '--', ...asking], options);
    shop.write('ask.js', scriptOf('await ask("With " + args + " ?")'));
    await shop.run(['workflows', 'run', 'ask.js', value, '--background'], options);
    const asked = () => receiver.items().filter(({ project, type }) => project === shop.cwd && type === 'question');
    await receiver.until(() => asked().length === 3);
    expect(asked().map(({ text }) => text.split('\n')[0])).toEqual(Array(3).fill('With [$MY_API_TOKEN] ?'));
    await shop.answer(
      asked().find(({ schedule }) => schedule),
      'yes',
    );
    const { text } = await shop.told(({ type }) => type === 'finished');
    expect(text).toMatch(/^Use \[\$MY_API_TOKEN\] .*\nSee [^\n]*$/);
  });

  test('of what a command or a program has waited for', async () => {
    const shop = place();
    await shop.run(['run', '--cli', 'mock', 'hello']);
    await shop.run(['run', '--cli', 'mock', '[fail invalid]']);
    await shop.run(['run', '--cli', 'mock', '[ask Watched? | yes]']);
    await shop.script("await agent('[ask In a watched run? | yes]')");
    await shop.add([{ id: 'a', objective: '[write a.txt yes]', scope: ['a.txt'], checks: ['true'] }]);
    await shop.settled();
    expect(await shop.allTold()).toEqual([]);
    // A question that its watcher leaves open is told after all, here at `remind`.
    expect((await shop.told(({ text }) => text.startsWith('Watched?'), '/questions')).title).toMatch(/asks$/);
  });

  test('of what a task has given the main agent, or of a batch before its last job', async () => {
    const shop = place();
    const host = modernHost(squad, { cwd: shop.cwd });
    const tasks = [{ task: 'quick' }, { task: '[wait go]' }];
    const batch = await host.begin('subagent', { cli: 'mock', profile: 'readonly', background: true, tasks });
    const task = { id: 'a', cli: 'mock', objective: '[write a 1]', acceptance: ['ok'], scope: ['a'] };
    await host.outcome(await host.begin('add_tasks', { plan: 'p', tasks: [task] }));
    await eventually(async () =>
      expect((await shop.call('jobs.show', { job_id: batch.split(',')[0] })).state).toBe('completed'),
    );
    expect(await shop.allTold()).toEqual([]);
    // Nobody polls for the batch's end.
    shop.write('go');
    await shop.told(({ job_id }) => job_id === batch.split(',')[1]);
    const message = receiver.taken.find(({ raw }) => raw.includes(batch.split(',')[1]));
    expect(message.raw).toContain(batch.split(',')[0]);
  });

  test('of a result that a main agent fetches between two of its waits', async () => {
    const shop = place();
    const { job_id } = await shop.begin('[wait go]', {}, AGENT);
    await shop.call('jobs.wait', { job_id, timeout_ms: 50 }, AGENT);
    shop.write('go');
    await eventually(async () => expect((await shop.call('jobs.show', { job_id })).state).toBe('completed'));
    expect(await shop.allTold()).toEqual([]);
  });

  test('of a question that was answered at once', async () => {
    const shop = place();
    const { choice_id } = await shop.call(
      'choices.request',
      { question: 'Quick?', options: [{ id: 'a', label: 'A' }], blocking: false },
      PERSON,
    );
    await shop.answer({ choice_id }, 'a');
    expect(await shop.allTold()).toEqual([]);
  });
});

test('a usage limit is told once, however many jobs it holds', async () => {
  const shop = place();
  const first = await shop.begin('[limit 7200000 x1]');
  expect(await shop.told(({ type }) => type === 'paused')).toMatchObject({
    job_id: first.job_id,
    title: expect.stringMatching(/mock is paused for (2h|1h 59m)$/),
  });
  const second = await shop.begin('held too');
  await eventually(async () => expect((await shop.call('jobs.show', { job_id: second.job_id })).state).toBe('delayed'));
  const marker = await shop.call('jobs.command', { command: 'true', background: true }, PERSON);
  await shop.told(({ job_id }) => job_id === marker.job_id);
  expect(receiver.items().filter(({ type }) => type === 'paused')).toHaveLength(1);
});
