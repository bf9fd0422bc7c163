import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { mostAtOnce, refusal, workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);
const define = (name, head, folder = squad.home.path('agents')) =>
  squad.write(join(folder, `${name}.md`), `---\n${head}\n---\nYou are ${name}.`);

describe('an agent', () => {
  test("gives its role, CLI and model, which the caller's own override", async () => {
    define('poet', 'cli: mock\nmodel: mock-2');
    const job = await work.run('[instructions]', { agent: 'Poet', cli: undefined });
    expect(job).toMatchObject({
      alias: 'poet-1',
      cli: 'mock',
      model: 'mock-2',
      reply: expect.stringContaining('You are poet.'),
    });
    expect((await work.run('hi', { agent: 'poet', model: 'mock-1' })).model).toBe('mock-1');
  });

  test('written for Claude runs elsewhere without its model, and read-only if none of its tools write', async () => {
    define('reader', 'model: sonnet\ntools: Read, Grep');
    const job = await work.run('[write no.txt x]', { agent: 'reader' });
    expect(job).toMatchObject({ state: 'completed', profile: 'readonly' });
    expect(job.notices.join('\n')).toMatch(
      /model sonnet[\s\S]*cannot be limited to the tools of reader \(read, grep\)/,
    );
    expect(existsSync(join(squad.work, 'no.txt'))).toBe(false);
    await expect(work.run('hi', { agent: 'scout', profile: 'workspace' })).rejects.toMatchObject(
      refusal('validation_error', 'too wide'),
    );
  });

  test("in a project's file widens nothing until it is trusted", async () => {
    define('scout', 'profile: auto\nmaxDepth: 1', join(squad.work, '.claude/agents'));
    const before = await work.run('hi', { agent: 'scout' });
    expect(before.profile).toBe('readonly');
    expect(before.notices.join()).toMatch(/maxDepth is ignored.*squad trust/);
    expect((await squad.run(['trust'])).stdout).toContain('agent scout: maxDepth 1');
    expect(await work.run('hi', { agent: 'scout' })).toMatchObject({ profile: 'workspace', notices: [] });
  });

  test('that reviews is handed the diff, and again only when it has changed', async () => {
    squad.git('init');
    squad.write('tracked.txt', 'old\n');
    squad.git('add', '.');
    squad.git('commit', '-m', 'first');
    squad.write('tracked.txt', 'new\n');
    squad.write('untracked.txt', 'added\n');
    const status = squad.git('status', '--porcelain');
    const job = await work.run('[say ok] review', { agent: 'reviewer' });
    await work.send(job, 'more?');
    squad.write('tracked.txt', 'newer\n');
    await work.send(job, '[say ok] again');
    expect(await work.prompts(job)).toEqual([
      expect.stringMatching(/-old\n\+new\n[\s\S]*\+added/),
      'more?',
      expect.stringContaining('+newer'),
    ]);
    expect(squad.git('status', '--porcelain')).toBe(status);
  });
});

test('a batch keeps its order and its concurrency, and one failure stops no other', async () => {
  const from = squad.mockLog().length;
  const { results } = await squad.call('jobs.batch', {
    cli: 'mock',
    concurrency: 2,
    tasks: [{ task: '[sleep 400] same', count: 3, alias: 'twin' }, { task: '[empty]' }, { task: 'last', count: 0 }],
  });
  expect(results.map(({ reply, error }) => reply ?? error.code)).toEqual([
    'mock: same',
    'mock: same',
    'mock: same',
    'empty_reply',
    'mock: last',
  ]);
  expect(results.slice(0, 3).map(({ alias }) => alias)).toEqual(['twin-1', 'twin-2', 'twin-3']);
  expect(mostAtOnce(squad.mockLog().slice(from))).toBeLessThanOrEqual(2);
});

describe('an output schema', () => {
  const output_schema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };

  test('gives the object, also from inside a sentence', async () => {
    expect((await work.run('[say Here: {"n": 4}, as asked.]', { output_schema })).output).toEqual({ n: 4 });
    squad.write('schema.json', `\ufeff// A number\r\n${JSON.stringify(output_schema)}`);
    const { stdout } = await squad.run([
      'run',
      '--cli',
      'mock',
      '--schema',
      'schema.json',
      '[say ```json\n{"n": 5}\n```]',
    ]);
    expect(JSON.parse(stdout)).toEqual({ n: 5 });
  });

  test('has one repair turn, and then fails with the fault', async () => {
    const job = await work.run('[say {"n": "four"}]', { output_schema });
    expect(job).toMatchObject({ state: 'failed', error: { code: 'output_invalid' } });
    expect(await work.prompts(job)).toEqual([
      expect.stringContaining('JSON Schema'),
      expect.stringContaining('/n must be integer'),
    ]);
    await expect(work.run('hi', { output_schema: { type: 'thing' } })).rejects.toMatchObject(
      refusal('validation_error', 'schema'),
    );
  });
});

