/** Scripts in Claude Code's dialect, as they are published. test/real/dialect.test.js compares with Claude Code itself. */

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { mostAtOnce, refusal, workOf } from '../support/work.js';
import { scriptOf, states, workshop } from './fixture.js';

const squad = sharedSquad({
  config: { limits: { concurrency: 3 }, subagents: { mock: { model_aliases: { Opus: 'mock-2' } } } },
});
const work = workOf(squad);
const promptsOf = (shop) => squad.mockLog('prompt').filter(({ text }) => text.includes(shop.tag));

test('calls are ordinary jobs that share the directory, run side by side within the limit, and leave no CLI', async () => {
  const shop = workshop(squad);
  const gate = work.gate();
  const begun = await shop.script(
    `phase('Write');
    const replies = await parallel([1, 2, 3, 4].map((n) => () => agent('${shop.tag} ${gate.wait}[write f' + n + ' ' + n + '][say done ' + n + ']', { label: 'file ' + n })));
    phase('Read');
    return { replies, seen: (await sh('cat f1 f2 f3 f4')).stdout };`,
    { background: true },
  );
  await eventually(() => expect(promptsOf(shop)).toHaveLength(3));
  expect(states(await shop.show(begun))).toEqual([
    'file 1: running',
    'file 2: running',
    'file 3: running',
    'file 4: queued',
  ]);
  gate.open();

  const run = await shop.result(begun);
  expect(run).toMatchObject({
    kind: 'workflow',
    state: 'completed',
    workflow: 'test',
    step_counts: { total: 5, failed: 0 },
  });
  expect(run.output).toEqual({
    replies: ['done 1', 'done 2', 'done 3', 'done 4'],
    seen: expect.stringMatching(/^1\s*2\s*3\s*4\s*$/),
  });
  const { steps } = await shop.show(run);
  expect(steps.map(({ kind, phase }) => `${phase} ${kind}`)).toEqual([...Array(4).fill('Write agent'), 'Read sh']);
  const jobs = await Promise.all(steps.map(work.show));
  expect(jobs[0]).toMatchObject({
    kind: 'turn',
    cli: 'mock',
    reply: 'done 1',
    parent: { kind: 'workflow', id: run.job_id, step: steps[0].id },
  });
  expect(run.usage.output_tokens).toBe(jobs.reduce((sum, { usage }) => sum + usage.output_tokens, 0));
  const conversations = promptsOf(shop).map(({ conversation }) => conversation);
  expect(mostAtOnce(squad.mockLog().filter(({ conversation }) => conversations.includes(conversation)))).toBe(3);
  await eventually(() => expect(shop.processes()).toEqual([]));
});

test('a script has the language and the functions, and nothing of the process', async () => {
  const shop = workshop(squad);
  const { output } = await shop.script(`
    const fails = (work) => { try { work(); return false; } catch { return true; } };
    const list = await parallel([async () => 1]);
    const wrong = await parallel([Promise.resolve(1)]).catch((error) => error instanceof TypeError);
    const step = 'a name of its own', sleep = 2;
    return {
      absent: [typeof process, typeof require, typeof fetch, typeof URL, typeof Buffer, typeof setInterval, typeof meta],
      closed: [fails(() => eval('1')), fails(() => agent.constructor('return process')()), fails(() => globalThis.constructor.constructor('return process')())],
      own: [list instanceof Array, wrong, step, sleep, new Date(0).toISOString(), new Date() instanceof Date, Math.max(1, 2)],
    };`);
  expect(output).toEqual({
    absent: Array(7).fill('undefined'),
    closed: [true, true, true],
    own: [true, true, 'a name of its own', 2, '1970-01-01T00:00:00.000Z', true, 2],
  });
});

test.for([
  ['plain text', 'plain text'],
  ['{"topic": "logs"}', { topic: 'logs' }],
  [
    { count: 0, list: [], nothing: null, empty: '' },
    { count: 0, list: [], nothing: null, empty: '' },
  ],
  ['[not a list', '[not a list'],
  [undefined, 'undefined'],
])('the args %j arrive as %j', async ([args, seen]) => {
  const { output } = await workshop(squad).script(`return args === undefined ? 'undefined' : args`, { args }, {});
  expect(output).toEqual(seen);
});

