/** Background work as tasks, for a host that declares them. */
import { expect, test } from 'vitest';
import { runningStack, stopStack } from '../../workers/stack/stack.ts';
import { project } from '../plans/fixture.js';
import { eventually, ownSquad, sharedSquad } from '../support/fixtures.js';
import { accept, FORMS, modernHost } from '../support/modern-mcp.js';
import { workOf } from '../support/work.js';
import { scriptOf } from '../workflows/fixture.js';

const squad = sharedSquad();
const work = workOf(squad);
const later = (task, more) => ({ cli: 'mock', task, background: true, ...more });
const answerTo = ({ choices }, selected) => ({ choice_id: choices[0].choice_id, selected });
const claude = (session) => ({ name: 'claude-code', env: { CLAUDE_CODE_SESSION_ID: session } });

test('a host of 2026-07-28 is greeted with nothing started, and another version is refused', async () => {
  const untouched = ownSquad({ redis: false });
  const host = modernHost(untouched);
  const listed = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };
  expect(await host.request('server/discover')).toMatchObject({
    ...listed,
    supportedVersions: ['2026-07-28'],
    capabilities: { tools: {}, extensions: { 'io.modelcontextprotocol/tasks': {} } },
    instructions: expect.stringContaining('Squad hands work'),
    _meta: { 'io.modelcontextprotocol/serverInfo': { name: 'squad' } },
  });
  expect(await host.request('tools/list')).toMatchObject({ ...listed, tools: expect.any(Array) });
  expect(await host.request('prompts/list')).toMatchObject({ ...listed, prompts: expect.any(Array) });
  expect(await host.request('prompts/get', { name: 'status' })).toMatchObject({ resultType: 'complete' });
  expect(await runningStack(untouched.home)).toBeUndefined();
  const newer = modernHost(untouched, { meta: { 'io.modelcontextprotocol/protocolVersion': '2099-01-01' } });
  await expect(newer.request('server/discover')).rejects.toMatchObject({ data: { supported: ['2026-07-28'] } });
});

test("a task has its job's id, outlives the server, and its reply is not told again", async () => {
  const gate = work.gate();
  const first = modernHost(squad, claude('outlives'));
  const id = await first.begin('subagent', later(`${gate.wait} done`));
  expect(await first.call('subagent', { action: 'poll', jobId: id })).toMatchObject({ status: 'running', job_id: id });
  await first.kill();

  const second = modernHost(squad, claude('outlives'));
  expect(await second.get(id)).toMatchObject({ taskId: id, status: 'working' });
  gate.open();
  await work.result({ job_id: id });
  expect((await second.call('subagent', { action: 'status' })).notices).toBeUndefined();
  const ended = await second.until(id, 'completed');
  expect(ended.result).toMatchObject({ isError: false, structuredContent: { reply: 'mock: done' } });
  expect(await second.get(id)).toEqual(ended);
  expect((await second.call('subagent', { action: 'status' })).notices).toBeUndefined();
  expect(JSON.stringify(await squad.call('inbox'))).not.toContain(id);
});

test('a host that declares no tasks gets none, and a call that ends in time is none', async () => {
  const plain = modernHost(squad, { capabilities: FORMS });
  const { status, job_id } = await plain.call('subagent', later('hi'));
  expect(status).toBe('running');
  await expect(plain.get(job_id)).rejects.toMatchObject({ code: -32021 });
  expect((await modernHost(squad).call('subagent', { cli: 'mock', task: 'hi' })).reply).toBe('mock: hi');
});

test('a question ends a task, and its answer begins the next, whose id serves as the job id', async () => {
  const host = modernHost(squad);
  const gate = work.gate();
  const id = await host.begin('subagent', later(`[ask Which? | tea | coffee] ${gate.wait}`));
  const asked = await host.outcome(id);
  expect(asked).toMatchObject({ status: 'choice_requested', choices: [{ question: 'Which?' }] });
  const next = await host.begin('resolve_choice', answerTo(asked, 'tea'));
  expect(next).not.toBe(id);
  expect(await host.outcome(id)).toEqual(asked);
  // One task is enough, so a wait that runs out begins no other.
  expect(await host.call('wait_subagent', { job_id: next, timeout_ms: 1 })).toMatchObject({
    job_id: id,
    next: expect.stringContaining('will wake you'),
  });
  gate.open();
  expect((await host.outcome(next)).reply).toContain('answer: tea');
});

