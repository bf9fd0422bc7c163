import { expect, test } from 'vitest';
import { isAlive } from '../../workers/processes/tree.ts';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);
const claude = (session) => connectMcp(squad, { name: 'claude-code', env: { CLAUDE_CODE_SESSION_ID: session } });
const notices = async (mcp, args = {}) => (await mcp.call('get_subagent_messages', { limit: 1, ...args })).notices;

test('a background job is announced once, after the shim restarts, and never to another main agent', async () => {
  const gate = work.gate();
  const first = await claude('one');
  const tasks = [{ task: `${gate.wait} done` }, { task: `${gate.wait} [ask Which? | a | b]` }];
  const { results } = await first.call('subagent', { cli: 'mock', tasks, background: true });
  await first.client.close();
  gate.open();
  await Promise.all(results.map(work.result));

  expect(await notices(await claude('two'), { session_id: results[0].session_id })).toBeUndefined();
  const again = await claude('one');
  expect((await notices(again)).toSorted()).toEqual(
    [`${results[0].job_id} .*has finished`, `${results[1].job_id} .*waits for an answer`]
      .toSorted()
      .map((text) => expect.stringMatching(text)),
  );
  expect(await notices(again)).toBeUndefined();
  await again.call('subagent', { cli: 'mock', task: 'waited for' });
  expect(await notices(again)).toBeUndefined();
});

test("with no conversation id, a closed connection's notices go to whoever names its session", async () => {
  const [first, other] = await Promise.all([connectMcp(squad), connectMcp(squad)]);
  const gate = work.gate();
  const job = await first.call('subagent', { cli: 'mock', task: gate.wait, background: true });
  gate.open();
  await work.result(job);
  expect(await notices(other, { session_id: job.session_id })).toBeUndefined();
  const { pid } = first.client.transport;
  await first.client.close();
  await eventually(() => expect(isAlive(pid)).toBe(false));
  expect(await notices(other)).toBeUndefined();
  expect(await notices(other, { session_id: job.session_id })).toEqual([expect.stringContaining(job.job_id)]);
});

test('detach ends the call that waits, and the job goes on', async () => {
  const mcp = await claude('three');
  const gate = work.gate();
  let begin;
  const begun = new Promise((resolve) => {
    begin = resolve;
  });
  const waiting = mcp.call(
    'subagent',
    { cli: 'mock', alias: 'slow', task: `[say begun] ${gate.wait}` },
    { onprogress: ({ message }) => message.includes('begun') && begin() },
  );
  await begun;
  const { job_id } = await mcp.call('get_subagent_status', { alias: 'slow' });
  await mcp.call('subagent', { action: 'detach', jobId: job_id });
  expect(await waiting).toMatchObject({ status: 'running', job_id });
  gate.open();
  expect((await work.result({ job_id })).state).toBe('completed');
});

test('many large replies share one result, each with its artifact', async () => {
  const mcp = await claude('four');
  const { results } = await mcp.call('subagent', {
    tasks: JSON.stringify([{ cli: 'mock', task: '[flood 50000]', count: '3' }]),
  });
  expect(results.map(({ truncated }) => truncated)).toEqual([true, true, true]);
  expect(await mcp.readArtifact(results[2].artifact_id)).toHaveLength(50_000);
});

test('agents are listed and read', async () => {
  squad.write('.pi/agents/own.md', '---\nname: own\ndescription: Mine\n---\nThe role.');
  const mcp = await connectMcp(squad);
  const names = async (agentScope) =>
    (await mcp.call('subagent', { action: 'list', agentScope })).agents.map(({ name }) => name);
  expect([await names('project'), await names('user')]).toEqual([['own'], ['general', 'reviewer', 'scout']]);
  expect((await mcp.call('subagent', { action: 'get', agent: 'own' })).agent.prompt).toBe('The role.');
  expect((await mcp.fail('subagent', { agent: 'scuot', task: 'x' })).error.hint).toContain('Did you mean scout');
});
