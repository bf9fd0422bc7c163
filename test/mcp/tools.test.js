import { describe, expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';

const squad = sharedSquad();
const mock = (task, more) => ({ cli: 'mock', task, ...more });

test('one call gets an answer, and a follow-up continues the conversation', async () => {
  const { result, call } = await connectMcp(squad);
  const { content, structuredContent: first } = await result('subagent', mock('a\u2028b', { alias: 'pal' }));
  expect(JSON.parse(content[0].text)).toEqual(first);
  expect(first).toMatchObject({ status: 'completed', alias: 'pal' });
  expect(first.reply).toMatch(/^mock: a\sb$/);
  await call('send_to_subagent', { alias: 'pal', message: 'remember plums' });
  expect((await call('send_to_subagent', { alias: 'pal', message: '[history]' })).reply).toContain('remember plums');
});

test("a short reply is lean and names the next call, and Agent Squad's program keeps every field", async () => {
  const { result } = await connectMcp(squad);
  const { content, structuredContent } = await result('subagent', mock('[say ok]'));
  expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(400);
  expect(Object.keys(structuredContent).join(' ')).toBe('status next job_id session_id alias cli model profile reply');
  expect(structuredContent).toMatchObject({ reply: 'ok', next: expect.stringContaining('send_to_subagent') });

  const old = await connectMcp(squad, { program: 'agent-squad-mcp' });
  const whole = await old.call('subagent', mock('[say ok]'));
  const { history, ...stored } = await squad.call('jobs.show', { job_id: whole.job_id });
  expect(whole).toEqual({ ...stored, jobId: whole.job_id, next: expect.any(String) });
  expect(await old.call('subagent', mock('[ask Which? | a | b]'))).toMatchObject({
    choice_requested: true,
    choice: { question: 'Which?' },
  });
});

test("Agent Squad's order of calls works", async () => {
  const { call } = await connectMcp(squad);
  const { session_id } = await call('start_session', { cwd: squad.work, task: 'Tidy up' });
  const ref = { session_id, alias: 'old' };
  const spawned = await call('spawn_subagent', { ...ref, cli: 'mock', role: 'tidier', message: 'Sort the shelf' });
  expect(spawned.status).toBe('ready');
  await call('send_to_subagent', { ...ref, message: 'Start.', wait: false });
  expect((await call('wait_subagent', ref)).reply).toContain('Sort the shelf');
  expect(await call('get_subagent_status', ref)).toMatchObject({ id: spawned.subagent_id, status: 'completed' });
  const { messages } = await call('get_subagent_messages', { session_id });
  expect(messages.map(({ kind }) => kind)).toEqual(['user_task', 'main_to_sub', 'main_to_sub', 'sub_to_main']);
  const { artifact_id } = await call('post_artifact', { session_id, kind: 'notes', content: 'n', metadata: { a: 1 } });
  const { artifact } = await call('get_artifact', { artifact_id });
  expect(artifact).toMatchObject({ content: 'n', metadata_json: '{"a":1}' });
  expect((await call('stop_subagent', { ...ref, close: true })).status).toBe('closed');
});

test('both spellings of an argument are taken', async () => {
  const { call } = await connectMcp(squad);
  const job = await call('subagent', { cli: 'mock', message: 'one', profile: 'readonly', effort: 'low' });
  expect(job.profile).toContain('readonly');
  const { id: subagentId } = await call('get_subagent_status', { alias: job.alias });
  expect((await call('subagent', { action: 'poll', job_id: job.job_id })).reply).toBe('mock: one');
  expect((await call('wait_subagent', { jobId: job.job_id })).reply).toBe('mock: one');
  expect((await call('send_to_subagent', { subagentId, task: 'two' })).reply).toBe('mock: two');
});

test('a background job is found again, polled and cancelled', async () => {
  const { call, fail } = await connectMcp(squad);
  const { job_id: jobId } = await call('subagent', mock('[wait never]', { background: true }));
  const restarted = await connectMcp(squad);
  const { jobs } = await restarted.call('subagent', { action: 'status' });
  expect(jobs).toContainEqual(expect.objectContaining({ job_id: jobId, status: 'running' }));
  expect((await call('subagent', { action: 'poll', jobId })).next).toContain('wait_subagent');
  expect((await call('subagent', { action: 'cancel', jobId })).status).toBe('cancelled');
  expect((await fail('wait_subagent', { job_id: jobId })).status).toBe('cancelled');
});

test('a failed job is an error that keeps its id, and is counted among several', async () => {
  const { call, fail } = await connectMcp(squad);
  const bad = await fail('subagent', mock('[fail 401]'));
  expect(bad).toMatchObject({ status: 'failed', error: { code: 'auth_required' } });
  const good = await call('subagent', mock('fine'));
  const { unsuccessful, results } = await call('wait_subagent', { job_ids: [bad.job_id, good.job_id] });
  expect([unsuccessful, ...results.map(({ status }) => status)]).toEqual([1, 'failed', 'completed']);
  await fail('wait_subagent', { job_ids: [bad.job_id] });
});

test('a question parks its job, and the first answer resumes it', async () => {
  const { call, fail } = await connectMcp(squad);
  const { status, job_id, choices } = await call('subagent', mock('[ask Which? | tea | coffee]'));
  expect(status).toBe('choice_requested');
  const { choice_id, options } = choices[0];
  expect((await call('wait_choice', { choice_id, timeout_ms: 1 })).status).toBe('pending');
  expect(await call('resolve_choice', { choice_id, selected: options[1].id })).toMatchObject({ job_id });
  expect((await call('wait_subagent', { job_id })).reply).toContain('answer: coffee');
  expect((await fail('resolve_choice', { choice_id, selected: options[0].id })).error.code).toBe('choice_settled');
});

test('a refusal names the cause and the next step', async () => {
  const { fail } = await connectMcp(squad);
  for (const [tool, input, code, cause] of [
    ['subagent', { cli: 'mock' }, 'validation_error', 'neither a task nor an action'],
    ['subagent', { action: 'poll' }, 'validation_error', 'needs jobId'],
    ['subagent', { action: 'pol', jobId: 'x' }, 'validation_error', 'Did you mean "poll"'],
    ['subagent', mock(' '), 'validation_error', 'task'],
    ['subagent', mock('x'.repeat(2_000_000)), 'input_too_large', '2,000,000'],
    ['subagent', { cli: 'codx', task: 'x' }, 'unknown_cli_type', 'codx'],
    ['subagent', mock('x', { cwd: 'nowhere' }), 'validation_error', 'does not exist'],
    ['wait_subagent', { job_id: 'job_1' }, 'job_not_found', 'job_1'],
    ['send_to_subagent', { alias: '語'.repeat(50_000), message: 'x' }, 'subagent_not_found', '語'],
    ['get_artifact', {}, 'validation_error', 'artifact_id'],
    ['delegate', {}, 'validation_error', 'no tool "delegate"'],
  ]) {
    const error = {
      code,
      kind: expect.any(String),
      message: expect.stringContaining(cause),
      hint: expect.stringMatching(/\w/),
    };
    expect(await fail(tool, input)).toEqual({ error });
  }
});

describe('a main agent', () => {
  const sessionOf = async (options, meta) =>
    (await (await connectMcp(squad, options)).call('subagent', mock('hi'), { meta })).session_id;

  test("is known by Claude Code's variable, which counts for no other host", async () => {
    const env = { CLAUDE_CODE_SESSION_ID: 'one' };
    const first = await sessionOf({ name: 'claude-code', env });
    expect(await sessionOf({ name: 'claude-code', env })).toBe(first);
    expect(await sessionOf({ name: 'claude-code', env: { CLAUDE_CODE_SESSION_ID: 'two' } })).not.toBe(first);
    expect(await sessionOf({ name: 'pi', env })).not.toBe(await sessionOf({ name: 'pi', env }));
  });

  test("is known by Codex's thread, also where threads share a shim", async () => {
    const name = 'codex-mcp-client';
    const { call, fail } = await connectMcp(squad, { name });
    const first = await call('subagent', mock('hi', { alias: 'mine' }), { meta: { threadId: 'a' } });
    const { error } = await fail('send_to_subagent', { alias: 'mine', message: 'x' }, { meta: { threadId: 'b' } });
    expect(error.message).toContain((await squad.call('jobs.show', { job_id: first.job_id })).subagent_id);
    expect(await sessionOf({ name }, { threadId: 'a' })).toBe(first.session_id);
  });
});