test('a spent budget refuses new work and what was queued, counts failed turns, and can be raised', async () => {
  const cwd = join(squad.scratch.root, 'budgeted');
  squad.write(join(cwd, 'squad.yml'), 'limits: {tokens: 1k}');
  const { session_id } = await squad.call('sessions.start', { cwd }, { cwd });
  const gate = work.gate();
  const first = await work.begin(`${gate.wait} [usage 900 0 200] [empty]`, { session_id });
  const queued = await work.queue(first, 'too late');
  gate.open();
  expect(await work.result(queued)).toMatchObject({
    state: 'failed',
    error: refusal('budget_exceeded', '1100 of its 1000 tokens'),
  });
  await expect(work.run('more', { session_id })).rejects.toMatchObject(refusal('budget_exceeded'));
  expect((await squad.call('sessions.show', { session_id })).usage).toMatchObject({
    input_tokens: 900,
    output_tokens: 200,
  });
  squad.write(join(cwd, 'squad.yml'), 'limits: {tokens: 2k}');
  expect((await work.result(await squad.call('jobs.retry', { job_id: queued.job_id }))).state).toBe('completed');
});

describe('the context guard', () => {
  test('warns, blocks until confirmed, and hands over to a fresh conversation', async () => {
    const first = await work.run('[context 100000 1000000] the first request', { alias: 'full' });
    expect(first).toMatchObject({
      context: { tokens: 100_000, window: 1_000_000, compactions: 0, level: 'ok' },
      notices: [],
    });
    expect((await work.send(first, '[context 250000 1000000]')).context.level).toBe('warn');
    const warned = await work.queue(first, '[context 350000 1000000]');
    expect(warned.notices).toEqual([
      expect.stringMatching(/^\[subagent-context\] full .*~250k tokens.*OVER THRESHOLD/),
    ]);
    expect((await work.result(warned)).notices).toEqual([expect.stringContaining('~350k')]);

    expect(await squad.run(['send', 'full', 'more'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--fresh'),
    });
    expect((await squad.run(['context'])).stdout).toMatch(/full +mock +350k +350k +1M +0 +block/);
    expect((await work.send(first, '[context 360000 1000000]', { confirm: true })).state).toBe('completed');
    const { native_session_id } = await work.subagent(first);
    const fresh = await work.send(first, 'go on', { fresh: true });
    expect(fresh).toMatchObject({ alias: 'full', context: { level: 'ok' } });
    expect((await work.subagent(first)).native_session_id).not.toBe(native_session_id);
    expect(await work.prompts(first)).toEqual([expect.stringMatching(/the first request[\s\S]*go on/)]);
    expect((await work.show(first)).context.tokens).toBe(100_000);
  });

  test.for([
    ['a share of the window', '[context 80000 100000]', {}, 'warn'],
    ['a compaction', '[context 1000 100000] [compact]', {}, 'warn'],
    ['a variable', '[context 1000 100000] [compact]', { SUBAGENT_CONTEXT_COMPACTION_ACTION: 'BLOCK' }, 'block'],
    [
      'the longest model override',
      '[context 5000 100000]',
      { SUBAGENT_CONTEXT_MODELS: '{"MOCK-1": {"block_tokens": "5k"}, "mock": {"block_tokens": 0}}' },
      'block',
    ],
    ['no bad value', '[context 5000 100000]', { SUBAGENT_CONTEXT_WARN_TOKENS: '-4' }, 'ok'],
  ])('goes by %s', async ([, task, env, level]) => {
    const job = await squad.call('run', { cli: 'mock', task }, { env: { ...squad.env, ...env } });
    expect(job.context.level).toBe(level);
  });

  test("reads subagent-context's own file, and keeps a ledger", async () => {
    squad.write(
      join(squad.scratch.home, '.claude/subagent-context.json'),
      '{"report_min_tokens": "2000", "state_dir": "~/audit"}',
    );
    const job = await work.run('[context 2000 100000]');
    expect(job.notices).toEqual([expect.stringMatching(/~2k tokens, 2% of its window$/)]);
    await eventually(() =>
      expect(JSON.parse(readFileSync(join(squad.scratch.home, 'audit/ledger.jsonl')))).toMatchObject({
        v: 1,
        agent_id: job.subagent_id,
        current: 2000,
      }),
    );
  });
});
