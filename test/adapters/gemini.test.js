import { expect } from 'vitest';
import { gemini } from '../../adapters/gemini/cli.ts';
import { take } from './acp-cases.js';
import { promptOf, testWithBench } from './bench.js';
import { conformance } from './conformance.js';
import { modelSubject } from './model-subject.js';
import { adding, presetCases } from './preset-cases.js';

const subject = modelSubject(gemini);
const test = testWithBench(subject);

conformance({ ...subject, retellsLostTurns: true });
presetCases(subject, {
  model: 'gemini-unlisted',
  sent: 'gemini-unlisted',
  allowEverything: (bench, mcpServers) =>
    bench.configure(
      '.gemini/settings.json',
      adding({ mcpServers, tools: { allowed: ['run_shell_command', 'write_file'] } }),
    ),
  inBackground: (command) => ({ name: 'run_shell_command', input: { command, is_background: true } }),
});

test('an empty response is no success, a spent quota is not waited for, and a dollar starts no command', async ({
  bench,
}) => {
  const conversation = await bench.open();
  expect((await conversation.turn(promptOf(bench.agent.echo('$help')))).reply).toMatch(/\$help step/);

  const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '120s' }];
  const body = { error: { code: 429, status: 'RESOURCE_EXHAUSTED', message: 'Quota exceeded', details } };
  const { failure } = await take(bench, conversation, { error: { status: 429, body } });
  expect(failure.kind).toBe('rate_limit');
  expect(failure.resetAt).toBeGreaterThan(Date.now() + 60_000);

  bench.agent.model.script = () => '';
  expect(await conversation.turn(promptOf('Say nothing.'))).toMatchObject({ failure: { kind: 'transient' } });
});

test('with only a key exported, it reopens its conversation', async ({ bench }) => {
  const conversation = await bench.open();
  await take(bench, conversation, 'one');
  await conversation.close();
  bench.configure('.gemini/settings.json', adding({ security: {} }));
  // With an address of its own it would count as logged in to a gateway. Opening calls no model.
  delete bench.scratch.env.GOOGLE_GEMINI_BASE_URL;
  expect((await bench.open({ nativeId: conversation.nativeId })).nativeId).toBe(conversation.nativeId);
});

test('a Google login that is gone is reported, and not waited for', async ({ bench }) => {
  bench.configure('.gemini/settings.json', adding({ security: { auth: { selectedType: 'oauth-personal' } } }));
  await expect(bench.open()).rejects.toMatchObject({ failure: { kind: 'auth' } });
});

test('a turn that it has dropped is told again, with what the model had already run', async ({ bench }) => {
  const { model } = bench.agent;
  const stopAfter = async (conversation, prompt, shell) => {
    model.script = ({ toolResults }) => {
      if (toolResults.length === 0) return { shell };
      void conversation.interrupt();
      return { hold: new Promise(() => {}), text: 'never said' };
    };
    expect(await conversation.turn(prompt)).toEqual({ end: 'interrupted' });
  };
  const reopenAndSend = async (conversation, prompt) => {
    await conversation.close();
    const reopened = await bench.open({ nativeId: conversation.nativeId });
    model.script = () => 'done';
    expect(await reopened.turn(prompt)).toEqual({ end: 'completed', reply: 'done' });
    return [reopened, model.requests.at(-1).prompt];
  };
  const first = await bench.open();
  await take(bench, first, 'one');

  const appending = promptOf('Append a line');
  await stopAfter(first, appending, 'echo once >> log');
  const [second, resent] = await reopenAndSend(first, appending);
  expect(resent).toMatch(/interrupted.*echo once >> log.*do not do it twice.*Append a line/s);

  await stopAfter(second, promptOf('Migrate the table'), 'touch migrated');
  const [third, followUp] = await reopenAndSend(second, promptOf('go on'));
  expect(followUp).toMatch(/was stopped.*Migrate the table.*touch migrated.*present message:\ngo on/s);
  expect((await reopenAndSend(third, promptOf('next')))[1]).not.toContain('[squad]');
});