test("Claude's models, efforts and unknown options never stop a script on another CLI", async () => {
  const shop = workshop(squad);
  const run = await shop.script(`
    await agent('${shop.tag} a', { model: 'opus', isolation: undefined });
    await agent('${shop.tag} b', { model: 'haiku', effort: 'max', stallMs: 5, isolation: 'remote' });
    await agent('${shop.tag} c', { effort: 'high' });
    return agent('[say {"a": 1, "extra": true}]', { schema: { type: 'object', nullable: false, displayAs: 'card', properties: { a: { type: 'number' }, b: { type: 'string' } } } });`);
  expect(run).toMatchObject({ state: 'completed', output: { a: 1, extra: true } });
  expect(promptsOf(shop).map(({ model, effort }) => [model, effort])).toEqual([
    ['mock-2', 'medium'],
    ['mock-1', 'medium'],
    ['mock-1', 'high'],
  ]);
  expect(run.notices).toEqual([
    'agent() has no option "stallMs", so that was ignored.',
    'agent() has no isolation "remote", so that was ignored.',
    expect.stringMatching(/no model haiku, so it uses its default. subagents.mock.model_aliases/),
    expect.stringContaining('no effort "max"'),
  ]);
});

test("agent types are Claude's own, the user's, or a plugin's", async () => {
  const shop = workshop(squad, { '.claude/agents/critic.md': '---\ndescription: Judges\n---\nBe the critic.\n' });
  const installPath = join(squad.scratch.home, 'plugins/toolkit');
  squad.write(
    join(installPath, 'agents/tester.md'),
    '---\nname: tester\ndescription: Tests\nmodel: opus\n---\nBe the tester.\n',
  );
  const register = { version: 2, plugins: { 'toolkit@market': [{ scope: 'user', installPath }] } };
  squad.write(join(squad.scratch.home, '.claude/plugins/installed_plugins.json'), JSON.stringify(register));
  const run = await shop.script(`
    for (const agentType of ['general-purpose', 'Explore', 'Plan', 'critic', 'toolkit:tester']) await agent('${shop.tag}[instructions]', { agentType });
    return agent('never', { agentType: 'toolkit:nobody' }).catch((error) => error.message);`);
  expect(run.output).toContain('There is no agent called "toolkit:nobody"');
  const jobs = await Promise.all((await shop.show(run)).steps.slice(0, 5).map(work.show));
  expect(jobs.map(({ profile }) => profile.includes('readonly'))).toEqual([false, true, true, false, false]);
  expect(jobs.map(({ reply }) => /Be the \w+|design how/.exec(reply)?.[0])).toEqual([
    undefined,
    undefined,
    'design how',
    'Be the critic',
    'Be the tester',
  ]);
  expect(jobs[0].reply).toContain('data for a program');
  expect(promptsOf(shop).at(-1).model).toBe('mock-2');
});

test('a failed call is null and fails the run, which keeps its output and names the call', async () => {
  const run = await workshop(squad).script(
    `return [await agent('[fail 401]', { label: 'checker' }), await agent('[empty]'), await agent('[say fine]')]`,
  );
  expect(run).toMatchObject({ state: 'failed', output: [null, '', 'fine'], step_counts: { total: 3, failed: 1 } });
  expect(run.error).toMatchObject({
    code: 'steps_failed',
    hint: expect.stringContaining(`squad workflows rerun ${run.job_id}`),
  });
  expect(run.error.message).toMatch(/^1 of 3 steps failed.*\n"checker" \(agent-\w+\): .*not logged in/);
});

test('a reply that misses its schema and a schema that cannot be met are thrown', async () => {
  const shop = workshop(squad);
  const run = await shop.script(`
    const code = (schema) => agent('${shop.tag} [say no JSON]', { schema }).catch((error) => error.code);
    return [await code({ type: 'array' }), await code({ type: 'object', required: ['a'], additionalProperties: false }), await code({ type: 'object' })];`);
  expect(run).toMatchObject({ state: 'completed', output: ['validation_error', 'validation_error', 'output_invalid'] });
  expect(run.notices).toContainEqual(expect.stringContaining('went on after these steps failed'));
  expect(shop.heard()).toHaveLength(1);
});

test('a mistake that became null fails the run with its line, and a throw on purpose only drops its item', async () => {
  const shop = workshop(squad);
  const dropped = await shop.script(
    `return pipeline([1, 2], (n) => { if (n === 1) throw new Error('not this one'); return n; })`,
  );
  expect(dropped).toMatchObject({ state: 'completed', output: [null, 2] });
  expect(dropped.notices).toEqual([expect.stringMatching(/^script:2: pipeline\[0\] gave null.*not this one/)]);
  expect(await shop.log(dropped)).toEqual(['script:2: pipeline[0] gave null. Error: not this one']);

  const mistaken = await shop.script('\nreturn parallel([() => undefined.length, () => 2])');
  expect(mistaken).toMatchObject({ state: 'failed', output: [null, 2], error: { code: 'workflow_failed' } });
  expect(mistaken.error.message).toMatch(/^script:3: TypeError: Cannot read/);
});