test('a call that outlasts its wait becomes a task, and a reply that a wait gave is not repeated', async () => {
  const host = modernHost(squad);
  const gate = work.gate();
  await host.call('subagent', { cli: 'mock', alias: 'pal', task: 'hi' });
  const id = await host.begin('send_to_subagent', { alias: 'pal', message: `${gate.wait} late`, soft_timeout_ms: 1 });
  gate.open();
  expect(await host.call('wait_subagent', { job_id: id })).toMatchObject({ job_id: id, reply: 'mock: late' });
  expect(await host.outcome(id)).toEqual({
    next: expect.stringContaining('already'),
    results: [{ job_id: id, status: 'completed' }],
  });
});

test('a failure is a result, a cancel stops the job, and an unknown id is refused', async () => {
  const host = modernHost(squad);
  const { result } = await host.until(await host.begin('subagent', later('[fail 401]')), 'completed');
  expect(result).toMatchObject({ isError: true, structuredContent: { error: { code: 'auth_required' } } });
  const taskId = await host.begin('subagent', later('[wait never]'));
  await host.request('tasks/cancel', { taskId });
  expect((await host.get(taskId)).status).toBe('cancelled');
  expect((await work.result({ job_id: taskId })).state).toBe('cancelled');
  for (const unknown of ['job_00000000000000', taskId.slice(0, 10), `plan_${'0'.repeat(24)}`, ''])
    for (const method of ['tasks/get', 'tasks/cancel'])
      await expect(host.request(method, { taskId: unknown })).rejects.toMatchObject({ code: -32602 });
});

test('several jobs are one task, which a question interrupts and its answer takes up again', async () => {
  const host = modernHost(squad);
  const gate = work.gate();
  const tasks = [{ task: '[ask Which? | a | b]' }, { task: `${gate.wait} slow`, count: 2 }];
  const id = await host.begin('subagent', later(undefined, { tasks, profile: 'readonly' }));
  for (const job_ids of [id, [id], `${id.slice(0, 30)}...`])
    expect((await host.call('wait_subagent', { job_ids, timeout_ms: 1 })).results).toHaveLength(3);
  const { results } = await eventually(async () => {
    const now = await host.call('wait_subagent', { job_ids: id, timeout_ms: 1 });
    expect(now.results[0].status).toBe('choice_requested');
    return now;
  });
  // The wait has shown that question, so the task has no news, and goes on for all three.
  expect((await host.get(id)).status).toBe('working');
  expect((await host.call('resolve_choice', answerTo(results[0], 'a'))).next).toContain('will wake you');

  const second = await host.begin('subagent', later(undefined, { tasks, profile: 'readonly' }));
  const asked = await host.outcome(second);
  expect(asked.results.map(({ status }) => status)).toEqual(['choice_requested', 'running', 'running']);
  const rest = await host.begin('resolve_choice', answerTo(asked.results[0], 'b'));
  gate.open();
  const replies = async (task) => (await host.outcome(task)).results.map(({ reply }) => reply);
  expect(await replies(id)).toEqual([expect.stringContaining('answer: a'), 'mock: slow', 'mock: slow']);
  expect(await replies(rest)).toEqual([expect.stringContaining('answer: b'), 'mock: slow', 'mock: slow']);
});

test("a run is a task, also after the answer to its step's question", async () => {
  const host = modernHost(squad);
  const script = scriptOf("await agent('[ask Which? | a | b]'); return { none: null, list: [] }");
  const id = await host.begin('workflow', { script, cli: 'mock', background: true });
  const next = await host.begin('resolve_choice', answerTo(await host.outcome(id), 'a'));
  expect(await host.outcome(next)).toMatchObject({ job_id: id, status: 'completed', output: { none: null, list: [] } });
});

