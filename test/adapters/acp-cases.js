/** Cases for the real CLIs that speak ACP. Each does much in one conversation, since they take seconds to start. */
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { findTree } from '../../workers/processes/tree.ts';
import { eventually } from '../support/fixtures.js';
import { promptOf, testWithBench } from './bench.js';
import { endingCases } from './ending-cases.js';
import { callEcho, echoServer } from './model-cases.js';

export const take = (bench, conversation, step) => conversation.turn(promptOf(bench.agent.step(step)));

export function acpCases(subject, { model }) {
  const { name, commonProfiles: profiles, testedVersion } = subject.cli;
  const test = testWithBench(subject);

  describe(`${name} with a model`, () => {
    test('the chosen model answers, without its commentary, and each request is counted', async ({ bench }) => {
      bench.scratch.env.PWD = bench.scratch.home;
      const conversation = await bench.open({ model, effort: 'low' });
      const { reply } = await take(bench, conversation, { text: 'Let me see.', shell: 'echo "in $PWD."' });
      expect(reply).toMatch(new RegExp(`^tool said: .*in ${bench.scratch.work}\\.`, 's'));
      expect(bench.agent.model.requests).toMatchObject(Array(2).fill({ model: 'm2', effort: 'low' }));
      expect(bench.eventsOf('model')).toEqual([{ type: 'model', model }]);
      expect(bench.takeUsage()).toMatchObject({ input_tokens: 200, output_tokens: 20 });
    });

    endingCases(test);

    test('retries ride out one bad response, but never a long wait or a lasting failure', async ({ bench }) => {
      const { requests } = bench.agent.model;
      const conversation = await bench.open();
      const once = () => (requests.length === 1 ? { error: { status: 500 } } : 'recovered');
      expect(await take(bench, conversation, once)).toEqual({ end: 'completed', reply: 'recovered' });

      requests.length = 0;
      const limited = { status: 429, message: 'Slow down', headers: { 'retry-after': '3600' } };
      const { failure } = await take(bench, conversation, { error: limited });
      expect(failure).toMatchObject({ kind: 'rate_limit', message: expect.stringContaining('Slow down') });
      expect(failure.resetAt).toBeGreaterThan(Date.now() + 3_000_000);
      const empty = { status: 429, type: 'insufficient_quota', message: 'You exceeded your current quota' };
      expect(await take(bench, conversation, { error: empty })).toMatchObject({ failure: { kind: 'billing' } });
      const refused = { status: 401, message: 'No' };
      expect(await take(bench, conversation, { error: refused })).toMatchObject({ failure: { kind: 'auth' } });
      expect(requests).toHaveLength(3);

      await take(bench, conversation, { error: { status: 500 } });
      expect(requests.length).toBeLessThanOrEqual(6);
      await bench.agent.model.close();
      expect(await conversation.turn(promptOf('hi'))).toMatchObject({ failure: { kind: 'offline' } });
    });

    test('a failure after some text is still a failure', async ({ bench }) => {
      bench.agent.model.script = ({ toolResults }) =>
        toolResults.length > 0
          ? { error: { status: 400, message: 'Bad form' } }
          : { text: 'Going well.', shell: 'true' };
      expect(await bench.run('hi')).toEqual({
        end: 'failed',
        failure: { kind: 'invalid', message: expect.stringContaining('Bad form') },
      });
    });

    test('read-only uses a server that is handed over, but runs no command', async ({ bench }) => {
      const conversation = await bench.open({ profile: profiles.readonly, mcpServers: [echoServer] });
      expect((await take(bench, conversation, callEcho)).reply).toContain('hello there');
      expect((await take(bench, conversation, { shell: 'touch made' })).reply).toContain('tool said');
      expect(existsSync(bench.file('made'))).toBe(false);
      expect(bench.asked).toEqual([]);
    });

    test('a request shows the whole command, a denial lets the model go on, and an interrupt ends it', async ({
      bench,
    }) => {
      const shell = 'echo $$ > pid; until [ -e a-file-that-nobody-ever-makes ]; do sleep 0.1; done; echo the end';
      const conversation = await bench.open({ profile: profiles.prompt });
      bench.answer = () => [{ selected: 'deny' }];
      expect((await take(bench, conversation, { shell })).reply).toContain('tool said');
      expect(bench.asked[0].question.split('\n')[0]).toContain(shell);
      expect(existsSync(bench.file('pid'))).toBe(false);

      bench.answer = () => [{ selected: 'allow' }];
      const result = take(bench, conversation, { shell });
      await eventually(() => expect(readFileSync(bench.file('pid'), 'utf8')).toMatch(/\d\n/));
      const pid = Number(readFileSync(bench.file('pid'), 'utf8'));
      expect(findTree(bench.marker)).toContain(pid);
      await conversation.interrupt();
      expect(await result).toEqual({ end: 'interrupted' });
      await eventually(() => expect(findTree(bench.marker)).not.toContain(pid));
    });

    test('a compaction is an event, and no part of the reply', async ({ bench }) => {
      const conversation = await bench.open();
      await take(bench, conversation, 'An earlier answer.');
      const steps = [{ shell: 'true', usage: { input: 999_000 } }, 'The gist.'];
      bench.agent.model.script = () => steps.shift() ?? 'The answer.';
      expect(await conversation.turn(promptOf('Go on.'))).toEqual({ end: 'completed', reply: 'The answer.' });
      expect(JSON.stringify(bench.agent.model.requests.at(-1).body)).toContain('The gist.');
      expect(bench.eventsOf('compaction')).toMatchObject([{ trigger: 'auto', preTokens: expect.any(Number) }]);
      expect(bench.eventsOf('compaction')[0].preTokens).toBeGreaterThan(10_000);
      expect(bench.eventsOf('context').at(-1).tokens).toBe(110);
    });

    test('a saved prompt is told from a later one with the same words', async ({ bench }) => {
      const conversation = await bench.open();
      const prompt = promptOf('/the same words');
      await conversation.turn(prompt);
      await bench.kill();
      const resumed = await bench.open({ nativeId: conversation.nativeId });
      expect(await resumed.hasSaved(prompt)).toBe(true);
      expect(await resumed.hasSaved(promptOf(prompt.text))).not.toBe(true);
    });

    test('it reports its version, login and models without calling the model', async ({ bench }) => {
      expect(await bench.adapter.inspect(bench.place)).toEqual({ version: testedVersion, login: 'api_key' });
      const efforts = expect.arrayContaining(['low', 'high']);
      expect(await bench.adapter.models(bench.place)).toMatchObject([
        { isDefault: true, efforts },
        { id: model, efforts },
      ]);
      expect(bench.agent.model.requests).toEqual([]);
      expect(findTree(bench.marker).size).toBe(0);
    });
  });
}
