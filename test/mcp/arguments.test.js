/** Nothing that a model puts into a call is dropped in silence. */
import { beforeAll, expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { makeRepository } from '../support/work.js';

const squad = sharedSquad({ config: { limits: { spares: 0 } } });
beforeAll(() => void makeRepository(squad));

const usual = { cli: 'mock', task: '[write refused.txt x]' };

test.for([
  [{ ...usual, isolation: 'worktree' }, 'worktree: true'],
  [{ cli: 'mock', prompt: usual.task }, '"task"'],
  [{ ...usual, subagent_type: 'scout' }, '"agent"'],
  [{ ...usual, run_in_background: true }, 'background: true'],
  [{ ...usual, readonly: true }, 'permission_profile: "readonly"'],
  [{ ...usual, worktre: true }, '"worktree"'],
  [{ tasks: [usual, { ...usual, isolation: 'worktree' }] }, 'worktree: true'],
  [{ ...usual, action: 'list' }, 'both task and action'],
])('%j is refused with %s, and starts nothing', async ([input, advice]) => {
  const { fail } = await connectMcp(squad);
  const { error } = await fail('subagent', input);
  expect(error.code).toBe('validation_error');
  expect(`${error.message} ${error.hint}`).toContain(advice);
  expect(squad.mockLog('prompt').filter(({ text }) => text.includes('refused.txt'))).toEqual([]);
});

test('every tool refuses an argument that it does not know', async () => {
  const { client, fail } = await connectMcp(squad);
  for (const { name } of (await client.listTools()).tools) {
    const { error } = await fail(name, { only_pretend: true });
    expect([name, error.code, error.message]).toEqual([
      name,
      'validation_error',
      expect.stringContaining('only_pretend'),
    ]);
  }
});

test('0, [] and "" in optional arguments count as absent', async () => {
  const { call } = await connectMcp(squad);
  const placeholders = { tasks: [], fallback: [], concurrency: 0, hard_timeout_ms: 0, alias: '', action: '' };
  expect(await call('subagent', { cli: 'mock', task: '[say fine]', ...placeholders })).toMatchObject({ reply: 'fine' });
});
