import { expect } from 'vitest';
import { AppServer } from '../../adapters/codex/app-server.ts';
import { codex } from '../../adapters/codex/cli.ts';
import { requestFailure } from '../../adapters/codex/errors.ts';
import { Refusal } from '../../adapters/process/requests.ts';
import { promptOf, testWithBench } from './bench.js';
import { modelSubject } from './model-subject.js';

const test = testWithBench(modelSubject(codex));
const CONFIG = '.codex/config.toml';

/** Codex runs a hook only once its hash is saved as trusted. */
async function setHook(bench, event, command) {
  bench.configure('.codex/hooks.json', { hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } });
  const server = new AppServer(bench.place);
  await server.initialize();
  const [{ key, currentHash }] = (await server.call('hooks/list', {})).data[0].hooks;
  await server.process.stop();
  bench.configure(CONFIG, (config) => `${config}\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
}

test("a prompt or turn that the user's hook stops is no success, unless the model goes on", async ({ bench }) => {
  const stop = `echo '{"continue":false,"stopReason":"No way."}'`;
  const stopped = { failure: { kind: 'stopped', message: expect.stringContaining('No way.') } };
  for (const [event, command, expected] of [
    ['UserPromptSubmit', 'echo "No way." >&2; exit 2', stopped],
    ['Stop', stop, stopped],
    ['PostToolUse', stop, { end: 'completed' }],
  ]) {
    await setHook(bench, event, command);
    expect(await bench.run(bench.agent.step({ shell: 'echo hi' })), event).toMatchObject(expected);
  }
  expect(bench.notices).toBe('A postToolUse hook objected: No way.');
});

test("a plan's limits and an empty account are told apart", async ({ bench }) => {
  const resets_at = Math.floor(Date.now() / 1000) + 7200;
  const limit = (headers, fields) => ({
    status: 429,
    headers,
    body: { error: { type: 'usage_limit_reached', ...fields } },
  });
  const reached = (type) => limit({ 'x-codex-rate-limit-reached-type': type }, { plan_type: 'business' });
  const ofSpark = { 'x-codex-active-limit': 'codex_spark', 'x-codex-spark-limit-name': 'Spark' };
  const conversation = await bench.open();
  for (const [error, kind, scope] of [
    [limit(ofSpark, { resets_at }), 'rate_limit', 'model'],
    [reached('workspace_owner_credits_depleted'), 'billing'],
    [reached('workspace_member_usage_limit_reached'), 'billing'],
    [limit({}, { resets_at, plan_type: 'free' }), 'rate_limit'],
    [limit({}, { type: 'usage_not_included' }), 'billing'],
  ]) {
    const { failure } = await conversation.turn(promptOf(bench.agent.step({ error })));
    expect([failure.kind, failure.scope], failure.message).toEqual([kind, scope]);
  }
});

test('on a ChatGPT login, a service that is out of reach is offline', async ({ bench }) => {
  const { url } = bench.agent.model;
  await bench.agent.model.close();
  const account = { chatgpt_plan_type: 'plus', chatgpt_account_id: 'dummy' };
  const claims = { exp: Math.floor(Date.now() / 1000) + 86_400, 'https://api.openai.com/auth': account };
  const token = [{ alg: 'none' }, claims, 'dummy']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const tokens = { id_token: token, access_token: token, refresh_token: 'dummy', account_id: 'dummy' };
  bench.configure('.codex/auth.json', { auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString() });
  const addresses = `chatgpt_base_url = "${url}/backend-api/"\nopenai_base_url = "${url}/backend-api/codex"`;
  bench.configure(CONFIG, (config) => config.replace(/^model_provider = .*/, addresses));
  bench.scratch.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${url}/oauth/token`;
  await expect(bench.open()).rejects.toMatchObject({ failure: { kind: 'offline' } });
});

test.for([
  ['workspace routing discovery timed out', 'offline'],
  ['workspace routing discovery cancelled', 'transient'],
  ['account changed during workspace routing discovery', 'transient'],
  ['workspace routing discovery unauthorized (401)', 'auth'],
])('the refusal "%s" is %s', ([message, kind]) => {
  expect(requestFailure(new Refusal(message))).toEqual({ kind, message });
});

test("the user's own model and effort hold, and each warning becomes one notice", async ({ bench }) => {
  await bench.run('hi');
  expect(bench.notices).toBe('');
  const own = 'model = "gpt-5.5"\nmodel_reasoning_effort = "high"\nmisspelt = 1';
  bench.configure(CONFIG, (config) => `${own}\n${config}\n[mcp_servers.broken]\ncommand = "false"\n`);
  const conversation = await bench.open();
  for (const text of ['one', 'two']) await conversation.turn(promptOf(text));
  expect(bench.agent.model.requests.at(-1)).toMatchObject({ model: 'gpt-5.5', effort: 'high' });
  expect(bench.notices.split('\nCodex warns')).toEqual([
    expect.stringContaining('misspelt'),
    expect.stringContaining('broken'),
  ]);
});
