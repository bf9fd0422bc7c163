/** The tool `schedule`. */
import { expect, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { scriptOf } from '../workflows/fixture.js';

const squad = sharedSquad();

async function inNewRepository(files) {
  const repo = project(squad, files);
  const mcp = await connectMcp(squad, { cwd: repo.cwd, env: { FLAVOUR: 'mint' } });
  const add = (name, work) => mcp.call('schedule', { action: 'add', name, cron: '0 3 29 2 *', tz: 'UTC', ...work });
  return { repo, mcp, add, run: (name) => mcp.call('schedule', { action: 'run', name }) };
}

test("a task has a budget and its maker's environment, and the user is to be told", async () => {
  const { repo, mcp, add, run } = await inNewRepository();
  expect(await mcp.call('schedule', { action: 'list' })).toEqual({ schedules: [] });
  expect(await add('leap', { task: '[env FLAVOUR]', cli: 'mock', daily_cost_usd: 50 })).toMatchObject({
    when: 'At 03:00, on day 29 of the month, only in February (UTC)',
    next_times: Array(3).fill(expect.stringContaining('-02-29T03:00')),
    daily_budget: { cost_usd: 5, tokens: 10_000_000 },
    notices: expect.arrayContaining([expect.stringContaining('Tell the user')]),
  });
  expect((await repo.run(['inbox'])).stdout).toContain('The schedule leap was made by your main agent');
  const { job_id } = await run('leap');
  expect((await mcp.call('wait_subagent', { job_id })).reply).toContain('mint');
  expect((await mcp.call('schedule', { action: 'show', name: 'leap' })).slots).toMatchObject([
    { job_id, manual: true },
  ]);
  await mcp.call('schedule', { action: 'rm', name: 'leap' });
  expect((await mcp.fail('schedule', { action: 'show', name: 'leap' })).error.hint).toContain(
    'schedule {action: "list"}',
  );
});

test('a message, a workflow and a plan can be scheduled, with objects or their JSON', async () => {
  const { mcp, add, run } = await inNewRepository({ 'flow.js': scriptOf('return args.n + 1') });
  await mcp.call('subagent', { cli: 'mock', task: 'first', alias: 'keeper' });
  const plan = {
    plan: 'p',
    tasks: [{ id: 'a', cli: 'mock', objective: '[write a 1]', scope: ['a'], acceptance: ['ok'] }],
  };
  await add('message', { send_to: 'keeper', task: '[history]' });
  await add('flow', { workflow: 'flow.js', args: '{"n": 1}' });
  await add('plan', { plan });
  const result = async (name) => mcp.call('wait_subagent', { job_id: (await run(name)).job_id });
  expect((await result('message')).reply).toContain('first');
  expect((await result('flow')).output).toBe(2);
  expect((await run('plan')).plan).toMatch(/^p-\d{8}-\d{4}$/);
});

test.each([
  [{}, 'nothing to start'],
  [{ task: 'x', workflow: 'review' }, 'workflow does not go with task'],
  [{ plan: '{}', permission_profile: 'readonly' }, 'plan does not go with permission_profile'],
  [{ task: 'x', cli: 'mock', every: '1h' }, 'several times'],
])('%j is refused', async (work, message) => {
  const { mcp } = await inNewRepository();
  const { error } = await mcp.fail('schedule', { action: 'add', name: 's', cron: '@daily', ...work });
  expect(error.message).toContain(message);
});
