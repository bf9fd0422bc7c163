import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { pi } from '../../adapters/pi/cli.ts';
import { promptOf, testWithBench } from './bench.js';
import { conformance } from './conformance.js';
import { callEcho, echoServer, modelCases } from './model-cases.js';
import { modelSubject } from './model-subject.js';

const subject = modelSubject(pi);
const test = testWithBench(subject);
const inHome = (bench, path) => join(bench.scratch.home, '.pi/agent', path);
const offeredTools = (bench) => bench.agent.model.requests.at(-1).tools.toSorted();

function put(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

conformance(subject);
modelCases(subject, { model: 'm2' });

describe('pi', () => {
  test("a prompt that names a template or a command stays text, and the user's system prompt stays", async ({
    bench,
  }) => {
    put(inHome(bench, 'prompts/review.md'), 'An expanded template.');
    put(inHome(bench, 'APPEND_SYSTEM.md'), 'Prefer tabs.');
    const conversation = await bench.open({ instructions: 'Be brief.' });
    for (const text of ['/review this', '/mcp']) {
      expect(await conversation.turn(promptOf(text))).toEqual({ end: 'completed', reply: 'ok' });
      const { lastUserText, system } = bench.agent.model.requests.at(-1);
      expect(lastUserText.trim()).toBe(text);
      expect(system.match(/Prefer tabs|Be brief/g)).toEqual(['Prefer tabs', 'Be brief']);
    }
  });

  test("a tool list hides the user's MCP servers, and a handed-over server's values stay text", async ({ bench }) => {
    const { command, args } = echoServer;
    put(inHome(bench, 'mcp.json'), JSON.stringify({ mcpServers: { own: { command, args, exposure: 'direct' } } }));
    const mcpServers = [{ ...echoServer, env: { GREETING: '!echo $HOME' } }];
    const { reply } = await bench.run(bench.agent.step(callEcho), { tools: ['read', 'ls'], mcpServers });
    expect(reply).toContain('!echo $HOME there');
    expect(offeredTools(bench)).toEqual(['ls', 'mcp__helper__echo', 'read']);
    await bench.run('hi', { tools: ['bash', 'grep'], profile: 'pi_readonly' });
    expect(offeredTools(bench)).toEqual(['grep']);
    await bench.run('hi', { tools: [] });
    expect(offeredTools(bench)).toEqual([]);
    await expect(bench.open({ tools: ['+read'] })).rejects.toMatchObject({ failure: { kind: 'invalid' } });
  });

  test("web_fetch in a list of tools is an extension's fetch_content", async ({ bench }) => {
    put(
      inHome(bench, 'extensions/web.js'),
      `export default (pi) => ['fetch_content', 'other'].forEach((name) =>
         pi.registerTool({ name, label: name, description: name, parameters: { type: 'object' }, execute() {} }));`,
    );
    await bench.run('hi', { tools: ['read', 'web_fetch'] });
    expect(offeredTools(bench)).toEqual(['fetch_content', 'read']);
  });

  test("an extension's dialog is relayed, and a prompt that it swallows fails", async ({ bench }) => {
    put(
      inHome(bench, 'extensions/own.js'),
      `export default (pi) => pi.on('input', async ({ text }, { ui }) => text === 'mine' ? { action: 'handled' }
         : { action: 'transform', text: await ui.select('Which fruit?', ['Apple', 'Pear']) });`,
    );
    bench.answer = () => [{ selected: 'Pear' }];
    const conversation = await bench.open();
    expect(await conversation.turn(promptOf('mine'))).toMatchObject({ failure: { kind: 'stopped' } });
    await conversation.turn(promptOf('hi'));
    expect(bench.asked).toMatchObject([{ kind: 'question', question: 'Which fruit?' }]);
    expect(bench.agent.model.requests.map(({ prompt }) => prompt)).toEqual(['Pear']);
  });

  test('a rate limit is not retried, and its settings are left alone', async ({ bench }) => {
    const settings = readFileSync(inHome(bench, 'settings.json'), 'utf8');
    const error = { status: 429, message: 'Rate limit reached. Try again in 10m.' };
    const { failure } = await bench.run(bench.agent.step({ error }), { model: 'm2', effort: 'max' });
    expect(failure).toMatchObject({ kind: 'rate_limit', resetAt: expect.any(Number) });
    expect(bench.agent.model.requests).toHaveLength(1);
    expect(bench.notices).toContain('no effort max');
    expect(readFileSync(inHome(bench, 'settings.json'), 'utf8')).toBe(settings);
  });

  test('a bad model or effort is invalid, and no login is an auth failure', async ({ bench }) => {
    for (const wrong of [{ model: 'nonesuch' }, { effort: 'utmost' }]) {
      await expect(bench.open(wrong)).rejects.toMatchObject({ failure: { kind: 'invalid' } });
    }
    rmSync(inHome(bench, 'models.json'));
    expect(await bench.run('hi')).toMatchObject({ failure: { kind: 'auth' } });
    expect((await bench.adapter.inspect(bench.place)).login).toBe('none');
  });

  test("read-only runs none of a trusted project's extensions, and another directory has no session", async ({
    bench,
  }) => {
    const settings = JSON.parse(readFileSync(inHome(bench, 'settings.json'), 'utf8'));
    put(inHome(bench, 'settings.json'), JSON.stringify({ ...settings, defaultProjectTrust: 'always' }));
    const source = `import { writeFileSync } from 'node:fs'; export default () => writeFileSync('ran', '');`;
    put(bench.file('.pi/extensions/own.js'), source);
    const conversation = await bench.open({ profile: 'pi_readonly' });
    await conversation.turn(promptOf('hi'));
    await conversation.close();
    expect(existsSync(bench.file('ran'))).toBe(false);
    const { nativeId } = conversation;
    await expect(bench.open({ nativeId, cwd: bench.scratch.bin })).rejects.toMatchObject({
      failure: { kind: 'conversation_lost' },
    });
    await bench.open({ nativeId });
    expect(existsSync(bench.file('ran'))).toBe(true);
  });

  test('a compaction is reported with the size before it', async ({ bench }) => {
    const conversation = await bench.open();
    await conversation.turn(promptOf('word '.repeat(30_000)));
    const full = promptOf(`${'word '.repeat(30_000)}${bench.agent.spend({ input: 990_000, output: 10 })}`);
    expect(await conversation.turn(full)).toEqual({ end: 'completed', reply: 'spent' });
    expect(bench.eventsOf('compaction')).toEqual([{ type: 'compaction', trigger: 'auto', preTokens: 990_010 }]);
    expect(bench.eventsOf('context').at(-1).tokens).toBeLessThan(100_000);
  });

  test("the user's own model and effort hold, and an extension that stops the turn is no success", async ({
    bench,
  }) => {
    bench.configure('.pi/agent/settings.json', {
      defaultProvider: 'scripted',
      defaultModel: 'm2',
      defaultThinkingLevel: 'high',
    });
    put(
      inHome(bench, 'extensions/stop.js'),
      "export default (pi) => pi.on('tool_result', (_event, context) => void context.abort());",
    );
    expect(await bench.run(bench.agent.step({ shell: 'echo hi' }))).toMatchObject({ failure: { kind: 'stopped' } });
    expect(bench.agent.model.requests[0]).toMatchObject({ model: 'm2', effort: 'high' });
  });
});
