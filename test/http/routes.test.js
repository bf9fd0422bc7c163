import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { MAX_ARTIFACT_CHARS } from '../../engine/base/limits.ts';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';
import { serve } from './fixture.js';

const squad = sharedSquad();
const work = workOf(squad);
const mock = { cli: 'mock', cwd: squad.work };
let api;

beforeAll(async () => {
  await squad.run(['up'], { env: { SQUAD_WHOSE: 'the host' } });
  api = await serve(squad, { env: { SQUAD_WHOSE: 'the server' } });
});

test("a subagent gets the host's environment, not the server's", async () => {
  expect(await api.post('/v1/jobs', { ...mock, task: '[env SQUAD_WHOSE]' })).toMatchObject({ reply: 'the host' });
});

test("work happens in the directory or session that is named, and never in the server's", async () => {
  const { cwd } = project(squad);
  mkdirSync(join(cwd, 'inner'));
  const task = { cli: 'mock', task: '[cwd]' };
  for (const [path, body] of [
    ['/v1/jobs', task],
    ['/v1/jobs', { ...task, cwd: '.' }],
    ['/v1/jobs', { ...task, cwd: ' ' }],
    ['/v1/jobs/batch', { tasks: [task] }],
    ['/v1/sessions', { cwd: '.' }],
    ['/v1/plans', { plan: 'p', tasks: [] }],
    ['/v1/plans/p/apply', {}],
  ]) {
    const { refused, message, hint } = await api.post(path, body);
    expect([refused, message + hint], path).toEqual([400, expect.stringContaining('cwd')]);
  }
  const { session_id } = await api.post('/v1/sessions', { cwd });
  const { results } = await api.post('/v1/jobs/batch', { session_id, tasks: [task, { ...task, cwd: 'inner' }] });
  expect(results.map(({ reply }) => reply)).toEqual([cwd, join(cwd, 'inner')]);
  expect((await api.get('/v1/jobs', { cwd })).jobs).toHaveLength(2);
  expect((await api.get('/v1/subagents', { cwd })).subagents).toHaveLength(2);
  expect((await api.get(`/v1/sessions/${session_id}`)).subagent_count).toBe(2);
});

test('a closed request ends its wait, and the job goes on', async () => {
  const gate = work.gate();
  const events = await api.listen();
  const leaving = new AbortController();
  const request = api.post('/v1/jobs', { ...mock, task: `[say begun] ${gate.wait}` }, { signal: leaving.signal });
  const { job_id } = (await events.until(({ payload }) => payload?.text === 'begun')).at(-1).payload;
  leaving.abort();
  await expect(request).rejects.toThrow('aborted');
  expect(await api.post(`/v1/jobs/${job_id}/wait`, { timeout_ms: 1 })).toMatchObject({ state: 'running' });
  gate.open();
  expect(await api.post(`/v1/jobs/${job_id}/wait`)).toMatchObject({ state: 'completed', reply: 'begun' });
});

test('a job is listed, read, cancelled and retried', async () => {
  const gate = work.gate();
  const task = `[say first] ${gate.wait}`;
  const job = await api.post('/v1/jobs', { ...mock, task, background: true, idempotency_key: 'once' });
  const path = `/v1/jobs/${job.job_id}`;
  await work.said(job, 'first');
  expect(await api.post('/v1/jobs', { ...mock, task: 'other', idempotency_key: 'once' })).toMatchObject({
    refused: 409,
  });
  expect((await api.get('/v1/jobs', { state: 'running' })).jobs).toMatchObject([{ job_id: job.job_id }]);
  const log = await api.get(`${path}/logs`);
  expect(log.entries).toContainEqual({ type: 'text', text: 'first' });
  expect((await api.get(`${path}/logs`, { after: log.cursor })).entries).toEqual([]);

  expect(await api.post(`${path}/cancel`)).toMatchObject({ state: 'cancelled' });
  expect(await api.get(path)).toMatchObject({ state: 'cancelled', prompt: task });
  gate.open();
  const retry = await api.post(`${path}/retry`);
  const { results } = await api.post('/v1/jobs/wait', { job_ids: [job.job_id, retry.job_id] });
  expect(results).toMatchObject([{ state: 'cancelled' }, { state: 'completed', retry_of: job.job_id }]);
});

test('a failed turn is a result, and an answer resumes its job only when asked to', async () => {
  expect(await api.post('/v1/jobs', { ...mock, task: '[fail 401]' })).toMatchObject({
    status: 'failed',
    error: { code: 'auth_required' },
  });
  for (const [more, state] of [
    [{}, 'parked'],
    [{ resume: true }, 'queued'],
  ]) {
    const { session_id, job_id, choice } = await api.post('/v1/jobs', { ...mock, task: '[ask Which? | a | b]' });
    expect((await api.get('/v1/choices')).choices).toMatchObject([{ choice_id: choice.choice_id }]);
    const resolve = () =>
      api.post(`/v1/sessions/${session_id}/choices/${choice.choice_id}/resolve`, { selected: 'a', ...more });
    expect(await resolve()).toMatchObject({ state });
    expect(await resolve()).toMatchObject({ refused: 409, code: 'choice_settled' });
    expect((await api.post(`/v1/jobs/${job_id}/wait`)).reply).toContain('answer: a');
  }
});

