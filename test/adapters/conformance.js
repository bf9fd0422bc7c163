/**
 * What every adapter must do. A subject is `{ cli, start(scratch) }`. `start` readies the CLI in the scratch and
 * returns an agent: an optional `command` and `close()`, `steersAtOnce` if a steer does not wait for a held turn, and
 * these, which each give a prompt that makes the CLI
 *
 *   say(text)               reply with exactly this
 *   recall()                reply with all the prompts of the conversation
 *   echo(text)              reply with the prompt, which starts with `text`
 *   instructions()          reply with its system prompt
 *   write(path, content)    write a file with a tool, and then reply
 *   ask(question, options)  use its question tool, and reply with the answer
 *   fail(status)            meet this HTTP status
 *   spend({ input, cached, output })   use this many tokens
 *   hold({ defersSteers })  stay in the turn; gives `{ text, reached(bench), release() }`. With the option, a steer
 *                           that is another hold gets no response meanwhile
 */
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { promptOf, testWithBench } from './bench.js';

const completed = (reply) => ({ end: 'completed', reply });
const failed = (kind) => ({ end: 'failed', failure: { kind, message: expect.stringMatching(/\w/) } });
const count = (text, part) => text.split(part).length - 1;

export function conformance(subject) {
  const { name, capabilities: can, commonProfiles: profiles } = subject.cli;
  const test = testWithBench(subject);

  async function startHeld(bench, conversation, options) {
    const held = bench.agent.hold(options);
    const prompt = promptOf(held.text);
    const result = conversation.turn(prompt);
    await held.reached(bench);
    return { prompt, result, release: held.release };
  }

  describe(`${name} conforms`, () => {
    test('a second turn has the history of the first, and text is streamed', async ({ bench }) => {
      const conversation = await bench.open();
      const first = promptOf(bench.agent.say('plum é 🍑'));
      expect(await conversation.turn(first)).toEqual(completed('plum é 🍑'));
      expect(
        bench
          .eventsOf('text')
          .map(({ text }) => text)
          .join(''),
      ).toBe('plum é 🍑');
      expect((await conversation.turn(promptOf(bench.agent.recall()))).reply).toContain(first.text);
      await conversation.close();
      await conversation.exited;
      expect(await conversation.turn(promptOf('anyone there?'))).toMatchObject({ end: 'failed' });
    });

    test('a tool writes a file', async ({ bench }) => {
      expect(await bench.run(bench.agent.write(bench.file('a.txt'), 'hello\n'))).toMatchObject({ end: 'completed' });
      expect(readFileSync(bench.file('a.txt'), 'utf8')).toBe('hello\n');
      const [start] = bench.eventsOf('tool_start');
      expect(start.summary).toContain('a.txt');
      expect(bench.eventsOf('tool_end')).toMatchObject([{ id: start.id, ok: true }]);
      expect(bench.asked).toEqual([]);
    });

    test.runIf(can.resume)('after SIGKILL it resumes, and knows whether it saved the prompt', async ({ bench }) => {
      const conversation = await bench.open();
      const first = promptOf(bench.agent.say('one'));
      await conversation.turn(first);
      const { prompt, result } = await startHeld(bench, conversation);
      await bench.kill();
      expect(await result).toMatchObject(failed('transient'));

      const resumed = await bench.open({ nativeId: conversation.nativeId });
      expect(resumed.nativeId).toBe(conversation.nativeId);
      expect(await resumed.hasSaved(promptOf('never sent'))).not.toBe(true);
      const saved = await resumed.hasSaved(prompt);
      const { reply } = await resumed.turn(promptOf(bench.agent.recall()));
      expect(count(reply, first.text)).toBe(1);
      if (saved !== undefined) expect(count(reply, prompt.text)).toBe(saved ? 1 : 0);
    });

    test.runIf(can.resume)('an unknown conversation is lost, not replaced', async ({ bench }) => {
      for (const nativeId of [randomUUID(), '--no-such-id']) {
        await expect(bench.open({ nativeId })).rejects.toMatchObject({ failure: { kind: 'conversation_lost' } });
      }
    });

    test('a missing program is reported as missing', async ({ bench }) => {
      await expect(bench.open({ command: ['no-such-cli'] })).rejects.toMatchObject({ failure: { kind: 'missing' } });
    });

    test('an interrupt ends the turn, also one that has barely begun, and the next turn works', async ({ bench }) => {
      const conversation = await bench.open();
      const { result } = await startHeld(bench, conversation);
      await conversation.interrupt();
      expect(await result).toEqual({ end: 'interrupted' });

      const early = conversation.turn(promptOf(bench.agent.hold().text));
      await conversation.interrupt();
      expect(await early).toEqual({ end: 'interrupted' });

      await conversation.interrupt();
      expect(await conversation.turn(promptOf(bench.agent.say('back')))).toEqual(completed('back'));
    });

    for (const [status, kind] of [
      [401, 'auth'],
      [429, 'rate_limit'],
      [500, 'transient'],
    ]) {
      test(`a ${status} fails as ${kind}, and the conversation goes on`, async ({ bench }) => {
        const conversation = await bench.open();
        const prompt = promptOf(bench.agent.fail(status));
        expect(await conversation.turn(prompt)).toMatchObject(failed(kind));
        const saved = await conversation.hasSaved(prompt);
        const next = await conversation.turn(promptOf(bench.agent.recall()));
        expect(next.end).toBe('completed');
        // An adapter may quote a turn that its CLI has dropped. Either way the model never has it twice.
        if (saved !== undefined) expect(count(next.reply, prompt.text)).toBe(saved || subject.retellsLostTurns ? 1 : 0);
      });
    }

    test.runIf(profiles.readonly)('read-only refuses a write, also after a resume', async ({ bench }) => {
      const write = () => promptOf(bench.agent.write(bench.file('a.txt'), 'hello\n'));
      const conversation = await bench.open({ profile: profiles.readonly });
      expect((await conversation.turn(write())).end).toBe('completed');
      if (can.resume) {
        await conversation.close();
        const resumed = await bench.open({ profile: profiles.readonly, nativeId: conversation.nativeId });
        expect((await resumed.turn(write())).end).toBe('completed');
      }
      expect(existsSync(bench.file('a.txt'))).toBe(false);
      expect(bench.asked).toEqual([]);
    });

    test.runIf(can.permissions)('a permission request is relayed, and its answer obeyed', async ({ bench }) => {
      const conversation = await bench.open({ profile: profiles.prompt });
      for (const selected of ['deny', 'allow']) {
        const file = bench.file(`${selected}.txt`);
        bench.answer = () => [{ selected }];
        expect((await conversation.turn(promptOf(bench.agent.write(file, 'hello\n')))).end).toBe('completed');
        expect(bench.asked.at(-1)).toMatchObject({ kind: 'permission', question: expect.stringContaining(file) });
        expect(bench.asked.at(-1).options.map(({ id }) => id)).toContain(selected);
        expect(existsSync(file)).toBe(selected === 'allow');
      }
    });

    test.runIf(can.permissions)('an interrupt ends a turn that waits for permission', async ({ bench }) => {
      const conversation = await bench.open({ profile: profiles.prompt });
      bench.answer = () => new Promise(() => void conversation.interrupt());
      const result = await conversation.turn(promptOf(bench.agent.write(bench.file('a.txt'), 'hello\n')));
      expect(result).toEqual({ end: 'interrupted' });
      expect(existsSync(bench.file('a.txt'))).toBe(false);
    });

    test.runIf(can.questions)('a question is relayed even under the automatic profile', async ({ bench }) => {
      bench.answer = ([{ options }]) => [{ selected: options.find(({ label }) => label === 'Pear').id }];
      const { reply } = await bench.run(bench.agent.ask('Which fruit?', ['Apple', 'Pear']));
      expect(bench.asked).toMatchObject([{ kind: 'question', question: expect.stringContaining('Which fruit?') }]);
      expect(reply).toContain('Pear');
      expect(reply).not.toContain('Apple');
    });

    test('prompts arrive whole: flags, slash commands, odd line breaks and a megabyte', async ({ bench }) => {
      const conversation = await bench.open();
      for (const text of ['--help', '/compact', '/context', 'a\u2028b "c" $(d)', 'word '.repeat(200_000)]) {
        const { reply } = await conversation.turn(promptOf(bench.agent.echo(text)));
        expect(reply?.includes(text), text.slice(0, 20)).toBe(true);
      }
    });

    test.runIf(can.usage)('usage is per turn, also across a failure and a resume', async ({ bench }) => {
      async function spend(conversation, input) {
        await conversation.turn(promptOf(bench.agent.spend({ input, cached: 400, output: 50 })));
        const usage = bench.takeUsage();
        expect(usage).toMatchObject({ input_tokens: input, cached_input_tokens: 400, output_tokens: 50 });
        expect(usage.cost_usd > 0).toBe(can.cost);
        return usage.cost_usd;
      }
      let conversation = await bench.open();
      const cost = await spend(conversation, 1000);
      await spend(conversation, 3000);
      for (const end of can.resume ? [() => conversation.close(), () => bench.kill()] : []) {
        await end();
        conversation = await bench.open({ nativeId: conversation.nativeId });
        await conversation.turn(promptOf(bench.agent.fail(400)));
        expect(await spend(conversation, 1000)).toBeCloseTo(cost, 8);
      }
    });

    test.runIf(can.context)('context is the present size, not a sum, also after a resume', async ({ bench }) => {
      async function expectSize(conversation, input) {
        await conversation.turn(promptOf(bench.agent.spend({ input, cached: 400, output: 50 })));
        const { tokens, window } = bench.eventsOf('context').at(-1);
        expect(tokens).toBe(input + 50);
        expect(window).toBeGreaterThan(tokens);
      }
      const conversation = await bench.open();
      for (const input of [5000, 6000]) await expectSize(conversation, input);
      if (!can.resume) return;
      await conversation.close();
      await expectSize(await bench.open({ nativeId: conversation.nativeId }), 7000);
    });

    test.runIf(can.steer)('a steer joins the running turn, and is refused when none runs', async ({ bench }) => {
      const conversation = await bench.open();
      const { result, release } = await startHeld(bench, conversation);
      const isDelivered = conversation.steer(bench.agent.say('steered'));
      if (bench.agent.steersAtOnce) await isDelivered;
      release();
      expect(await isDelivered).toBe(true);
      expect(await result).toEqual(completed(expect.stringContaining('steered')));
      expect(await conversation.steer('too late')).toBe(false);
      expect(await conversation.turn(promptOf(bench.agent.say('next')))).toEqual(completed('next'));
    });

    test.runIf(can.steer)('a steer is not delivered if the turn ends before the model has it', async ({ bench }) => {
      for (const stop of [(conversation) => conversation.interrupt(), () => bench.kill()]) {
        const conversation = await bench.open();
        const { result } = await startHeld(bench, conversation, { defersSteers: true });
        const isDelivered = conversation.steer(bench.agent.hold().text);
        await stop(conversation);
        expect((await result).end).not.toBe('completed');
        expect(await isDelivered).toBe(false);
      }
    });

    test.runIf(can.instructions)('instructions reach the system prompt, also after a resume', async ({ bench }) => {
      const instructions = '--Always answer in "haiku".';
      const conversation = await bench.open({ instructions });
      expect((await conversation.turn(promptOf(bench.agent.instructions()))).reply).toContain(instructions);
      if (!can.resume) return;
      await conversation.close();
      const { reply } = await bench.run(bench.agent.instructions(), { instructions, nativeId: conversation.nativeId });
      expect(reply).toContain(instructions);
    });
  });
}
