/** Permission requests go to the host's user, in a form. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { accept, FORMS, modernHost, TASKS } from '../support/modern-mcp.js';
import { programFile } from '../support/squad.js';
import { workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);
const writing = (file, more) => ({ cli: 'mock', profile: 'prompt', task: `[write ${file} x]`, ...more });
const exists = (file) => existsSync(join(squad.work, file));
const keyOf = ({ inputRequests }) => Object.keys(inputRequests)[0];

/** What a host adds when it sends a call again. */
const answering = (asked, response) => ({
  requestState: asked.requestState,
  inputResponses: { [keyOf(asked)]: response },
});

test.each([
  ['allowed', accept('allow'), 'completed', true],
  ['denied', accept('deny'), 'completed', false],
  ['declined', { action: 'decline' }, 'completed', false],
  ['cancelled', { action: 'cancel' }, 'choice_requested', false],
  ['garbled', accept('maybe'), 'choice_requested', false],
])(
  'a form that is %s has that effect on each revision, and one job runs',
  async (file, response, status, isWritten) => {
    const jobs = async () => (await squad.list('jobs.list')).length;
    const before = await jobs();
    const host = modernHost(squad, { capabilities: FORMS });
    const asked = await host.send('subagent', writing(file));
    expect(asked.resultType).toBe('input_required');
    expect(asked.inputRequests[keyOf(asked)].params.message).toContain(join(squad.work, file));
    const result = await host.call('subagent', writing(file), answering(asked, response));
    expect([result.status, exists(file), await jobs()]).toEqual([status, isWritten, before + 1]);

    const forms = [];
    const elicit = (form) => forms.push(form) && response;
    const older = await (await connectMcp(squad, { elicit })).call('subagent', writing(`old-${file}`));
    expect([older.status, exists(`old-${file}`), await jobs()]).toEqual([status, isWritten, before + 2]);
    expect(forms).toMatchObject([
      { requestedSchema: { properties: { answer: { enum: expect.arrayContaining(['deny']) } } } },
    ]);
  },
);

test('a question is for the main agent, and raises no form', async () => {
  const asking = { cli: 'mock', task: '[ask Which? | a | b]' };
  expect((await modernHost(squad).call('subagent', asking)).status).toBe('choice_requested');
});

test('a request state counts once, for its own tool and its own forms, and never starts a job', async () => {
  const host = modernHost(squad, { capabilities: FORMS });
  const other = await work.run('[write other.txt x]', { profile: 'prompt' });
  const foreign = { [other.choices[0].choice_id]: accept('allow') };
  const asked = await host.send('subagent', writing('own.txt'));
  const before = (await squad.list('jobs.list')).length;
  const { requestState, inputResponses } = answering(asked, accept('allow'));
  for (const [tool, input, more] of [
    ['subagent', writing('own.txt'), { requestState: 'made up', inputResponses }],
    ['subagent', writing('own.txt'), { inputResponses }],
    ['wait_subagent', { job_id: other.job_id }, { requestState, inputResponses }],
    ['subagent', { ...writing('own.txt'), requestState, inputResponses }],
  ])
    expect((await host.call(tool, input, more)).error.code).toBe('validation_error');
  const again = () => host.call('subagent', writing('own.txt'), { requestState, inputResponses: foreign });
  expect((await again()).status).toBe('choice_requested');
  expect((await again()).error.code).toBe('validation_error');
  expect([exists('own.txt'), (await work.show(other)).state]).toEqual([false, 'parked']);
  expect(await squad.list('jobs.list')).toHaveLength(before);
});

test('where a person sits at the host, the model may deny a permission but not grant it', async () => {
  const host = modernHost(squad);
  const asked = await host.send('subagent', writing('mine.txt', { alias: 'keen' }));
  const left = await host.call('subagent', {}, answering(asked, { action: 'cancel' }));
  expect(left.next).toContain('only the user');
  for (const [choice_id, selected] of [
    [keyOf(asked), 'allow'],
    ['keen', 'Allow once'],
    [keyOf(asked).slice(0, 12), 'allow_always'],
  ])
    expect((await host.call('resolve_choice', { choice_id, selected })).error.kind).toBe('forbidden');
  expect(keyOf(await host.send('wait_subagent', { job_id: left.job_id }))).toBe(keyOf(asked));
  const denied = await host.outcome(await host.begin('resolve_choice', { choice_id: 'keen', selected: 'deny' }));
  expect([denied.reply, exists('mine.txt')]).toEqual([expect.stringContaining('denied'), false]);
});

