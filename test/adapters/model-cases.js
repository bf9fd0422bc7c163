/** Cases for every real CLI that need a look at the scripted model, or a shell. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, vi } from 'vitest';
import { findTree } from '../../workers/processes/tree.ts';
import { projectRoot } from '../support/scratch.js';
import { promptOf, testWithBench } from './bench.js';
import { endingCases } from './ending-cases.js';

export const echoServer = {
  name: 'helper',
  command: process.execPath,
  args: [join(projectRoot, 'test/support/echo-mcp-server.js')],
  env: { GREETING: 'hello' },
};
export const callEcho = { mcp: { server: 'helper', tool: 'echo', input: { text: 'there' } } };

const EVENTUALLY = { timeout: 60_000 };

export function modelCases(subject, { model }) {
  const { name, commonProfiles: profiles, testedVersion } = subject.cli;
  const test = testWithBench(subject);

  describe(`${name} with a model`, () => {
    test('the reply is the final answer without the commentary, and may be empty', async ({ bench }) => {
      const conversation = await bench.open();
      const { reply } = await conversation.turn(
        promptOf(bench.agent.step({ text: 'Let me see.', shell: 'echo seen' })),
      );
      expect(reply).toMatch(/^tool said: .*seen/s);
      expect(
        bench
          .eventsOf('text')
          .map(({ text }) => text)
          .join(''),
      ).toMatch(/^Let me see\.\n\ntool said/);
      expect(bench.eventsOf('tool_end')).toMatchObject([{ ok: true, output: expect.stringContaining('seen') }]);
      expect(bench.takeUsage()).toMatchObject({ input_tokens: 200, output_tokens: 20 });
      expect(await conversation.turn(promptOf(bench.agent.say('')))).toEqual({ end: 'completed', reply: '' });
    });

    test('a provider that counts no tokens leaves the size unknown', async ({ bench }) => {
      expect(await bench.run(bench.agent.spend({ input: 0, output: 0 }))).toMatchObject({ end: 'completed' });
      expect(bench.eventsOf('context')).toEqual([]);
    });

    test('model and effort reach the service, and a model is never read as a flag', async ({ bench }) => {
      await bench.run('hi', { model, effort: 'low' });
      expect(bench.agent.model.requests.at(-1)).toMatchObject({ model, effort: 'low' });
      expect(bench.eventsOf('model')).toEqual([{ type: 'model', model }]);
      await bench.run('hi', { model: '--version' });
      expect(bench.agent.model.requests.at(-1).model).toBe('--version');
    });

    test('an MCP server that is handed over works without asking, even read-only', async ({ bench }) => {
      const { reply } = await bench.run(bench.agent.step(callEcho), {
        profile: profiles.readonly,
        mcpServers: [echoServer],
      });
      expect(reply).toContain('hello there');
    });

    /** Starts a turn and returns while its shell command runs, which it does until the file `stop` exists. */
    async function startCommand(bench) {
      bench.answer = () => [{ selected: 'allow' }];
      const conversation = await bench.open({ profile: profiles.prompt });
      const shell = 'echo $$ > pid; until [ -e stop ]; do sleep 0.1; done';
      const prompt = promptOf(bench.agent.step({ shell, escalate: true }));
      const result = conversation.turn(prompt);
      const readPid = () => existsSync(bench.file('pid')) && Number(readFileSync(bench.file('pid'), 'utf8'));
      return { conversation, prompt, result, pid: await vi.waitUntil(readPid, EVENTUALLY) };
    }

    test('killed in a command of its first turn, it has saved the prompt', async ({ bench }) => {
      const { conversation, prompt } = await startCommand(bench);
      await bench.kill();
      const resumed = await bench.open({ nativeId: conversation.nativeId });
      expect(await resumed.hasSaved(prompt)).toBe(true);
      expect(await resumed.turn(promptOf('continue'))).toEqual({ end: 'completed', reply: 'ok' });
      expect(bench.agent.model.requests.at(-1).userTexts.filter((text) => text.includes(prompt.text))).toHaveLength(1);
    });

    test('killed while the model has its first prompt, it knows whether it saved it', async ({ bench }) => {
      const conversation = await bench.open();
      const held = bench.agent.hold();
      const prompt = promptOf(held.text);
      void conversation.turn(prompt);
      await held.reached();
      await bench.kill();
      await conversation.exited;
      const saved = await conversation.hasSaved(prompt);
      const recalled = bench.run(bench.agent.recall(), { nativeId: conversation.nativeId });
      const reply = await recalled.then(
        (result) => result.reply,
        ({ failure }) => failure.kind,
      );
      expect(reply.includes(prompt.text)).toBe(saved);
    });

    test('a steer sent during a command reaches the model in the same turn', async ({ bench }) => {
      const { conversation, result } = await startCommand(bench);
      const delivered = ['Also mind the gap.', 'And the step.'].map((text) => conversation.steer(text));
      writeFileSync(bench.file('stop'), '');
      expect(await Promise.all(delivered)).toEqual([true, true]);
      expect((await result).end).toBe('completed');
      expect(JSON.stringify(bench.agent.model.requests.at(-1).body)).toMatch(/Also mind the gap.*And the step/);
    });

    test('a steer is not delivered by a request that fails', async ({ bench }) => {
      const conversation = await bench.open();
      const held = bench.agent.hold();
      const result = conversation.turn(promptOf(held.text));
      await held.reached();
      const isDelivered = conversation.steer(bench.agent.fail(400));
      held.release();
      expect([await isDelivered, (await result).end]).toEqual([false, 'failed']);
    });

    test('an interrupt ends the running command', async ({ bench }) => {
      const { conversation, result, pid } = await startCommand(bench);
      expect(bench.asked[0].question).toContain('until [ -e stop ]');
      expect(findTree(bench.marker)).toContain(pid);
      await conversation.interrupt();
      expect(await result).toEqual({ end: 'interrupted' });
      await vi.waitUntil(() => !findTree(bench.marker).has(pid), EVENTUALLY);
    });

    test('allow_always stops the asking, and saves nothing in the repository', async ({ bench }) => {
      bench.answer = () => [{ selected: 'allow_always' }];
      const conversation = await bench.open({ profile: profiles.prompt });
      const init = () => promptOf(bench.agent.step({ shell: 'git init -q made', escalate: true }));
      await conversation.turn(init());
      await conversation.turn(init());
      expect(bench.eventsOf('tool_end')).toMatchObject([{ ok: true }, { ok: true }]);
      expect(bench.asked).toHaveLength(1);
      expect(existsSync(bench.file(`.${name}/settings.local.json`))).toBe(false);
    });

    test('a prompt that the model had before SIGKILL is found, by its id alone', async ({ bench }) => {
      const conversation = await bench.open();
      const prompt = promptOf('the same words');
      await conversation.turn(prompt);
      await bench.kill();
      await conversation.exited;
      expect(await conversation.hasSaved(prompt)).toBe(true);
      const resumed = await bench.open({ nativeId: conversation.nativeId });
      expect(await resumed.hasSaved(prompt)).toBe(true);
      expect(await resumed.hasSaved(promptOf(prompt.text))).toBe(false);
      expect(await resumed.turn(prompt)).toEqual({ end: 'completed', reply: 'ok' });
    });

    test('its own retries are cut short, yet ride out one bad response', async ({ bench }) => {
      const { requests } = bench.agent.model;
      const conversation = await bench.open();
      const once = bench.agent.step(() => (requests.length === 1 ? { error: { status: 500 } } : 'recovered'));
      expect(await conversation.turn(promptOf(once))).toEqual({ end: 'completed', reply: 'recovered' });
      for (const status of [401, 500]) {
        requests.length = 0;
        await conversation.turn(promptOf(bench.agent.fail(status)));
        expect(requests.length).toBeLessThanOrEqual(4);
      }
    });

    endingCases(test);

    test('a refused connection is offline', async ({ bench }) => {
      await bench.agent.model.close();
      expect(await bench.run('hi')).toMatchObject({ failure: { kind: 'offline' } });
    });

    test('it reports its version, login and models without calling the model', async ({ bench }) => {
      expect(await bench.adapter.inspect(bench.place)).toEqual({ version: testedVersion, login: 'api_key' });
      const models = await bench.adapter.models(bench.place);
      expect(models.filter(({ isDefault }) => isDefault)).toMatchObject([
        { efforts: expect.arrayContaining(['high']) },
      ]);
      expect(bench.agent.model.requests).toEqual([]);
      expect(findTree(bench.marker).size).toBe(0);
    });
  });
}
