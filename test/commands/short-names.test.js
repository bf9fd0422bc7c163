/** An alias or the start of an id, in the place of a job's or a choice's whole id. */

import { describe, expect, test } from 'vitest';
import { keys } from '../../engine/store/keys.ts';
import { serve } from '../http/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { refusal, workOf } from '../support/work.js';

const squad = sharedSquad({ config: { limits: { spares: 0 } } });
const work = workOf(squad);
const resolve = (...args) => squad.run(['choices', 'resolve', ...args]);
const refusedWith = (text) => ({ code: 2, stderr: expect.stringContaining(text) });

/** Lists a copy of a record under an id that differs only at its end, which chance would take too long to give. */
async function twinOf(keyOf, index, id, changes) {
  const { store } = await squad.engine();
  const twin = id.slice(0, -1) + (id.endsWith('0') ? '1' : '0');
  await store.redis.set(keyOf(twin), JSON.stringify({ ...(await store.require(keyOf(id))), ...changes, id: twin }));
  await store.redis.zadd(index, 1, twin);
  return twin;
}

describe('an alias', () => {
  test.for([['choices ls'], ['inbox'], ['jobs ls'], ['subagents ls'], ['jobs show ALIAS'], ['wait ALIAS']])(
    'answers the question that `squad %s` has shown',
    async ([command]) => {
      const job = await work.run('[ask Colour? | red | blue]');
      expect(await resolve(job.alias, 'blue')).toMatchObject(refusedWith('Colour?'));
      await squad.run(command.replace('ALIAS', job.alias).split(' '));
      expect((await resolve(job.alias, 'blue')).code).toBe(0);
      expect((await work.result(job)).reply).toContain('answer: blue');
      expect(await resolve(job.alias, 'blue')).toMatchObject(refusedWith('has no open question'));
    },
  );

  test('never answers a later question, or one that another terminal has shown', async () => {
    const job = await squad.json(['run', '--cli', 'mock', '[ask Test it? | yes | no] [ask Delete it? | yes | no]']);
    await squad.call('choices.resolve', { choice_id: job.choice.choice_id, selected: 'yes' });
    const { choice } = await work.result(job);
    await squad.run(['choices', 'ls'], { detached: true });
    for (const _time of [1, 2]) expect(await resolve(job.alias, 'yes')).toMatchObject(refusedWith(choice.choice_id));
    await resolve(choice.choice_id, 'no');
    expect((await work.result(job)).reply).toMatch(/answer: yes\s+answer: no/);
  });

  test("grants a permission only once it has been shown whole, and not by a list's one line", async () => {
    const job = await work.run('[shell echo granted]', { permission_profile: 'prompt' });
    const { id } = job.choice.options[0];
    await squad.run(['jobs', 'ls']);
    expect(await resolve(job.alias, id)).toMatchObject(refusedWith('echo granted'));
    await squad.run(['choices', 'ls']);
    expect((await resolve(job.alias, id)).code).toBe(0);
    expect((await work.result(job)).reply).toContain('granted');
  });

  test('with two open questions lists both', async () => {
    const job = await squad.json(['run', '--cli', 'mock', '[choice One? | a | b] [choice Two? | a | b]']);
    const [one, two] = job.choices.map(({ choice_id }) => choice_id);
    expect((await resolve(job.alias, 'a')).stderr).toMatch(new RegExp(`${one} .*One\\?.*${two} .*Two\\?`));
    await resolve(one, 'a');
    expect(await squad.json(['choices', 'resolve', job.alias, 'b'])).toMatchObject({ choice_id: two });
  });

  test('serves a main agent that has waited for the question', async () => {
    const { call } = await connectMcp(squad);
    const { alias, choices } = await call('subagent', { cli: 'mock', task: '[choice Which? | a | b]' });
    expect(await call('resolve_choice', { choice_id: alias, selected: 'a' })).toMatchObject({
      choice_id: choices[0].choice_id,
    });
  });
});