test('a call that keeps asking hands back to the model before its host would give up', async () => {
  const host = modernHost(squad, { capabilities: FORMS });
  const task = Array.from({ length: 6 }, (_, at) => `[write many-${at} x]`).join('');
  let result = await host.send('subagent', writing('', { task }));
  while (result.resultType === 'input_required')
    result = await host.send('subagent', {}, answering(result, accept('allow')));
  const { job_id, next } = result.structuredContent;
  expect([next, exists('many-4'), exists('many-5')]).toEqual([expect.stringContaining('another'), true, false]);
  const last = await host.send('wait_subagent', { job_id });
  expect((await host.call('wait_subagent', { job_id }, answering(last, accept('allow')))).status).toBe('completed');
});

test('a task asks the user, also through the next server, and takes no answer for another job', async () => {
  const first = modernHost(squad);
  const other = await work.run('[write stranger.txt x]', { profile: 'prompt' });
  const taskId = await first.begin('subagent', writing('task.txt', { background: true }));
  const asked = await first.until(taskId, 'input_required');
  await first.kill();
  const second = modernHost(squad);
  const inputResponses = { [keyOf(asked)]: accept('allow'), [other.choices[0].choice_id]: accept('allow') };
  await second.request('tasks/update', { taskId, inputResponses });
  expect((await second.outcome(taskId)).status).toBe('completed');
  expect([exists('task.txt'), (await work.show(other)).state]).toEqual([true, 'parked']);
});

test('a late answer changes nothing and is told, and a cancelled form wakes the model', async () => {
  const host = modernHost(squad);
  const task = '[write late.txt x][write open.txt x]';
  const taskId = await host.begin('subagent', writing('', { task, background: true }));
  const answer = (key, response) => host.request('tasks/update', { taskId, inputResponses: { [key]: response } });
  const late = keyOf(await host.until(taskId, 'input_required'));
  await squad.call('choices.resolve', { choice_id: late, selected: 'deny' });
  await answer(late, accept('allow'));
  await answer(keyOf(await host.until(taskId, 'input_required')), { action: 'cancel' });
  expect(await host.outcome(taskId)).toMatchObject({
    status: 'choice_requested',
    choices: [{ question: expect.stringContaining('open.txt') }],
    notices: [expect.stringContaining('already answered')],
  });
  expect([exists('late.txt'), exists('open.txt')]).toEqual([false, false]);
});

test("a plan's permission request goes to the user too", async () => {
  const host = modernHost(squad, { cwd: project(squad).cwd });
  const tasks = [{ id: 'a', cli: 'mock', profile: 'prompt', objective: '[write a.txt 1]', acceptance: ['it works'] }];
  const taskId = await host.begin('add_tasks', { plan: 'p', tasks });
  const key = keyOf(await host.until(taskId, 'input_required'));
  await host.request('tasks/update', { taskId, inputResponses: { [key]: accept('allow') } });
  expect((await host.outcome(taskId)).tasks).toMatchObject([{ status: 'needs_review' }]);
});

test('a read-only host is given no form', async () => {
  const { job_id } = await work.run('[write read-only.txt x]', { profile: 'prompt' });
  const meta = { 'x-codex-turn-metadata': { sandbox_mode: 'read-only' } };
  const host = modernHost(squad, { name: 'codex-mcp-client', capabilities: FORMS, meta });
  expect((await host.call('wait_subagent', { job_id })).status).toBe('choice_requested');
});

test("a subagent's server knows no task, so it can neither answer nor cancel through one", async () => {
  const { job_id: taskId, choices } = await work.run('[write guarded.txt x]', { profile: 'prompt' });
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': { ...FORMS, ...TASKS },
  };
  const params = { _meta, taskId, inputResponses: { [choices[0].choice_id]: accept('allow') } };
  const requests = ['get', 'update', 'cancel'].map((verb, id) => ({
    jsonrpc: '2.0',
    id,
    method: `tasks/${verb}`,
    params,
  }));
  const file = squad.write('requests.jsonl', requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
  const { reply } = await work.run(`[shell ${process.execPath} ${programFile('squad-mcp')} < ${file}]`);
  expect(reply.match(/Task not found/g)).toHaveLength(3);
  expect((await work.show({ job_id: taskId })).state).toBe('parked');
});
