import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { droid } from '../../adapters/droid/cli.ts';
import { take } from './acp-cases.js';
import { testWithBench } from './bench.js';
import { conformance } from './conformance.js';
import { callEcho, echoServer } from './model-cases.js';
import { modelSubject } from './model-subject.js';
import { adding, presetCases } from './preset-cases.js';

const subject = {
  cli: droid,
  async start(scratch) {
    const agent = await modelSubject(droid).start(scratch);
    // Droid retries a 500 for over three minutes, and nothing can shorten that. It gives up on a 504 in seconds.
    return { ...agent, fail: (status) => agent.fail(status === 500 ? 504 : status) };
  },
};
const test = testWithBench(subject);

conformance(subject);
presetCases(subject, {
  model: 'm2',
  sent: 'm2',
  allowEverything: (bench, mcpServers) => {
    bench.configure('.factory/mcp.json', { mcpServers });
    const sessionDefaultSettings = { model: 'custom:m1', autonomyLevel: 'high' };
    bench.configure('.factory/settings.json', adding({ commandAllowlist: ['touch'], sessionDefaultSettings }));
  },
  inBackground: (command) => ({
    name: 'Execute',
    input: { command, summary: 'Start a server', riskLevel: 'low', riskLevelReason: 'None', fireAndForget: true },
  }),
});

test('a spent account is no success, and neither is a model that says nothing', async ({ bench }) => {
  const conversation = await bench.open();
  const spent = { status: 402, message: 'Payment required' };
  expect(await take(bench, conversation, { error: spent })).toMatchObject({ failure: { kind: 'billing' } });
  bench.agent.model.script = () => '';
  expect(await take(bench, conversation, 'unused')).toMatchObject({ failure: { kind: 'transient' } });
});

test('a request that covers several calls shows them all, also behind one that needs no answer', async ({ bench }) => {
  bench.answer = () => [{ selected: 'deny' }];
  const conversation = await bench.open({ profile: 'prompt', mcpServers: [echoServer] });
  await take(bench, conversation, callEcho);
  await take(bench, conversation, { shell: 'touch first', also: [{ shell: 'touch second' }, callEcho] });
  expect(bench.asked).toMatchObject([{ question: expect.stringMatching(/^Allow .*touch first.*touch second/) }]);
  expect(readdirSync(bench.scratch.work)).toEqual([]);
});

test('with its hooks turned off, the profiles that rely on them are refused', async ({ bench }) => {
  bench.configure('.factory/hooks.json', { hooksDisabled: true });
  await expect(bench.open({ profile: 'readonly' })).rejects.toThrow(/hooks\.json turns off/);
});
