import { expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';

const squad = sharedSquad();

test.each([
  [['jobs', 'ls', '--state', 'runing'], /^--state: takes one of .* Did you mean "running"\?$/],
  [['sessions', 'ls', '--limit', 'many'], /^--limit: takes a number, not "many"\.$/],
  [['run', '--cli', 'mock', '--key', 'k'.repeat(501), 'hi'], /^--key: takes at most 500 characters\.$/],
])('a bad value names its flag %#', async (args, message) => {
  expect((await squad.json(args)).error).toEqual({
    code: 'validation_error',
    kind: 'invalid',
    message: expect.stringMatching(message),
    hint: 'Add --help to see what the command takes.',
  });
});

test.each([
  ['one\r\ntwo\r\n', 'one\ntwo\n'],
  ['one\rtwo\r', 'one\ntwo\n'],
  ['@@ -1 +1 @@\n-one\r\n+one\n', '@@ -1 +1 @@\n-one\r\n+one\n'],
])('the prompt file %j is sent as %j', async (saved, sent) => {
  const file = squad.write('prompt.txt', Buffer.from(`\ufeff${saved}`, 'utf16le'));
  await squad.run(['run', '--cli', 'mock', '--file', file]);
  expect(squad.mockLog('prompt').at(-1).text.slice(-sent.length)).toBe(sent);
});

test('arguments as models send them work through MCP', async () => {
  const { call, fail } = await connectMcp(squad);
  const { results } = await call('subagent', {
    Tasks: JSON.stringify([{ message: '[say {"n": 1}]', count: '2' }]),
    cli: 'Mock',
    profile: 'Read-Only',
    model: null,
    agent: '',
    worktree: 'null',
    background: 'true',
    hardTimeoutMs: '10m',
    concurrency: '2',
    output_schema: '{"type": "Object", "required": ["n"]}',
  });
  const waited = await call('wait_subagent', {
    job_ids: results.map(({ job_id }) => job_id).join(', '),
    until: 'ALL',
    timeout_ms: '150_000',
  });
  expect(waited.results).toMatchObject([{ output: { n: 1 } }, { output: { n: 1 } }]);
  const { error } = await fail('subagent', { cli: 'mock', task: 'hi', output_schema: { requried: ['n'] } });
  expect(error.message).toContain('Did you mean "required"?');
});
