import { expect } from 'vitest';
import { copilot } from '../../adapters/copilot/cli.ts';
import { take } from './acp-cases.js';
import { promptOf, testWithBench } from './bench.js';
import { conformance } from './conformance.js';
import { modelSubject } from './model-subject.js';
import { presetCases } from './preset-cases.js';

const subject = modelSubject(copilot);
const test = testWithBench(subject);

conformance(subject);
presetCases(subject, {
  model: 'm2',
  sent: 'm2',
  allowEverything(bench, mcpServers) {
    bench.scratch.env.COPILOT_ALLOW_ALL = 'true';
    bench.configure('.copilot/mcp-config.json', { mcpServers: { mine: { ...mcpServers.mine, tools: ['*'] } } });
  },
  inBackground: (command) => ({ name: 'bash', input: { command, description: 'Serve', mode: 'async', detach: true } }),
});

test('a cancel that follows its prompt at once is never lost', async ({ bench }) => {
  const conversation = await bench.open();
  // Copilot loses about one in three of those that it is sent straight away.
  for (let round = 0; round < 30; round++) {
    const result = conversation.turn(promptOf(bench.agent.hold().text));
    await conversation.interrupt();
    expect(await result).toEqual({ end: 'interrupted' });
  }
  expect(await take(bench, conversation, 'back')).toEqual({ end: 'completed', reply: 'back' });
});

test("its errors are told from the model's words, and a cut reply or a spent quota is no success", async ({
  bench,
}) => {
  bench.scratch.env.COPILOT_ALLOW_ALL = 'true';
  const conversation = await bench.open({ profile: 'prompt', model: 'gpt-5.4', effort: 'low' });
  expect(await take(bench, conversation, 'Error: 401')).toEqual({ end: 'completed', reply: 'Error: 401' });
  expect(bench.agent.model.requests).toMatchObject([{ model: 'gpt-5.4', effort: 'low' }]);

  bench.answer = () => [{ selected: 'allow' }];
  await take(bench, conversation, { shell: 'touch made' });
  expect(bench.asked).toMatchObject([{ options: [{ id: 'allow' }, { id: 'deny' }] }]);
  expect(bench.streamedText).not.toContain('Info:');

  const spent = { status: 402, message: 'You have no quota' };
  expect(await take(bench, conversation, { error: spent })).toMatchObject({ failure: { kind: 'billing' } });
  bench.agent.model.script = () => ({ text: 'Half of it', isCutOff: true });
  expect(await take(bench, conversation, 'unused')).toMatchObject({ failure: { kind: 'cut_off' } });
});
