import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { openConversation } from '../../adapters/acp/adapter.ts';
import { kimi } from '../../adapters/kimi/cli.ts';
import { acpCases, take } from './acp-cases.js';
import { promptOf, testWithBench } from './bench.js';
import { modelSubject } from './model-subject.js';

const subject = modelSubject(kimi);
const test = testWithBench(subject);
const tool = (name, input) => ({ tool: { name, input } });
const invalid = (words) => ({ failure: { kind: 'invalid', message: expect.stringContaining(words) } });

/** In a work tree Kimi edits without asking. */
function makeRepository(bench) {
  execFileSync('git', ['init', '-q'], { cwd: bench.scratch.work, env: bench.scratch.env });
  writeFileSync(bench.file('old.txt'), 'old\n');
}

/** Has the model take these steps in a row, whichever of Kimi's agents asks. */
function play(bench, conversation, ...steps) {
  bench.agent.model.script = (request) => {
    const step = steps.shift() ?? `tool said: ${request.toolResults.join('\n')}`;
    return typeof step === 'function' ? step(request) : step;
  };
  return conversation.turn(promptOf('Go on.'));
}

const delegate = tool('Agent', { description: 'Help', prompt: 'Help me.' });

acpCases(subject, { model: 'm2' });

describe('kimi', () => {
  test('read-only holds in a git repository, also for an agent of its own', async ({ bench }) => {
    makeRepository(bench);
    writeFileSync(bench.file('AGENTS.md'), 'Prefer tabs.');
    const conversation = await bench.open({ profile: 'kimi_readonly' });
    const write = { write: { path: 'new.txt', content: 'new' } };
    const edit = tool('Edit', { path: 'old.txt', old_string: 'old', new_string: 'new' });
    const append = tool('Write', { path: 'old.txt', content: 'more', mode: 'append' });
    const { reply } = await play(bench, conversation, write, edit, append, tool('Read', { path: 'old.txt' }));
    expect(reply).toMatch(/1\s+old/);
    expect(bench.agent.model.requests[0].system).toContain('Prefer tabs.');
    await play(bench, conversation, delegate, write);
    expect(bench.notices.match(/Denied under readonly: Write/g)).toHaveLength(4);
    expect(readFileSync(bench.file('old.txt'), 'utf8')).toBe('old\n');
    expect(existsSync(bench.file('new.txt'))).toBe(false);
  });

  test('prompt asks once for each write, in a repository or outside', async ({ bench }) => {
    makeRepository(bench);
    const conversation = await bench.open({ profile: 'kimi_prompt' });
    const outside = join(bench.scratch.home, 'outside.txt');
    const answers = ['deny', 'allow', 'allow'];
    bench.answer = () => [{ selected: answers.shift() }];
    const append = (content) => tool('Write', { path: 'old.txt', content, mode: 'append' });
    await play(bench, conversation, append('denied'), append('allowed'), { write: { path: outside, content: 'out' } });
    expect(bench.asked).toHaveLength(3);
    expect(readFileSync(bench.file('old.txt'), 'utf8')).toBe('old\nallowed');
    expect(readFileSync(outside, 'utf8')).toBe('out');
  });

  test('a command of its own agent is shown whole, and a lasting grant rules out read-only', async ({ bench }) => {
    const conversation = await bench.open({ profile: 'kimi_prompt' });
    const shell = `echo ${'long '.repeat(20)}; touch made`;
    bench.answer = () => [{ selected: 'allow' }];
    await play(bench, conversation, delegate, { shell });
    expect(bench.asked).toMatchObject([{ question: expect.stringContaining(shell) }]);
    expect(bench.takeUsage().input_tokens).toBe(bench.agent.model.requests.length * 100);
    bench.answer = () => [{ selected: 'allow_always' }];
    await play(bench, conversation, { shell });
    await conversation.close();
    const resumed = bench.open({ profile: 'kimi_readonly', nativeId: conversation.nativeId });
    await expect(resumed).rejects.toMatchObject(invalid('always allow'));
  });

  test('a session that was left approving everything asks again after a resume', async ({ bench }) => {
    const launch = { ...bench.place, command: ['kimi', 'acp'], profile: 'auto', stateDir: bench.scratch.root };
    const earlier = await openConversation(launch, { event() {} }, { label: 'Kimi', modes: { auto: 'auto' } });
    await take(bench, earlier, { shell: 'touch before' });
    await earlier.close();
    await bench.run(bench.agent.step({ shell: 'touch after' }), {
      profile: 'kimi_readonly',
      nativeId: earlier.nativeId,
    });
    expect(['before', 'after'].map((name) => existsSync(bench.file(name)))).toEqual([true, false]);
  });

  for (const profile of ['kimi_auto', 'kimi_readonly']) {
    test(`a plan is reviewed under ${profile}`, async ({ bench }) => {
      const writePlan = ({ body }) => {
        const [path] = /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(body.messages));
        return { write: { path, content: 'First, measure.' } };
      };
      bench.answer = () => [{ selected: 'plan_approve' }];
      const { reply } = await play(
        bench,
        await bench.open({ profile }),
        tool('EnterPlanMode'),
        writePlan,
        tool('ExitPlanMode'),
      );
      expect(bench.asked).toMatchObject([{ kind: 'plan', question: expect.stringContaining('First, measure.') }]);
      expect(reply).toMatch(/approved/i);
    });
  }

  test('an answer in free text reaches the model', async ({ bench }) => {
    bench.answer = () => [{ text: 'A quince, please' }];
    expect(await bench.run(bench.agent.ask('Which fruit?', ['Apple', 'Pear']))).toEqual({
      end: 'completed',
      reply: 'ok',
    });
    expect(bench.agent.model.requests).toHaveLength(2);
    expect(bench.agent.model.requests[1].lastUserText).toMatch(/Which fruit\?.*A quince, please/s);
  });

  test('a list of tools is refused', async ({ bench }) => {
    await expect(bench.open({ tools: ['read'] })).rejects.toMatchObject(invalid('list of tools'));
  });

  test('it tells a subscription, and no login at all', async ({ bench }) => {
    const home = join(bench.scratch.home, '.kimi-code');
    mkdirSync(join(home, 'credentials'));
    writeFileSync(join(home, 'credentials/kimi-code.json'), '{}');
    expect((await bench.adapter.inspect(bench.place)).login).toBe('subscription');
    bench.scratch.env.KIMI_CODE_HOME = join(bench.scratch.root, 'empty');
    expect((await bench.adapter.inspect(bench.place)).login).toBe('none');
    await expect(bench.open()).rejects.toMatchObject({ failure: { kind: 'auth' } });
  });

  test("its plan's quota is a limit, and the user's hook and limit of steps stop a turn", async ({ bench }) => {
    const hook = `event = "UserPromptSubmit"\ncommand = 'if grep -q SECRET; then echo "No way." >&2; exit 2; fi'`;
    bench.configure(
      '.kimi-code/config.toml',
      (config) => `${config}\n[loop_control]\nmax_steps_per_turn = 1\n[[hooks]]\n${hook}\n`,
    );
    const conversation = await bench.open();
    const message = "You've reached your usage limit for this billing cycle.";
    expect(await take(bench, conversation, { error: { status: 403, message } })).toMatchObject({
      failure: { kind: 'rate_limit' },
    });
    expect(await take(bench, conversation, { shell: 'echo hi' })).toMatchObject({ failure: { kind: 'stopped' } });
    const { failure } = await conversation.turn(promptOf('SECRET'));
    expect(failure).toEqual({ kind: 'stopped', message: 'a hook blocked the prompt: No way.' });
  });
});