describe('the start of an id', () => {
  test('names a job in every command, tool and route', async () => {
    const { job_id } = await work.run('[fail invalid]');
    const [named, bare] = [job_id.slice(0, 12), job_id.slice(4, 12)];
    for (const command of [['wait'], ['jobs', 'show'], ['jobs', 'cancel']])
      for (const word of [named, bare]) expect((await squad.json([...command, word])).job_id).toBe(job_id);
    expect((await squad.run(['jobs', 'logs', bare])).code).toBe(0);
    expect((await squad.json(['jobs', 'retry', bare])).retry_of).toBe(job_id);
    expect((await squad.json(['jobs', 'show', job_id.slice(4, 7)])).error.code).toBe('job_not_found');
    const [{ fail }, { get }] = await Promise.all([connectMcp(squad), serve(squad)]);
    expect((await fail('wait_subagent', { job_id: job_id.slice(0, 7) })).error.code).toBe('job_not_found');
    expect((await fail('wait_subagent', { job_id: bare })).job_id).toBe(job_id);
    expect((await fail('subagent', { action: 'poll', jobId: named })).job_id).toBe(job_id);
    expect((await get(`/v1/jobs/${bare}/logs`)).job_id).toBe(job_id);
  });

  test('is refused with the candidates if it is too short or several have it, and cancels nothing', async () => {
    const gate = work.gate();
    const { job_id } = await work.begin(gate.wait);
    const cancel = (length) => squad.run(['jobs', 'cancel', job_id.slice(0, length)]);
    expect(await cancel(7)).toMatchObject({ code: 4, stderr: expect.stringContaining(job_id) });
    const twin = await twinOf(keys.job, keys.jobs('all'), job_id, { state: 'completed' });
    const refused = await cancel(8);
    for (const id of [job_id, twin]) expect(refused).toMatchObject(refusedWith(id));
    gate.open();
    expect((await work.result({ job_id })).state).toBe('completed');
  });

  test('names a choice, with or without its kind, but never one that begins as a settled one does', async () => {
    const question = { question: 'Go?', options: [{ id: 'go', label: 'Go' }], blocking: false };
    const ask = async () => (await squad.call('choices.request', question)).choice_id;
    for (const kind of ['ch_', 'choice_', '']) {
      const id = await ask();
      expect((await squad.json(['choices', 'resolve', kind + id.slice(3, 11), 'go'])).choice_id).toBe(id);
    }
    const pending = await ask();
    const settled = await twinOf(keys.choice, keys.choices('all'), pending, { status: 'resolved' });
    const { stderr } = await resolve(pending.slice(0, 11), 'go');
    expect(stderr).toContain(`${settled} (the main agent, resolved`);
    expect(stderr).toContain(`${pending} (the main agent, pending`);
  });
});

test('a subagent reaches by either only what is below it', async () => {
  squad.write(squad.home.path('agents/lead.md'), '---\ncli: mock\nmaxDepth: 1\n---\nDelegate.');
  const gate = work.gate();
  const parent = await work.begin(`[say begun] ${gate.wait}`, { agent: 'lead' });
  await work.said(parent, 'begun');
  const asParent = (operation, args) => squad.call(operation, args, { subagentId: parent.subagent_id });
  const child = await asParent('run', { cli: 'mock', task: '[choice Mine? | a | b]' });
  const other = await work.run('[choice Secret? | a | b]');
  const show = ({ job_id }) => asParent('jobs.show', { job_id: job_id.slice(0, 12) });
  const answer = (choice_id) => asParent('choices.resolve', { choice_id, selected: 'a' });

  await expect(show(other)).rejects.toMatchObject(refusal('job_not_found'));
  await expect(answer(other.choice.choice_id.slice(0, 11))).rejects.toMatchObject(
    refusal('validation_error', 'no choice'),
  );
  await expect(answer(other.alias)).rejects.toMatchObject(refusal('validation_error', 'which it did not start'));
  expect((await show(child)).job_id).toBe(child.job_id);
  expect((await answer(child.alias)).choice_id).toBe(child.choice.choice_id);
  gate.open();
});
