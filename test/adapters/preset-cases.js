/** Cases for the presets whose real CLI the tests can run. Each does much in one conversation, since they start slowly. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { findTree } from '../../workers/processes/tree.ts';
import { eventually } from '../support/fixtures.js';
import { take } from './acp-cases.js';
import { promptOf, testWithBench } from './bench.js';
import { callEcho, echoServer } from './model-cases.js';

/**
 * `model` is a name that the CLI takes, and `sent` what the service is then asked for.
 * `allowEverything(bench, mcpServers)` sets the CLI up as a user would who has these servers and never wants to be asked.
 * `inBackground(command)` is the tool call that leaves a command running.
 */
export function presetCases(subject, { model, sent, allowEverything, inBackground }) {
  const test = testWithBench(subject);

  describe(`${subject.cli.name} with a model`, () => {
    test("read-only holds against the user's own allow rules, on the chosen model and with a server that is handed over", async ({
      bench,
    }) => {
      const { command, args, env } = echoServer;
      allowEverything(bench, { mine: { type: 'stdio', command, args, env, trust: true } });
      const conversation = await bench.open({ profile: 'readonly', model, mcpServers: [echoServer] });
      expect((await take(bench, conversation, callEcho)).reply).toContain('hello there');
      expect(bench.agent.model.requests.at(-1).model).toBe(sent);
      for (const step of [{ shell: 'touch made' }, { write: { path: bench.file('made'), content: 'x' } }]) {
        expect((await take(bench, conversation, step)).reply).toContain('tool said');
      }
      const own = await take(bench, conversation, { mcp: { ...callEcho.mcp, server: 'mine' } });
      expect(own).toEqual({ end: 'completed', reply: expect.not.stringContaining('hello there') });
      expect(existsSync(bench.file('made'))).toBe(false);
      expect(bench.asked).toEqual([]);

      writeFileSync(bench.file('notes.txt'), 'not for the model');
      await conversation.turn(promptOf(`Mail me at @notes.txt or @${bench.file('notes.txt')} please`));
      expect(JSON.stringify(bench.agent.model.requests.at(-1).body)).not.toContain('not for the model');
    });

    test('the model goes on after a denial, and no command outlasts its turn', async ({ bench }) => {
      const shell = 'echo $$ > pid; until [ -e a-file-that-nobody-ever-makes ]; do sleep 0.1; done';
      const conversation = await bench.open({ profile: 'prompt' });
      bench.answer = () => [{ selected: 'deny' }];
      const denied = await take(bench, conversation, { text: 'Let me see.', shell });
      expect(denied).toEqual({ end: 'completed', reply: expect.stringMatching(/^(ok$|tool said)/) });
      expect(bench.asked[0].question).toContain(shell);

      bench.answer = () => [{ selected: 'allow' }];
      expect(await take(bench, conversation, { tool: inBackground(shell) })).toMatchObject({ end: 'completed' });
      expect(bench.eventsOf('tool_end').filter(({ ok }) => ok)).toEqual([]);
      expect(existsSync(bench.file('pid'))).toBe(false);

      const result = take(bench, conversation, { shell });
      await eventually(() => expect(readFileSync(bench.file('pid'), 'utf8')).toMatch(/\d\n/));
      const pid = Number(readFileSync(bench.file('pid'), 'utf8'));
      expect(findTree(bench.marker)).toContain(pid);
      await conversation.interrupt();
      expect(await result).toEqual({ end: 'interrupted' });
      await eventually(() => expect(findTree(bench.marker)).not.toContain(pid));
    });

    test('what the model said before a tool call does not pass for the answer that never came', async ({ bench }) => {
      bench.agent.model.script = () =>
        bench.agent.model.requests.length > 1 ? '' : { text: 'Let me look.', shell: 'ls' };
      expect(await (await bench.open()).turn(promptOf('Look around.'))).toMatchObject({ end: 'failed' });
    });

    test('with no key, it tells its version and that it is logged out', async ({ bench }) => {
      const isOfLogin = (name) => /_KEY$|^COPILOT_(PROVIDER|OFFLINE)/.test(name);
      for (const name of Object.keys(bench.scratch.env).filter(isOfLogin)) delete bench.scratch.env[name];
      expect(await bench.adapter.inspect(bench.place)).toEqual({ version: subject.cli.testedVersion, login: 'none' });
    });
  });
}

/** Adds top-level keys to a JSON file of settings, for `bench.configure`. */
export const adding = (keys) => (text) => ({ ...JSON.parse(text), ...keys });