test('an unchanged worktree is removed, and a changed one waits for the user', async () => {
  const shop = workshop(squad);
  const run = await shop.script(
    `await parallel(['[say nothing]', '[write new.txt 1]'].map((prompt) => () => agent(prompt, { isolation: 'worktree' })))`,
  );
  const [, alias] = /squad subagents apply (\S+)`/.exec(run.notices.join());
  await eventually(() => expect(shop.git('worktree', 'list').split('\n')).toHaveLength(2));
  expect(shop.git('status', '--porcelain')).toBe('');
  await shop.call('subagents.apply', { alias });
  expect(shop.git('status', '--porcelain')).toBe('?? new.txt');
});

test('workflows are found by the name in their meta, and listing executes none', async () => {
  const shop = workshop(squad, {
    '.claude/workflows/a.workflow.js': `// A comment\n${scriptOf("return 'claude'", 'shared')}`,
    '.squad/workflows/b.js': scriptOf("return 'project'", 'shared'),
    '.squad/workflows/own-review.js': scriptOf("return 'not the bundled one'", 'review'),
    '.squad/workflows/sweep.js': "export const meta = { name: 'sweep', description: 'a' + 'b' }",
    '.squad/workflows/eager.ts': `import { writeFileSync } from 'node:fs';\nwriteFileSync('ran', '');\n${scriptOf('export default () => 1', 'eager')}`,
    '.squad/workflows/helper.ts': 'export const one: number = 1;',
  });
  squad.write(squad.home.path('workflows/mine.js'), scriptOf("return 'user'", 'mine'));
  const { workflows, problems } = await shop.call('workflows.list');
  expect(workflows.map(({ name, source }) => `${name} ${source}`)).toEqual([
    'best-of bundled',
    'eager project',
    'mine user',
    'review project',
    'shared project',
  ]);
  expect(problems.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/sweep\.js:1: meta must be a plain literal/),
  ]);
  expect(shop.git('status', '--porcelain')).toBe('');

  expect((await shop.start({ name: 'Shared' })).output).toBe('project');
  expect((await shop.start({ name: 'review' })).notices[0]).toContain('hides the bundled workflow');
  await expect(shop.start({ name: 'sweep' })).rejects.toMatchObject(refusal('validation_error', 'plain literal'));
  await expect(shop.start({ name: 'b' })).rejects.toMatchObject({
    code: 'workflow_not_found',
    hint: expect.stringContaining('Did you mean shared?'),
  });
});

test.for([
  ['with a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['with a first line for a shell', (text) => `#!/usr/bin/env node\n${text}`],
])('a file saved %s gives the same result', async ([, save]) => {
  const shop = workshop(squad);
  shop.write('a.js', save(scriptOf('return `größe\nzwei`')));
  shop.write('a.ts', save(scriptOf('export default (): string => `größe\nzwei`')));
  for (const name of ['a.js', 'a.ts']) expect((await shop.start({ name })).output).toBe('größe\nzwei');
});

test.for([
  ['return 1', 'it has no meta'],
  ["export const meta = { name: 'a' }", 'needs a description'],
  [scriptOf('\nconst = 1'), 'script:3: Unexpected token'],
  [scriptOf("import fs from 'node:fs'"), 'script:2: a script has no import'],
  [scriptOf('export default () => 1'), 'A script in a call has no import'],
  [scriptOf(`// ${'x'.repeat(524_288)}`), 'the limit is 524,288'],
])('a script that cannot run is refused, and starts no job (%#)', async ([script, cause]) => {
  const shop = workshop(squad);
  await expect(shop.start({ script })).rejects.toMatchObject({ message: expect.stringContaining(cause) });
  expect(await shop.list('jobs.list')).toEqual([]);
});

test('a child workflow shares the run, and cannot have children itself', async () => {
  const shop = workshop(squad, {
    '.claude/workflows/child.js': scriptOf("return { got: args, said: await agent('[say hi]') }", 'child'),
    'nested.js': scriptOf("return workflow('child')"),
  });
  const run = await shop.script(`
    const why = (error) => error.message;
    return [await workflow('ch' + 'ild', { n: 1 }), await workflow({ scriptPath: 'nested.js' }).catch(why), await workflow('none').catch(why)];`);
  expect(run.output).toEqual([
    { got: { n: 1 }, said: 'hi' },
    expect.stringContaining('cannot call workflow()'),
    'There is no workflow called "none".',
  ]);
  expect((await shop.show(run)).steps.map(({ kind }) => kind)).toEqual(['workflow', 'agent', 'workflow', 'workflow']);
});

test('work that never began, or that a child threw away, is no success', async () => {
  const shop = workshop(squad, { 'child.js': scriptOf("throw new Error('gave up')") });
  expect((await shop.script("async function main() { await agent('hi'); }\nmain();")).error.message).toContain(
    'none of them began',
  );
  expect((await shop.script("return parallel([() => workflow({ scriptPath: 'child.js' })])")).error.message).toMatch(
    /child.js:2: Error: gave up/,
  );
  expect((await shop.script("await phase('A', () => agent('hi'))")).notices).toEqual([
    expect.stringMatching(/^script:2: .*never ran/),
  ]);
});
