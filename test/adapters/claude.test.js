import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { claude } from '../../adapters/claude/cli.ts';
import { promptOf, testWithBench } from './bench.js';
import { conformance } from './conformance.js';
import { echoServer, modelCases } from './model-cases.js';
import { modelSubject } from './model-subject.js';

const subject = modelSubject(claude);
const test = testWithBench(subject);

function writeSettings(bench, settings) {
  mkdirSync(bench.file('.claude'));
  writeFileSync(bench.file('.claude/settings.json'), JSON.stringify(settings));
}

conformance(subject);
modelCases(subject, { model: 'claude-opus-5-6' });

describe('claude', () => {
  test('claude_auto bypasses permissions, except as root, where it says so', async ({ bench }) => {
    const isRoot = process.getuid() === 0;
    expect((await bench.run(bench.agent.step({ shell: 'git init -q made' }))).end).toBe('completed');
    expect(existsSync(bench.file('made'))).toBe(!isRoot);
    expect(bench.notices.includes('as root')).toBe(isRoot);
  });

  test('what would ask is denied with a notice under a profile that does not ask', async ({ bench }) => {
    await bench.run(bench.agent.step({ shell: 'git init -q made' }), { profile: 'claude_workspace' });
    expect(existsSync(bench.file('made'))).toBe(false);
    expect(bench.notices).toBe('Denied under claude_workspace: Bash: git init -q made');
    expect(bench.asked).toEqual([]);
  });

  test("the user's own model and effort hold unless one is named, and an unknown effort is refused", async ({
    bench,
  }) => {
    bench.configure('.claude/settings.json', {
      model: 'sonnet',
      modelSettings: { 'claude-sonnet-5-6': { effortLevel: 'low' } },
    });
    await bench.run('hi');
    await bench.run('hi', { model: 'opus', effort: 'high' });
    expect(bench.agent.model.requests).toMatchObject([
      { model: expect.stringContaining('sonnet'), effort: 'low' },
      { model: expect.stringContaining('opus'), effort: 'high' },
    ]);
    await expect(bench.open({ effort: '--version' })).rejects.toMatchObject({ failure: { kind: 'invalid' } });
  });

  test("read-only holds against a repository's own permissions, hooks and servers", async ({ bench }) => {
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ran' }] }] };
    writeSettings(bench, { permissions: { allow: ['Bash'] }, hooks });
    writeFileSync(bench.file('.mcp.json'), JSON.stringify({ mcpServers: { x: { command: 'touch', args: ['ran'] } } }));
    await bench.run(bench.agent.step({ shell: 'touch ran' }), { profile: 'claude_readonly', tools: ['read', 'bash'] });
    await bench.adapter.models(bench.place);
    expect(bench.agent.model.requests[0].tools).toEqual(['Read']);
    expect(existsSync(bench.file('ran'))).toBe(false);
  });

  test('a tool list is enforced, and keeps the servers that are handed over', async ({ bench }) => {
    await bench.run('hi', { tools: ['grep', 'find', 'Write', 'mcp__other__go'], mcpServers: [echoServer] });
    expect(bench.agent.model.requests[0].tools.toSorted()).toEqual(['Glob', 'Grep', 'Write', 'mcp__helper__echo']);
    expect(bench.notices).toContain('mcp__other__go');
    await bench.run('hi', { tools: [] });
    expect(bench.agent.model.requests[1].tools).toEqual([]);
  });

  test('a plan goes to review', async ({ bench }) => {
    const conversation = await bench.open({ profile: 'claude_plan' });
    const writePlan = ({ system }) => ({
      write: { path: /\/\S+\/plans\/\S+\.md/.exec(system)[0], content: 'Paint it blue.' },
    });
    await conversation.turn(promptOf(bench.agent.step(writePlan)));
    const propose = () => promptOf(bench.agent.step({ tool: { name: 'ExitPlanMode' } }));
    bench.answer = () => [{ selected: 'deny', text: 'Make it red.' }];
    expect((await conversation.turn(propose())).reply).toContain('Make it red.');
    bench.answer = () => [{ selected: 'allow' }];
    expect((await conversation.turn(propose())).reply).toMatch(/has approved/);
    const review = { kind: 'plan', question: expect.stringContaining('Paint it blue.') };
    expect(bench.asked).toMatchObject([review, review]);
  });

  test('an interrupt also drops a steer that still waits', async ({ bench }) => {
    const conversation = await bench.open();
    const held = bench.agent.hold();
    const result = conversation.turn(promptOf(held.text));
    await held.reached();
    const isDelivered = conversation.steer('never mind');
    await conversation.interrupt();
    expect(await isDelivered).toBe(false);
    expect(await result).toEqual({ end: 'interrupted' });
    expect((await conversation.turn(promptOf(bench.agent.recall()))).reply).not.toContain('never mind');
  });

  test('a rate limit names its reset', async ({ bench }) => {
    const before = Date.now();
    const { failure } = await bench.run(bench.agent.step({ error: { status: 429, headers: { 'retry-after': '50' } } }));
    expect(failure.kind).toBe('rate_limit');
    // Claude adds some jitter of its own.
    expect(failure.resetAt).toSatisfy((at) => at >= before + 50_000 && at <= Date.now() + 75_000);
    expect(bench.agent.model.requests).toHaveLength(1);
  });

  test("a subscription's usage limit names its reset", async ({ bench }) => {
    delete bench.scratch.env.ANTHROPIC_API_KEY;
    bench.scratch.env.CLAUDE_CODE_OAUTH_TOKEN = 'dummy';
    const reset = Math.floor(Date.now() / 1000) + 7200;
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(reset),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    };
    const conversation = await bench.open();
    for (const attempt of ['first', 'second']) {
      const { failure } = await conversation.turn(promptOf(bench.agent.step({ error: { status: 429, headers } })));
      expect(failure, attempt).toMatchObject({ kind: 'rate_limit', resetAt: reset * 1000 });
    }
    expect((await bench.adapter.inspect(bench.place)).login).toBe('subscription');
  });

  test('errors are told apart, and are never shown as text', async ({ bench }) => {
    for (const [kind, error] of [
      ['billing', { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' }],
      ['invalid', { status: 404, message: 'model: x' }],
      ['input_too_large', { status: 400, message: 'prompt is too long: 2000000 tokens > 1000000 maximum' }],
    ]) {
      expect(await bench.run(bench.agent.step({ error }))).toMatchObject({ failure: { kind } });
    }
    expect(bench.eventsOf('text')).toEqual([]);
    await expect(bench.open({ command: ['claude', '--no-such-flag'] })).rejects.toMatchObject({
      failure: { kind: 'invalid' },
    });
  });

  test('no login is an auth failure', async ({ bench }) => {
    delete bench.scratch.env.ANTHROPIC_API_KEY;
    expect(await bench.run('hi')).toMatchObject({ failure: { kind: 'auth' } });
    expect((await bench.adapter.inspect(bench.place)).login).toBe('none');
  });

  test('a compaction is reported with the size before it', async ({ bench }) => {
    const conversation = await bench.open();
    await conversation.turn(promptOf('hi'));
    const { window } = bench.eventsOf('context').at(-1);
    await conversation.turn(promptOf(bench.agent.spend({ input: window - 5000 })));
    expect((await conversation.turn(promptOf('more'))).end).toBe('completed');
    expect(bench.eventsOf('compaction')).toEqual([
      { type: 'compaction', trigger: 'auto', preTokens: expect.toSatisfy((tokens) => tokens >= window - 5000) },
    ]);
    expect(bench.eventsOf('context').at(-1).tokens).toBe(110);
  });
});
