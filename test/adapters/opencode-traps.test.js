import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { opencode } from '../../adapters/opencode/cli.ts';
import { acpCases, take } from './acp-cases.js';
import { promptOf, testWithBench } from './bench.js';
import { modelSubject } from './model-subject.js';

const subject = modelSubject(opencode);
const test = testWithBench(subject);
const failure = (kind, words) => ({ failure: { kind, message: expect.stringContaining(words) } });
const offeredTools = (bench) => bench.agent.model.requests.at(-1).tools.toSorted();

function configure(bench, change) {
  const file = join(bench.scratch.home, '.config/opencode/opencode.json');
  const config = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify({ ...config, ...change(config) }));
}

/** Lets opencode offer its hosted models, which are aimed at the scripted one in case it ever calls them. */
function offerHostedModels(bench, { keepOwnProvider }) {
  const hosted = { options: { baseURL: `${bench.agent.model.url}/hosted` } };
  configure(bench, ({ provider }) => ({
    model: undefined,
    enabled_providers: ['opencode', 'scripted'],
    provider: { opencode: hosted, ...(keepOwnProvider && provider) },
  }));
}

acpCases(subject, { model: 'scripted/m2' });

describe('opencode', () => {
  test('logged out, it is not left to pick a hosted model', async ({ bench }) => {
    offerHostedModels(bench, { keepOwnProvider: false });
    await expect(bench.open()).rejects.toMatchObject(failure('auth', 'hosted'));
    expect((await bench.adapter.inspect(bench.place)).login).toBe('none');
    await bench.open({ model: 'opencode/big-pickle' });
    expect(bench.agent.model.requests).toEqual([]);
  });

  test("with no model in its config it gets the user's provider, and a wrong one is refused", async ({ bench }) => {
    offerHostedModels(bench, { keepOwnProvider: true });
    await bench.run('hi');
    expect(bench.agent.model.requests).toMatchObject([{ model: expect.stringMatching(/^m\d$/) }]);
    configure(bench, () => ({ model: 'scripted/typo' }));
    await expect(bench.open()).rejects.toMatchObject(failure('invalid', 'scripted/typo'));
  });

  test('its port wants a password and stays on loopback, out of a proxy’s way', async ({ bench }) => {
    bench.scratch.env.HTTP_PROXY = bench.agent.model.url;
    const { reply } = await bench.run(bench.agent.step({ shell: 'ps -ww -o args= -p $OPENCODE_PID' }));
    const [, port] = /--hostname=127\.0\.0\.1 --port=(\d+)/.exec(reply);
    expect((await fetch(`http://127.0.0.1:${port}/session`)).status).toBe(401);
  });

  test("its own agent's request does not hang the turn, and what the user denies stays denied", async ({ bench }) => {
    bench.scratch.env.OPENCODE_CONFIG_CONTENT =
      '{ "permission": { "bash": { "*": "ask", "touch no": "deny" } } } // mine';
    const input = { description: 'Help', prompt: bench.agent.step({ shell: 'touch yes' }), subagent_type: 'general' };
    const conversation = await bench.open();
    expect((await take(bench, conversation, { tool: { name: 'task', input } })).end).toBe('completed');
    expect(bench.takeUsage().input_tokens).toBe(400);
    await take(bench, conversation, { shell: 'touch no' });
    expect(['yes', 'no'].map((name) => existsSync(bench.file(name)))).toEqual([true, false]);
  });

  test("each resume gets its own profile and tools, whatever the repository's config allows", async ({ bench }) => {
    const permission = { '*': 'allow', bash: 'allow', read: { '*secret*': 'deny' } };
    writeFileSync(bench.file('opencode.json'), JSON.stringify({ agent: { build: { permission } } }));
    for (const name of ['secret', 'plain']) writeFileSync(bench.file(name), `the ${name} text`);
    let conversation = await bench.open({ profile: 'opencode_readonly' });
    const read = (name) => take(bench, conversation, { tool: { name: 'read', input: { filePath: bench.file(name) } } });
    expect((await read('plain')).reply).toContain('the plain text');
    expect((await read('secret')).reply).not.toContain('the secret text');
    expect(offeredTools(bench)).toEqual(['glob', 'grep', 'read', 'skill', 'todowrite']);

    async function resume(launch) {
      await conversation.close();
      conversation = await bench.open({ ...launch, nativeId: conversation.nativeId });
    }
    await resume({ profile: 'opencode_prompt' });
    bench.answer = () => [{ selected: 'deny' }];
    await take(bench, conversation, { shell: 'touch made' });
    expect(bench.asked).toHaveLength(1);
    expect(offeredTools(bench)).not.toContain('task');

    await resume({ tools: ['find', 'bash', 'task'] });
    await conversation.turn(promptOf('hi'));
    expect(offeredTools(bench)).toEqual(['bash', 'glob']);
    expect(bench.eventsOf('notice').at(-1).text).toContain('task tool');
  });

  test('it tells a subscription', async ({ bench }) => {
    const data = join(bench.scratch.home, '.local/share/opencode');
    mkdirSync(data, { recursive: true });
    const scripted = { type: 'oauth', access: 'dummy', refresh: 'dummy', expires: 0 };
    writeFileSync(join(data, 'auth.json'), JSON.stringify({ scripted }));
    expect((await bench.adapter.inspect(bench.place)).login).toBe('subscription');
  });

  test("the user's own model, effort and limit of steps hold", async ({ bench }) => {
    const { requests } = bench.agent.model;
    await bench.run('hi');
    expect(requests.at(-1)).toMatchObject({ model: 'm1', effort: undefined });
    configure(bench, ({ agent }) => ({
      agent: { ...agent, build: { model: 'scripted/m2', variant: 'high', steps: 2 } },
    }));
    // At the last step opencode tells the model to sum up.
    const steps = [{ shell: 'echo hi' }, 'So far, so good.'];
    expect(await bench.run(bench.agent.step(() => steps.shift()))).toMatchObject(failure('stopped', '2 steps'));
    expect(requests.at(-1)).toMatchObject({ model: 'm2', effort: 'high' });
  });
});
