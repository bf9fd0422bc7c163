import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { claude } from '../../adapters/claude/cli.ts';
import { resultFailure } from '../../adapters/claude/errors.ts';
import { promptOf, testWithBench } from './bench.js';
import { modelSubject } from './model-subject.js';

const test = testWithBench(modelSubject(claude));
const stopped = (reason) => ({ failure: { kind: 'stopped', message: expect.stringContaining(reason) } });
const STOP = `echo '{"continue":false,"stopReason":"The build is broken."}'`;

function setHook(bench, event, command) {
  bench.configure('.claude/settings.json', { hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } });
}

test("a prompt or turn that the user's hook or limit stops is no success", async ({ bench }) => {
  const run = (overrides) => bench.run(bench.agent.step({ shell: 'echo hi' }), overrides);
  const env = { ...bench.place.env, CLAUDE_CODE_MAX_TURNS: '1' };
  expect(await run({ env })).toMatchObject(stopped('limit of turns'));
  setHook(bench, 'UserPromptSubmit', 'echo "It holds a secret." >&2; exit 2');
  expect(await run()).toMatchObject(stopped('It holds a secret.'));
  for (const event of ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop']) {
    setHook(bench, event, STOP);
    expect(await run(), event).toMatchObject(stopped('The build is broken.'));
  }
});

test('a steer that a hook blocks is not delivered, and the prompt keeps its answer', async ({ bench }) => {
  setHook(bench, 'UserPromptSubmit', 'if grep -q SECRET; then echo "It holds a secret." >&2; exit 2; fi');
  const conversation = await bench.open();
  for (const step of [{ text: 'done' }, { shell: 'echo done' }]) {
    let isDelivered;
    const prompt = bench.agent.step(() => {
      isDelivered = conversation.steer('SECRET');
      return step;
    });
    expect(await conversation.turn(promptOf(prompt))).toEqual({
      end: 'completed',
      reply: expect.stringContaining('done'),
    });
    expect(await isDelivered).toBe(false);
  }
  expect(JSON.stringify(bench.agent.model.requests)).not.toContain('SECRET');
});

test('a reply that the model finishes after the token limit is whole', async ({ bench }) => {
  const steps = [{ text: 'One, ', isCutOff: true }, { text: 'two, ', isCutOff: true }, 'three.'];
  bench.agent.model.script = () => steps.shift();
  expect(await bench.run('Count.')).toEqual({ end: 'completed', reply: 'One, two, three.' });
});

test("a subscription's limits, an empty account and an overload are told apart", async ({ bench }) => {
  delete bench.scratch.env.ANTHROPIC_API_KEY;
  bench.scratch.env.CLAUDE_CODE_OAUTH_TOKEN = 'dummy';
  const reset = Math.floor(Date.now() / 1000) + 7200;
  const noCredit = { 'overage-status': 'rejected', 'overage-disabled-reason': 'out_of_credits' };
  function limit(fields) {
    const headers = Object.entries({ status: 'rejected', ...fields });
    return {
      status: 429,
      headers: Object.fromEntries(headers.map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value])),
    };
  }
  for (const [error, expected] of [
    [
      limit({ reset, 'representative-claim': 'seven_day_opus' }),
      { kind: 'rate_limit', resetAt: reset * 1000, scope: 'model' },
    ],
    [limit({ reset, 'representative-claim': 'five_hour', ...noCredit }), { kind: 'rate_limit', resetAt: reset * 1000 }],
    [limit(noCredit), { kind: 'billing' }],
    [{ status: 529, type: 'overloaded_error', message: 'Overloaded' }, { kind: 'overloaded' }],
  ]) {
    const { failure } = await bench.run(bench.agent.step({ error }));
    expect(failure).toEqual({ ...expected, message: expect.any(String) });
  }
});

test('a login that cannot be renewed for want of a network is offline, not logged out', async ({ bench }) => {
  const proxy = createServer().on('connect', (_request, socket) => socket.resetAndDestroy());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  delete bench.scratch.env.ANTHROPIC_API_KEY;
  Object.assign(bench.scratch.env, { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, NO_PROXY: '127.0.0.1' });
  const login = { accessToken: 'dummy', expiresAt: Date.now() - 1000, scopes: ['user:inference', 'user:profile'] };
  for (const [refreshToken, kind] of [
    ['dummy', 'offline'],
    [null, 'auth'],
  ]) {
    bench.configure('.claude/.credentials.json', { claudeAiOauth: { ...login, refreshToken } });
    expect(await bench.run(bench.agent.fail(401))).toMatchObject({ failure: { kind } });
  }
});

test('a login to a cloud counts as one', async ({ bench }) => {
  delete bench.scratch.env.ANTHROPIC_API_KEY;
  for (const cloud of ['BEDROCK', 'VERTEX', 'FOUNDRY']) {
    const switches = { [`CLAUDE_CODE_USE_${cloud}`]: '1', [`CLAUDE_CODE_SKIP_${cloud}_AUTH`]: '1' };
    const env = { ...bench.place.env, ...switches, [`ANTHROPIC_${cloud}_BASE_URL`]: bench.agent.model.url };
    expect((await bench.adapter.inspect({ ...bench.place, env })).login, cloud).toBe('api_key');
  }
});

test.for([
  ['completed', undefined],
  ['hook_stopped', 'stopped'],
  ['tool_deferred', 'stopped'],
  ['budget_exhausted', 'stopped'],
  ['five_hour_line_reached', 'rate_limit'],
  ['blocking_limit', 'input_too_large'],
  ['conversation_ended', 'invalid'],
  ['model_error', 'transient'],
  ['background_requested', 'transient'],
  ['a_reason_of_a_later_version', 'stopped'],
])('a result without an error that ends as %s gives the failure %s', ([terminal_reason, kind]) => {
  expect(resultFailure({ subtype: 'success', is_error: false, result: 'Done.', terminal_reason })?.kind).toBe(kind);
});

test.for([
  ['account_on_hold', 'auth'],
  ['verification_required', 'auth'],
  ['cloud_credential_error', 'auth'],
  ['billing_error', 'billing'],
  ['overloaded', 'overloaded'],
])('the error type %s means %s, whatever the words', ([errorType, kind]) => {
  const result = { is_error: true, terminal_reason: 'api_error', result: 'Too many requests' };
  expect(resultFailure(result, { errorType }).kind).toBe(kind);
});