test("a worktree's changes are shown, applied or discarded, and a subagent is closed", async () => {
  const { cwd, read } = project(squad);
  const inWorktree = async (alias) => {
    const job = await api.post('/v1/jobs', {
      cli: 'mock',
      cwd,
      alias,
      worktree: true,
      task: `[write ${alias}.txt hi]`,
    });
    return `/v1/sessions/${job.session_id}/subagents/${alias}`;
  };
  const [kept, dropped] = [await inWorktree('kept'), await inWorktree('dropped')];
  expect((await api.get(`${kept}/diff`)).diff).toContain('+hi');
  await api.post(`${kept}/apply`);
  expect(read('kept.txt')).toContain('hi');
  await api.post(`${dropped}/discard`);
  expect(await api.get(`${dropped}/diff`)).toMatchObject({
    refused: 400,
    message: expect.stringContaining('discarded'),
  });
  expect(await api.post(`${kept}/stop`, { close: true })).toMatchObject({ status: 'closed' });
  expect(await api.post(`${kept}/messages`, { message: 'more' })).toMatchObject({
    refused: 409,
    code: 'subagent_closed',
  });
});

test("a project's agents are listed only where it is named", async () => {
  const { cwd } = project(squad, { '.squad/agents/local.md': '---\nname: local\ndescription: Ours\n---\nBe brief.\n' });
  const names = async (query) => (await api.get('/v1/agents', query)).agents.map(({ name }) => name);
  expect(await names({ cwd })).toEqual(expect.arrayContaining(['local', 'scout']));
  expect((await api.get('/v1/agents/local', { cwd })).agent.prompt).toBe('Be brief.');
  expect(await names()).toContain('scout');
  expect(await api.get('/v1/agents/local')).toMatchObject({ refused: 404, code: 'agent_not_found' });
});

test('a plan is added, followed, accepted and applied', async () => {
  const { cwd } = project(squad);
  const events = await api.listen();
  const tasks = [{ id: 'one', cli: 'mock', objective: '[write one.txt 1]', acceptance: ['it is there'] }];
  expect(await api.post('/v1/plans', { cwd, plan: 'p', tasks, check: ['true'] })).toMatchObject({ refused: 400 });
  const { plan } = await api.post('/v1/plans', { cwd, plan: 'p', tasks });
  const path = `/v1/plans/${plan.id}`;
  expect((await api.get('/v1/plans/p', { cwd, wait_ms: 150_000 })).tasks).toMatchObject([{ status: 'needs_review' }]);
  expect((await api.get(`${path}/tasks/one`)).diff).toContain('one.txt');
  expect(await api.post(`${path}/tasks/two/accept`)).toMatchObject({ refused: 404, code: 'task_not_found' });
  expect(await api.post(`${path}/tasks/one/accept`, { note: 'Fine' })).toMatchObject({ status: 'done' });
  await api.post(`${path}/apply`);
  expect(readFileSync(join(cwd, 'one.txt'), 'utf8')).toContain('1');
  expect((await api.get('/v1/plans')).plans).toMatchObject([{ name: 'p', applied: true }]);
  expect((await api.get(`${path}/log`)).events.at(-1).kind).toBe('apply');

  const frames = await events.until(({ type, payload }) => type === 'task_status' && payload.status === 'done');
  const statuses = frames.filter(({ type }) => type === 'task_status').map(({ payload }) => payload.status);
  expect(statuses).toEqual(['todo', 'in_progress', 'needs_review', 'done']);
});

test('bad requests are refused with their cause', async () => {
  for (const [body, cause] of [
    ['{"cwd":', 'is not JSON'],
    ['[]', 'is not an object'],
  ]) {
    expect(await api.send('/v1/jobs', { method: 'POST', body })).toMatchObject({
      refused: 400,
      message: expect.stringContaining(cause),
    });
  }
  expect(await api.get('/v1/jobs', { limit: 'many' })).toMatchObject({
    refused: 400,
    message: expect.stringContaining('limit'),
  });
  expect(await api.get('/v1/jobs/nonesuch')).toMatchObject({ refused: 404, code: 'job_not_found' });
  expect(await api.get('/v1/nonesuch')).toMatchObject({ refused: 404, hint: expect.stringContaining('openapi.json') });
});

test('the largest artifact fits in a body, with every character escaped', async () => {
  const { session_id } = await api.post('/v1/sessions', { cwd: squad.work });
  const body = `{"kind":"notes","content":"${'\\u0061'.repeat(MAX_ARTIFACT_CHARS)}"}`;
  const { artifact_id } = await api.send(`/v1/sessions/${session_id}/artifacts`, { method: 'POST', body });
  const page = await api.get(`/v1/artifacts/${artifact_id}`, { offset: MAX_ARTIFACT_CHARS - 2 });
  expect(page.artifact.content).toBe('aa');
});
