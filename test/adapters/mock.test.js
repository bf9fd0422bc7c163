import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, vi } from 'vitest';
import { promptOf, testWithBench } from './bench.js';
import { conformance } from './conformance.js';
import { mockSubject } from './mock-subject.js';

conformance(mockSubject);

const test = testWithBench(mockSubject);
const send = (conversation, text) => conversation.turn(promptOf(text));
const withEnv = (bench, variables) => ({ env: { ...bench.place.env, ...variables } });
const linesOf = (file) => readFileSync(file, 'utf8').trim().split('\n');
const said = (bench) => vi.waitUntil(() => bench.eventsOf('text').length > 0, 60_000);

describe('the mock', () => {
  test('replies as its directives say', async ({ bench }) => {
    const conversation = await bench.open({ instructions: '[say obeyed]' });
    const choice = { question: 'Which?', options: [{ id: 'A', label: 'A' }] };
    for (const [prompt, reply] of [
      ['hello [sleep 1] there [unknown] [say', 'mock: hello there [unknown] [say'],
      ['[say a[0\\]] [cwd] [env LANG]', `a[0]\n${bench.scratch.work}\nC.UTF-8`],
      ['go [shell echo one] [shell echo two; exit 3]', 'mock: go\none\ntwo\nexit: 3'],
      [
        '[choice Which? | A] [say hm]',
        `hm\n%%AGENT_SQUAD_CHOICE%%\n${JSON.stringify(choice)}\n%%END_AGENT_SQUAD_CHOICE%%`,
      ],
      ['[empty]', ''],
      ['[squad] about [crash]', 'mock: [squad] about [crash]'],
    ]) {
      expect(await send(conversation, prompt)).toEqual({ end: 'completed', reply });
    }
    expect((await send(conversation, '[flood 3000000]')).reply).toHaveLength(3_000_000);
    await send(conversation, '[context 900 1000] [compact]');
    expect(bench.eventsOf('context').slice(-2)).toMatchObject([{ tokens: 900 }, { tokens: 90, window: 1000 }]);
    expect(bench.eventsOf('compaction')).toHaveLength(1);
  });

  test('fails in each way', async ({ bench }) => {
    const conversation = await bench.open();
    for (const kind of ['billing', 'offline', 'invalid']) {
      expect((await send(conversation, `[fail ${kind}]`)).failure.kind).toBe(kind);
    }
    expect((await send(conversation, '[sleep soon]')).failure.kind).toBe('invalid');
    const before = Date.now();
    expect((await send(conversation, '[limit 5000]')).failure.resetAt).toBeGreaterThanOrEqual(before + 5000);
    const loggedOut = withEnv(bench, { SQUAD_MOCK_LOGGED_OUT: '1' });
    await expect(bench.open(loggedOut)).rejects.toMatchObject({ failure: { kind: 'auth' } });
    expect((await bench.adapter.inspect({ ...bench.place, ...loggedOut })).login).toBe('none');
  });

  test('carries on after errors and a crash, without repeating a step', async ({ bench }) => {
    const first = await bench.open();
    const prompt = '[shell echo ran | tee -a runs] [fail 500 x1] [crash x1] [say done]';
    expect((await send(first, prompt)).failure.message).toContain('500');
    expect((await send(first, `[squad] Continue: ${prompt}`)).failure.message).toContain('SIGKILL');
    const second = await bench.open({ nativeId: first.nativeId });
    expect((await send(second, '[squad] Continue.')).reply).toBe('ran\ndone');
    expect(linesOf(bench.file('runs'))).toEqual(['ran']);
  });

  test('gives its final reply again when Squad missed it', async ({ bench }) => {
    const first = await bench.open();
    const { reply } = await send(first, 'pick [choice Which fruit? | Apple | Pear]');
    await first.close();
    const second = await bench.open({ nativeId: first.nativeId });
    expect((await send(second, '[squad] If you had finished, give your final reply again.')).reply).toBe(reply);
  });

  test('takes an answer from a message once the process that asked has died', async ({ bench }) => {
    bench.answer = () => new Promise(() => void bench.kill());
    const first = await bench.open();
    await send(first, '[ask Which fruit? | Apple | Pear]');
    const second = await bench.open({ nativeId: first.nativeId });
    expect((await send(second, '[squad] You asked "Which fruit?" The answer: Pear.')).reply).toBe('answer: Pear');
  });

  test('when it defers steers, takes them after its directives and loses them with a failing turn', async ({
    bench,
  }) => {
    const log = bench.file('log');
    const conversation = await bench.open(withEnv(bench, { SQUAD_MOCK_LOG: log }));
    const logged = (event) => linesOf(log).filter((line) => JSON.parse(line).event === event);
    async function steerDuring(prompt, gate) {
      const [texts, queued] = [bench.eventsOf('text').length, logged('steer_queued').length];
      const turn = send(conversation, `[defer] [say begun] [wait ${gate}] ${prompt}`);
      await vi.waitUntil(() => bench.eventsOf('text').length > texts, 60_000);
      const isTaken = conversation.steer('[say steered]');
      await vi.waitUntil(() => logged('steer_queued').length > queued, 60_000);
      writeFileSync(bench.file(gate), '');
      return Promise.all([isTaken, turn]);
    }
    expect(await steerDuring('[fail 500]', 'first')).toMatchObject([false, { end: 'failed' }]);
    expect(logged('steer')).toEqual([]);
    expect(await steerDuring('[say ended]', 'second')).toMatchObject([true, { reply: 'begun\nended\nsteered' }]);
  });

  test('takes a request over with its answers and its count of failures, if the request allows it', async ({
    bench,
  }) => {
    const handover = (request) =>
      `[squad] Earlier: [crash]\n\nQuestion: Which?\nAnswer: B\n\nThe present request:\n${request}`;
    const request = '[takeover one] [ask Which? | A | B] [choice Which? | A | B] [limit 1 x2] [say done]';
    const results = [];
    for (let tries = 0; tries < 3; tries++) {
      const conversation = await bench.open();
      results.push(await send(conversation, handover(request)));
      await conversation.close();
    }
    const limited = { failure: { kind: 'rate_limit' } };
    expect(results).toMatchObject([limited, limited, { reply: 'answer: B\ndone\nanswer: B' }]);
    expect((await send(await bench.open(), handover('[crash]'))).reply).toBe(`mock: ${handover('[crash]')}`);
  });

  test('repairs only the reply of the request that says how', async ({ bench }) => {
    const conversation = await bench.open();
    const complaint = '[squad] Your reply could not be used: it holds no JSON.';
    expect((await send(conversation, '[say prose] [repair {}]')).reply).toBe('prose');
    expect((await send(conversation, complaint)).reply).toBe('{}');
    await send(conversation, 'another request');
    expect((await send(conversation, complaint)).reply).toBe(`mock: ${complaint}`);
  });

  test('tells a saved prompt from its twin, and logs one that a kill kept out of the log', async ({ bench }) => {
    const log = bench.file('log');
    const logging = withEnv(bench, { SQUAD_MOCK_LOG: log, SQUAD_MOCK_DIR: bench.file('saved') });
    const first = await bench.open(logging);
    await send(first, 'same');
    await first.close();
    const file = bench.file(`saved/${first.nativeId}.jsonl`);
    writeFileSync(file, `${linesOf(file).slice(0, 2).join('\n')}\n{"torn`);
    writeFileSync(log, `${linesOf(log)[0]}\n`);
    const second = await bench.open({ ...logging, nativeId: first.nativeId });
    expect(await second.hasSaved(promptOf('same'))).toBe(false);
    expect(linesOf(log).map((line) => JSON.parse(line).event)).toEqual(['started', 'prompt', 'started']);
  });

  test('waits for a file in a directory that is not there yet', async ({ bench }) => {
    const result = bench.run('[say waiting] [wait a/b/go]');
    await said(bench);
    mkdirSync(bench.file('a/b'), { recursive: true });
    writeFileSync(bench.file('a/b/go'), '');
    expect((await result).end).toBe('completed');
  });

  test('when stubborn, ends only by SIGKILL', async ({ bench }) => {
    const conversation = await bench.open();
    void send(conversation, '[stubborn] [say deaf] [wait never]');
    await said(bench);
    await conversation.interrupt();
    await conversation.close();
    expect(await conversation.exited).toMatchObject({ signal: 'SIGKILL' });
  });
});
