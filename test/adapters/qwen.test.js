import { expect } from 'vitest';
import { qwen } from '../../adapters/qwen/cli.ts';
import { take } from './acp-cases.js';
import { promptOf, testWithBench } from './bench.js';
import { conformance } from './conformance.js';
import { modelSubject } from './model-subject.js';
import { adding, presetCases } from './preset-cases.js';

const subject = modelSubject(qwen);
const test = testWithBench(subject);

conformance(subject);
presetCases(subject, {
  model: 'm2',
  sent: 'm2',
  allowEverything: (bench, mcpServers) =>
    bench.configure(
      '.qwen/settings.json',
      adding({ mcpServers, tools: { approvalMode: 'yolo' }, permissions: { allow: ['Bash', 'Edit', 'Write'] } }),
    ),
  inBackground: (command) => ({ name: 'run_shell_command', input: { command, is_background: true } }),
});

test("a model's full id and an effort are taken but not saved, and a prompt that a hook blocks is no success", async ({
  bench,
}) => {
  const command = 'grep -q forbidden || exit 0; echo "Not that word" >&2; exit 2';
  bench.configure(
    '.qwen/settings.json',
    adding({ hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] } }),
  );
  const conversation = await bench.open({ model: 'm2(openai)', effort: 'low' });
  await take(bench, conversation, 'one');
  expect(await conversation.turn(promptOf('forbidden'))).toMatchObject({ failure: { kind: 'stopped' } });
  expect(bench.agent.model.requests).toMatchObject([{ model: 'm2' }]);
  expect(JSON.stringify(bench.agent.model.requests[0].body)).toMatch(/effort":"low"/);
  bench.configure('.qwen/settings.json', (text) => {
    expect(JSON.parse(text).model).toEqual({ name: 'm1' });
    return text;
  });
});

test('a response that it abandons is no part of the reply, and one that it continues is', async ({ bench }) => {
  const conversation = await bench.open();
  const cut = (text) => ({ text, isCutOff: true });
  const replyTo = async (...steps) => {
    bench.agent.model.script = () => steps.shift();
    return (await conversation.turn(promptOf('Go on.'))).reply;
  };
  // It first asks again with a higher limit, and only then for the rest.
  expect(await replyTo(cut('A first try'), 'The whole answer.')).toBe('The whole answer.');
  expect(await replyTo(cut('A first try'), cut('One half, '), 'and the other.')).toBe('One half, and the other.');
  expect(await replyTo(cut('A first try'), cut('It has some words and '), 'has some words and more.')).toBe(
    'It has some words and more.',
  );
  expect(await replyTo({ text: 'Looking.', shell: 'true' }, cut('A first try'), '  Indented.\n')).toBe('  Indented.\n');
});

test("both answers count when a hook of the user's makes it go on", async ({ bench }) => {
  const command = `grep -q '"stop_hook_active": *true' && exit 0; echo '{"decision":"block","reason":"Say more"}'`;
  bench.configure('.qwen/settings.json', adding({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } }));
  const steps = ['The answer.', 'An afterthought.'];
  bench.agent.model.script = () => steps.shift();
  const { reply } = await (await bench.open()).turn(promptOf('Go on.'));
  expect(reply).toMatch(/The answer\..*An afterthought\./s);
});