test('a plan is a task until it needs a decision, and again after each decision', async () => {
  const repository = project(squad);
  const host = modernHost(squad, { cwd: repository.cwd });
  const gate = work.gate();
  const task = (id, objective) => ({ id, cli: 'mock', objective, acceptance: ['it works'], scope: [`${id}.txt`] });
  const tasks = [task('a', '[write a.txt 1]'), task('b', `${gate.wait} [write b.txt 1]`)];
  const first = await host.begin('add_tasks', { plan: 'p', tasks });
  expect((await host.call('get_tasks', { plan: first })).plan.name).toBe('p');
  expect((await host.outcome(first)).plan).toMatchObject({ state: 'running', needs_you: ['a'] });

  const second = await host.begin('update_task', { plan: 'p', task: 'a', action: 'accept' });
  expect((await host.get(second)).status).toBe('working');
  gate.open();
  const { plan, notices } = await host.outcome(second);
  expect([plan.needs_you, notices]).toEqual([['b'], expect.arrayContaining([expect.stringContaining('a was done')])]);
  expect(await host.call('update_task', { plan: 'p', task: 'b', action: 'accept' })).toMatchObject({
    status: 'done',
    next: expect.stringContaining('apply'),
  });

  const taskId = await host.begin('add_tasks', { plan: 'p', tasks: [task('c', '[wait never]')] });
  await host.request('tasks/cancel', { taskId });
  expect((await repository.settled()).c.status).toBe('cancelled');
  expect(repository.merged()).toHaveLength(2);
});

test("a plan is followed on after its question was read with a wait for the step's job", async () => {
  const host = modernHost(squad, { cwd: project(squad).cwd });
  const tasks = [
    { id: 'a', cli: 'mock', objective: '[ask Which? | a | b] [write a 1]', acceptance: ['ok'], scope: ['a'] },
  ];
  const {
    plan,
    tasks: [{ job_id }],
  } = await host.outcome(await host.begin('add_tasks', { plan: 'p', tasks }));
  const next = await host.begin('resolve_choice', answerTo(await host.call('wait_subagent', { job_id }), 'a'));
  expect(next).toContain(plan.id);
  expect((await host.outcome(next)).tasks).toMatchObject([{ status: 'needs_review' }]);
  expect((await host.call('wait_subagent', { job_id })).next).toContain('get_tasks');
});

test('a message that is queued behind a request does not put it again', async () => {
  const host = modernHost(squad, { cwd: project(squad).cwd });
  const gate = work.gate();
  const long = `echo ${'word '.repeat(20)}; echo the end`;
  const first = await host.begin(
    'subagent',
    later(`${gate.wait} [shell ${long}]`, { alias: 'one', profile: 'prompt' }),
  );
  const second = await host.begin('send_to_subagent', { alias: 'one', message: 'second', wait: false });
  gate.open();
  const [[key, { params }]] = Object.entries((await host.until(first, 'input_required')).inputRequests);
  expect(params.message).toMatch(/^Long: read all of it with `squad choices ls`.*\n.*the end/);
  expect((await squad.run(['choices', 'ls', '--all'])).stdout).toContain(long);
  expect((await host.get(second)).status).toBe('working');
  await host.request('tasks/update', { taskId: first, inputResponses: { [key]: accept('allow') } });
  expect((await host.outcome(second)).reply).toBe('mock: second');
  expect((await host.call('wait_subagent', { job_id: `${first},${second}` })).results).toHaveLength(2);
});

test('polling leaves a stopped stack down, and the task goes on once it is started', async () => {
  const host = modernHost(squad);
  const gate = work.gate();
  const id = await host.begin('subagent', later(`${gate.wait} kept`));
  await stopStack(squad.home);
  await eventually(async () => expect((await host.get(id)).statusMessage).toContain('Squad is stopped'));
  expect(await runningStack(squad.home)).toBeUndefined();
  gate.open();
  await squad.run(['up']);
  expect((await host.outcome(id)).status).toBe('completed');
});
