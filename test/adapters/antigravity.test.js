import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test as plainTest, vi } from 'vitest';
import { antigravity } from '../../adapters/antigravity/cli.ts';
import { ownSquad } from '../support/fixtures.js';
import { projectRoot } from '../support/scratch.js';
import { promptOf, testWithBench } from './bench.js';
import { conformance } from './conformance.js';

const [ACP, STREAM, TERMINAL] = ['1.5.10', '1.4.11', '1.0.9'];
const commandOf = (version) => [process.execPath, join(projectRoot, 'test/adapters/agy-stand-in/main.js'), version];
const step = (fields) => `<<${JSON.stringify(fields)}>>`;
const invalid = (words) => ({ failure: { kind: 'invalid', message: expect.stringContaining(words) } });
const ownFile = (bench, path) => join(bench.scratch.home, '.gemini/antigravity-cli', path);
const lastCall = (bench) => readFileSync(join(bench.scratch.env.TMPDIR, 'agy-calls'), 'utf8').trim().split('\n').at(-1);

function put(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

function subjectOf(version, lacking) {
  const capabilities = { ...antigravity.capabilities, ...lacking };
  return {
    cli: { ...antigravity, name: `a stand-in for agy ${version}`, capabilities },
    start: (scratch) => ({
      command: commandOf(version),
      say: (say) => step({ say }),
      recall: () => step({ recall: true }),
      echo: (text) => text,
      write: (path, content) => step({ write: { path, content } }),
      ask: (question, options) => step({ ask: { question, options } }),
      fail: (fail) => step({ fail }),
      spend: (spend) => step({ spend }),
      hold() {
        const hold = join(scratch.root, crypto.randomUUID());
        return { text: step({ hold }), reached: () => vi.waitUntil(() => existsSync(hold), 60_000) };
      },
    }),
  };
}

const subjects = {
  [ACP]: subjectOf(ACP),
  [STREAM]: subjectOf(STREAM, { permissions: false, questions: false }),
};

describe.each([ACP, STREAM])('agy %s', (version) => {
  const test = testWithBench(subjects[version]);
  conformance(subjects[version]);

  test('only antigravity_auto writes outside the directory, and a denial is told', async ({ bench }) => {
    const outside = join(bench.scratch.home, 'outside');
    await bench.run(bench.agent.write(outside, ''), { profile: 'antigravity_sandbox' });
    expect(lastCall(bench)).toContain('--sandbox');
    expect(existsSync(outside)).toBe(false);
    expect(bench.notices).toMatch(/^Denied under antigravity_sandbox: .*outside/);
    await bench.run(bench.agent.write(outside, ''), { profile: 'antigravity_auto' });
    expect(existsSync(outside)).toBe(true);
  });

  test('it reports its version, models and a missing login', async ({ bench }) => {
    expect((await bench.adapter.models(bench.place)).map(({ id }) => id)).toEqual(['gemini-flash', 'gemini-pro']);
    expect(await bench.adapter.inspect(bench.place)).toEqual({ version, login: 'unknown' });
    put(ownFile(bench, 'signed-out'), '');
    expect(await bench.adapter.inspect(bench.place)).toEqual({ version, login: 'none' });
    expect(await bench.run('hi').catch((error) => error)).toMatchObject({ failure: { kind: 'auth' } });
  });
});

describe('agy across versions', () => {
  const test = testWithBench(subjects[STREAM]);

  test('a restriction that it would not keep is refused', async ({ bench }) => {
    await expect(bench.open({ profile: 'antigravity_prompt' })).rejects.toMatchObject(invalid('Update it'));
    const old = { command: commandOf(TERMINAL), profile: 'antigravity_readonly' };
    await expect(bench.open(old)).rejects.toMatchObject(invalid('Update it'));
    await expect(bench.open({ tools: ['read'] })).rejects.toMatchObject(invalid('list of tools'));
    put(ownFile(bench, 'settings.json'), '{"toolPermission": "always-proceed"}');
    await expect(bench.open({ ...old, command: commandOf(ACP) })).rejects.toMatchObject(invalid('always-proceed'));
  });

  test('a conversation outlives an update, and a blank one in its place is a failure', async ({ bench }) => {
    const conversation = await bench.open({
      model: 'gemini-flash-high',
      effort: 'high',
      profile: 'antigravity_sandbox',
    });
    const provisionalId = conversation.nativeId;
    await conversation.turn(promptOf('the first'));
    expect(lastCall(bench)).toMatch(/--model=gemini-flash-high --mode/);
    const updated = await bench.run(bench.agent.recall(), { nativeId: provisionalId, command: commandOf(ACP) });
    expect(updated.reply).toContain('the first');
    rmSync(ownFile(bench, 'conversations'), { recursive: true });
    expect(await conversation.turn(promptOf('more'))).toMatchObject({ failure: { kind: 'conversation_lost' } });
  });

  test('a version that prompts has its menu relayed by the bridge, and resumes', async ({ bench }) => {
    const launch = { command: commandOf(TERMINAL), profile: 'antigravity_prompt' };
    const conversation = await bench.open(launch);
    for (const selected of ['deny', 'allow']) {
      bench.answer = () => [{ selected }];
      await conversation.turn(promptOf(bench.agent.write(bench.file(selected), '')));
      expect(bench.asked.at(-1)).toMatchObject({ kind: 'permission', question: expect.stringContaining(selected) });
      expect(existsSync(bench.file(selected))).toBe(selected === 'allow');
    }
    const { reply } = await bench.run(bench.agent.recall(), { ...launch, nativeId: conversation.nativeId });
    expect(reply.split('\n')).toHaveLength(3);
  });

  plainTest("agy is its name too, and Squad learns the conversation's id", async () => {
    const squad = ownSquad({ config: { subagents: { agy: { command: commandOf(STREAM) } } } });
    const result = await squad.json(['run', step({ say: 'hello' }), '--cli', 'agy', '--alias', 'helper']);
    expect(result).toMatchObject({ cli: 'antigravity', profile: 'antigravity_workspace', reply: 'hello' });
    const { stdout } = await squad.run(['attach', 'helper', '--print']);
    const id = /--conversation ([\w-]+)/.exec(stdout)[1];
    expect(existsSync(ownFile(squad, `conversations/${id}`))).toBe(true);
  });
});
