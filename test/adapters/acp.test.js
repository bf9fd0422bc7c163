import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect } from 'vitest';
import { acpAdapter } from '../../adapters/acp/adapter.ts';
import { acpCli } from '../../adapters/acp/cli.ts';
import { promptOf, testWithBench } from './bench.js';

const test = testWithBench({ cli: acpCli('own', ['own']), start: () => ({}) });
const standIn = fileURLToPath(new URL('acp-stand-in.js', import.meta.url));

const agent = (script) => ({ command: [process.execPath, standIn, JSON.stringify(script)] });
const turn = (...steps) => agent({ 'session/prompt': [...steps, stop('end_turn')] });
const stop = (stopReason, more) => ({ result: { stopReason, ...more } });
const chunk = (who, text) => ({ update: { sessionUpdate: `${who}_message_chunk`, content: { type: 'text', text } } });
const tool = (fields) => ({ update: { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Bash', ...fields } });
const option = (optionId, kind) => ({ optionId, name: optionId, kind });
const USUAL = [option('ever', 'allow_always'), option('no', 'reject_once'), option('yes', 'allow_once')];
const permission = (fields, options = USUAL) => ({
  request: { method: 'session/request_permission', params: { toolCall: { toolCallId: 't', ...fields }, options } },
});
const refused = (kind, words) => ({ failure: { kind, message: expect.stringContaining(words) } });
const received = (bench) => readFileSync(bench.file('received'), 'utf8').trim().split('\n').map(JSON.parse);
const picks = (bench) => received(bench).flatMap(({ result }) => result?.outcome.optionId ?? []);

describe('an ACP turn', () => {
  test('replies with the text after the last tool call, else with all text', async ({ bench }) => {
    const before = chunk('agent', 'Looking.');
    expect((await bench.run('go', turn(before, tool(), chunk('agent', 'Found.')))).reply).toBe('Found.');
    expect((await bench.run('go', turn(before, tool()))).reply).toBe('Looking.');
  });

  test('reports a cut reply, and counts a cache that is apart from the input', async ({ bench }) => {
    const usage = { inputTokens: 100, cachedReadTokens: 40, outputTokens: 5, totalTokens: 145 };
    const cut = agent({ 'session/prompt': [chunk('agent', 'Half'), stop('max_tokens', { usage })] });
    expect(await bench.run('go', cut)).toMatchObject({ failure: { kind: 'cut_off' } });
    expect(bench.streamedText).toBe('Half');
    expect(bench.takeUsage()).toMatchObject({ input_tokens: 140, cached_input_tokens: 40, output_tokens: 5 });
  });

  test('classifies refusals, errors and an exit', async ({ bench }) => {
    for (const [step, kind, words] of [
      [stop('max_turn_requests'), 'stopped', 'limit of model requests'],
      [stop('bored'), 'stopped', 'bored'],
      [stop('refusal'), 'invalid', 'refused'],
      [{ error: { code: 401, message: 'Nope' } }, 'auth', 'Nope'],
      [{ error: { code: -32603, message: 'Internal error', data: { details: 'usage limit' } } }, 'rate_limit', 'usage'],
      [{ exit: 'out of cheese' }, 'transient', 'out of cheese'],
    ]) {
      expect(await bench.run('go', agent({ 'session/prompt': [step] }))).toMatchObject(refused(kind, words));
    }
  });
});

describe('ACP requests', () => {
  test('are answered by kind, and joined with the announced tool call', async ({ bench }) => {
    const command = turn(tool({ kind: 'execute', rawInput: { command: 'rm -r build' } }), permission());
    bench.answer = () => [{ selected: 'allow_always' }];
    for (const profile of ['auto', 'prompt', 'readonly']) await bench.run('go', { ...command, profile });
    await bench.run('go', { ...turn(tool({ kind: 'read' }), permission()), profile: 'readonly' });
    expect(picks(bench)).toEqual(['yes', 'ever', 'no', 'yes']);
    expect(bench.asked).toMatchObject([{ kind: 'permission', question: expect.stringContaining('rm -r build') }]);
    expect(bench.notices).toBe('Denied under readonly: Bash: rm -r build');
  });

  test("for an injected server's tool are allowed, but not for a command named like one", async ({ bench }) => {
    const mcpServers = [{ name: 'squad', command: 'x', args: [], env: {} }];
    const steps = [permission({ title: 'mcp__squad__ping' }), permission({ title: 'squad_ping', kind: 'execute' })];
    await bench.run('go', { ...turn(...steps), profile: 'readonly', mcpServers });
    expect(picks(bench)).toEqual(['yes', 'no']);
  });

  test('that are questions or plan reviews are never approved automatically', async ({ bench }) => {
    bench.answer = ([{ options }]) => [{ selected: options[1].id }];
    const answers = [option('a', 'allow_once'), option('b', 'allow_once')];
    await bench.run('go', turn(permission({ title: 'Pick' }, answers), permission({ title: 'ExitPlanMode' })));
    expect(bench.asked.map(({ kind }) => kind)).toEqual(['question', 'plan']);
    expect(picks(bench)).toEqual(['b', 'no']);
  });

  test('that are forms become one question for each field', async ({ bench }) => {
    const properties = {
      db: { type: 'string', oneOf: [{ const: 'pg', title: 'Postgres' }] },
      colours: { type: 'array', items: { type: 'string', enum: ['red', 'blue'] } },
      sure: { type: 'boolean' },
      port: { type: 'integer' },
    };
    const params = { mode: 'form', message: 'Set up', requestedSchema: { type: 'object', properties } };
    bench.answer = () => [{ selected: 'pg' }, { text: 'red, blue' }, { selected: 'no' }, { text: '80' }];
    await bench.run('go', turn({ request: { method: 'elicitation/create', params } }));
    expect(received(bench).at(-1).result.content).toEqual({
      db: 'pg',
      colours: ['red', 'blue'],
      sure: false,
      port: 80,
    });
  });
});

describe('opening an ACP session', () => {
  const legacy = {
    modes: { currentModeId: 'yolo', availableModes: [{ id: 'yolo' }, { id: 'default' }] },
    models: { currentModelId: 'm1', availableModels: [{ modelId: 'm1' }, { modelId: 'm2' }] },
  };

  test('loads without showing the history, and sets the mode and model again', async ({ bench }) => {
    const loading = agent({ 'session/load': [chunk('agent', 'old'), { result: legacy }] });
    await bench.open({ ...loading, nativeId: 's', profile: 'prompt', model: 'm2' });
    expect(bench.events).toEqual([]);
    expect(received(bench).slice(-2)).toMatchObject([
      { method: 'session/set_mode', params: { modeId: 'default' } },
      { method: 'session/set_model', params: { modelId: 'm2' } },
    ]);
  });

  test('lists the models, and refuses a model or effort that cannot be set', async ({ bench }) => {
    const offering = agent({ 'session/new': [{ result: { sessionId: 's', ...legacy } }] });
    expect(await bench.adapter.models({ ...bench.place, ...offering })).toEqual([
      { id: 'm1', isDefault: true },
      { id: 'm2' },
    ]);
    await expect(bench.open({ ...offering, model: 'm3' })).rejects.toMatchObject(refused('invalid', 'm1, m2'));
    await expect(bench.open({ ...offering, effort: 'high' })).rejects.toMatchObject(refused('invalid', 'effort'));
  });

  test('loses the conversation if the agent cannot resume, but not if it is logged out', async ({ bench }) => {
    const forgetful = agent({ initialize: [{ result: { protocolVersion: 1 } }] });
    await expect(bench.open({ ...forgetful, nativeId: 's' })).rejects.toMatchObject(
      refused('conversation_lost', 'own'),
    );
    const loggedOut = agent({ 'session/load': [{ error: { code: -32000, message: 'Sign in' } }] });
    await expect(bench.open({ ...loggedOut, nativeId: 's' })).rejects.toMatchObject(refused('auth', 'Sign in'));
  });

  test('gives up on an agent that never answers', async ({ bench }) => {
    bench.adapter = acpAdapter({ label: 'own', setupTimeoutMs: 50 });
    await expect(bench.open(agent({ initialize: [] }))).rejects.toMatchObject(refused('invalid', 'initialize'));
  });

  test('finds a prompt in the replayed history, and does not take its twin for it', async ({ bench }) => {
    const history = [chunk('user', 'go '), chunk('user', 'on'), chunk('agent', 'ok'), { result: {} }];
    const conversation = await bench.open(agent({ 'session/load': history }));
    const prompt = promptOf('go on');
    await conversation.turn(prompt);
    expect(await conversation.hasSaved(prompt)).toBe(true);
    expect(await conversation.hasSaved(promptOf('go on'))).toBeUndefined();
    expect(await conversation.hasSaved(promptOf('other'))).toBe(false);
  });
});
