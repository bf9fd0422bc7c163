/** Workflows in TypeScript, and the functions that the dialect lacks. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';
import { states, workshop } from './fixture.js';

const squad = sharedSquad();
const work = workOf(squad);

test('a module has its imports, converted arguments and typed replies, in a project that installs nothing', async () => {
  const shop = workshop(squad, { 'lib/twice.ts': 'export const twice = (n: number): number => 2 * n;' });
  const top =
    "import { twice } from './lib/twice.ts'; export const input = z.object({ n: z.int(), loud: z.boolean().default(true) });";
  const body = `const reply = await agent('[say {"count": 2}]', { schema: z.object({ count: z.int(), unit: z.string().default('files') }) });
    return { twice: twice(args.n), loud: args.loud, reply };`;
  expect((await shop.module(body, { top, args: { n: '21' } })).output).toEqual({
    twice: 42,
    loud: true,
    reply: { count: 2, unit: 'files' },
  });
  await expect(shop.module(body, { top, args: { n: 'many', lod: 1 } })).rejects.toMatchObject({
    code: 'validation_error',
    message: expect.stringMatching(/lod: unknown key.*\n.*n: takes a number, not "many"/),
  });
  expect((await shop.list('jobs.list')).filter(({ kind }) => kind === 'workflow')).toHaveLength(1);
});

test('a throw is told with the file and line that its author wrote', async () => {
  const shop = workshop(squad, {
    'lib.ts': 'type Never = never;\n\nexport function check(): Never {\n  throw new RangeError("too far");\n}',
  });
  const { error } = await shop.module('check();', { top: "import { check } from './lib.ts';" });
  expect(error).toMatchObject({
    code: 'workflow_failed',
    message: `${join(shop.cwd, 'lib.ts')}:4: RangeError: too far`,
  });
  await expect(shop.module('', { top: "import './missing.ts';" })).rejects.toMatchObject(
    refusal('validation_error', 'flow.ts:3: Could not resolve'),
  );
  await expect(shop.module('const = 1')).rejects.toMatchObject(refusal('validation_error', 'flow.ts:5:'));
});

test('a failed step throws: caught, the run completes; uncaught, unawaited or made null, it fails', async () => {
  const shop = workshop(squad);
  const caught = await shop.module("return agent('[fail 401]').catch(({ name, code }) => [name, code]);");
  expect(caught).toMatchObject({
    state: 'completed',
    output: ['StepError', 'auth_required'],
    step_counts: { failed: 1 },
  });
  const uncaught = await shop.module("\nawait agent('[fail 401]');");
  expect(uncaught.error).toMatchObject({
    code: 'steps_failed',
    message: expect.stringContaining('flow.ts:6: 1 of 1 step failed'),
  });
  const wrapped = await shop.module(
    "return parallel([() => agent('[fail 401]').catch(() => { throw new Error('other words'); })]);",
  );
  expect(wrapped).toMatchObject({ state: 'failed', output: [null], error: { code: 'steps_failed' } });
  const unawaited = await shop.module("void agent('', {}); await sleep(50); return 1;");
  expect(unawaited).toMatchObject({ state: 'failed', output: 1, error: { code: 'steps_failed' } });
  const awaitedLate = await shop.module("const late = agent(''); await sleep(50); return late.catch(() => 2);");
  expect(awaitedLate).toMatchObject({ state: 'completed', output: 2 });
  const misspelt = await shop.module("await agent('hi', { modle: 'x' });");
  expect(misspelt.error.message).toMatch(/agent\(\): modle: unknown key.*model/);
});

test('sh gives what a command printed, and a tagged value stays one word wherever it stands', async () => {
  const shop = workshop(squad, { 'sub/file': '' });
  const value = `a b'; touch pwned; "$(touch pwned)" \`touch pwned\` \\ *\n`;
  const body = `return [
    await sh\`printf "%s|" \${args.value} "in \${args.value} double" 'in \${args.value} single' \${['x y', 3]}\`,
    await sh('ls; echo oops >&2; exit 3', { cwd: 'sub' }),
    await sh('sleep 600', { timeout: '100ms' }).catch(({ code }) => code),
    await sh\`cat <<END\n\${args.value}\nEND\`.catch(({ name }) => name),
  ];`;
  const { output } = await shop.module(body, { args: { value } });
  expect(output).toEqual([
    { code: 0, stdout: `${value}|in ${value} double|in ${value} single|x y|3|`, stderr: '' },
    { code: 3, stdout: 'file\n', stderr: 'oops\n' },
    'send_timeout',
    'TypeError',
  ]);
  expect(existsSync(join(shop.cwd, 'pwned'))).toBe(false);
});

test("step gives its function's value as JSON holds it, and refuses what JSON would lose", async () => {
  const shop = workshop(squad);
  const body = `const why = (error) => error.message;
    return [
      await step('read', async () => ({ text: await readFile('README.md', 'utf8'), at: new Date(0), gone: undefined })),
      await step('set', () => new Set([1])).catch(why),
      await step('nested', () => agent('hi')).catch(why),
    ];`;
  const { output } = await shop.module(body, { top: "import { readFile } from 'node:fs/promises';" });
  expect(output).toEqual([
    { text: 'hello\n', at: '1970-01-01T00:00:00.000Z' },
    expect.stringContaining('has a Set, which JSON cannot hold'),
    expect.stringMatching(/flow.ts:9: .*agent\(\) was called inside step\(\)/),
  ]);
});

test('a subagent is one conversation, with a worktree to command, diff, apply and discard', async () => {
  const shop = workshop(squad);
  const run = await shop.module(`
    const [kept, dropped] = [subagent({ worktree: true }), subagent({ worktree: true })];
    await kept.sh('echo prepared > by-shell.txt');
    const [, history] = await Promise.all([kept.send('first [write a.txt one]'), kept.send('[history]'), dropped.send('[write b.txt two]')]);
    const before = (await sh('ls')).stdout;
    const { diff } = await kept.diff();
    const applied = await kept.apply({ message: 'Add a' });
    await Promise.all([kept.discard(), dropped.discard()]);
    return { history, before, diff, applied, late: await dropped.send('more').catch(({ code }) => code) };`);
  expect(run.output).toEqual({
    history: expect.stringContaining('first'),
    before: 'README.md\nflow.ts\n',
    diff: expect.stringMatching(/\+one[\s\S]*\+prepared/),
    applied: { changed_files: ['a.txt', 'by-shell.txt'] },
    late: 'subagent_closed',
  });
  expect(shop.git('show', '--stat', '--format=%s')).toMatch(/^Add a\s+a.txt.*\s+by-shell.txt/);
  expect([shop.git('status', '--porcelain'), shop.git('worktree', 'list').split('\n').length]).toEqual([
    '?? flow.ts',
    1,
  ]);
});

test('plan gives the tasks once the plan rests, and what it spent counts for the run', async () => {
  const shop = workshop(squad);
  const run =
    await shop.module(`return plan({ plan: 'p', defaults: { acceptance: ['It works'], accept: 'checks' }, tasks: [
    { id: 'good', objective: '[write good.txt 1]' }, { id: 'bad', objective: '[write bad.txt 1]', checks: ['false'], rounds: 0 } ] });`);
  expect(run.output).toMatchObject([
    { id: 'good', status: 'done' },
    { id: 'bad', status: 'blocked', blocker: expect.stringContaining('false') },
  ]);
  expect(shop.merged()).toEqual(['good']);
  expect(run.usage.output_tokens).toBeGreaterThan(0);
});

test('a question parks the run, which then holds no process, and its answer goes on with it', async () => {
  const shop = workshop(squad);
  const asked = await shop.module(`await agent('${shop.tag} before');
    return [await ask('Keep it?', { options: ['keep', 'stop'] }), await ask('Why?')];`);
  expect(asked).toMatchObject({
    state: 'parked',
    status: 'choice_requested',
    choices: [{ question: 'Keep it?', options: [{ id: 'keep' }, { id: 'stop' }] }],
  });
  await eventually(() => expect(shop.processes()).toEqual([]));
  const both = { choice_id: asked.choice.choice_id, selected: 'keep', text: 'but only the first file' };
  await expect(shop.call('choices.resolve', both)).rejects.toThrow('an option or your own words, and not both');
  await shop.answer(asked.choice, 'stop');
  await shop.call('choices.resolve', { choice_id: (await shop.result(asked)).choice.choice_id, text: 'my own words' });
  expect((await shop.result(asked)).output).toEqual(['stop', 'my own words']);
  expect(shop.heard()).toEqual(['before']);
});

test("an agent's question is the run's, and is shown while the other steps go on", async () => {
  const shop = workshop(squad);
  const gate = work.gate();
  const asking = await shop.module(
    `return Promise.all([agent('[ask Colour? | red | blue]', { label: 'asks' }), agent('${gate.wait}[say slow]', { label: 'works' }), ask('Own?', { options: ['yes'], label: 'own' })]);`,
    { background: true },
  );
  const both = await shop.until(asking, ({ choices }) => choices.length === 2);
  expect(both).toMatchObject({ state: 'running', status: 'choice_requested' });
  expect(states(both)).toEqual(['asks: parked', expect.stringMatching(/works: (running|queued)/), 'own: parked']);
  await shop.answer(
    both.choices.find(({ question }) => question === 'Own?'),
    'yes',
  );
  gate.open();
  const parked = await shop.until(asking, ({ state }) => state === 'parked');
  expect(parked.choices).toMatchObject([{ question: 'Colour?', alias: expect.stringMatching(/^asks-/) }]);
  expect((await shop.list('jobs.list')).find(({ kind }) => kind === 'workflow').asks).toBe('Colour?');
  await shop.answer(parked.choice, 'blue');
  expect((await shop.result(asking)).output).toEqual([expect.stringContaining('answer: blue'), 'slow', 'yes']);
});

test('a question that nobody answers in time is withdrawn, and throws', async () => {
  const shop = workshop(squad);
  const begun = await shop.module("return ask('Anyone?', { timeout: '3s' }).catch(({ code }) => code);", {
    background: true,
  });
  expect((await shop.until(begun, ({ state }) => state === 'completed')).output).toBe('send_timeout');
  expect(await shop.list('choices.list')).toEqual([]);
});

test('a sleeping run is delayed and holds no process, and its clock moves by the sleep', async () => {
  const shop = workshop(squad);
  const long = await shop.module("await sleep('2h');", { background: true });
  const asleep = await shop.until(long, ({ state }) => state === 'delayed');
  expect(Date.parse(asleep.retry_at) - Date.parse(asleep.steps[0].started_at)).toBeGreaterThanOrEqual(7_200_000);
  await eventually(() => expect(shop.processes()).toEqual([]));
  await shop.call('jobs.cancel', { job_id: long.job_id });
  expect(await shop.show(long)).toMatchObject({ state: 'cancelled', steps: [{ state: 'cancelled' }] });

  const short = await shop.module(
    "const began = Date.now(); log('once'); await sleep('3s'); return Date.now() - began;",
  );
  expect(short.output).toBeGreaterThanOrEqual(3000);
  expect(await shop.log(short)).toEqual(['once']);
});

test('a usage limit is a wait and no failure', async () => {
  const shop = workshop(squad);
  const run = await shop.script("return agent('[limit 3000 x1][say at last]')");
  expect(run).toMatchObject({ state: 'completed', output: 'at last', step_counts: { total: 1, failed: 0 } });
});

test("a race's loser is cancelled before the run ends, and the result says so", async () => {
  const shop = workshop(squad);
  const run = await shop.module(
    `return Promise.race([agent('${work.gate().wait}', { label: 'slow' }), agent('[say quick]', { label: 'quick' }), sleep('1h')]);`,
  );
  expect(run).toMatchObject({
    state: 'completed',
    output: 'quick',
    notices: [expect.stringMatching(/cancelled: "slow" \(agent-\w+\)\.$/)],
  });
  const { steps } = await shop.show(run);
  expect(states({ steps })).toEqual(['slow: cancelled', 'quick: completed', '1h: cancelled']);
  expect((await work.show(steps[0])).state).toBe('cancelled');
});

test('in a module, any throw that becomes null fails the run', async () => {
  const run = await workshop(squad).module("return pipeline([1], () => { throw new Error('tests fail'); });");
  expect(run).toMatchObject({
    output: [null],
    error: { message: expect.stringContaining('flow.ts:5: Error: tests fail') },
  });
});

test('a workflow that goes another way when it is played again is stopped before it pays twice', async () => {
  const shop = workshop(squad);
  const body = `const seen = readFileSync('README.md', 'utf8').length;
    await agent('${shop.tag} saw ' + seen + '[shell echo more >> README.md]', { label: 'edit ' + seen });
    return ask('Fine?', { options: ['yes'] });`;
  const asked = await shop.module(body, { top: "import { readFileSync } from 'node:fs';" });
  await shop.answer(asked.choice, 'yes');
  expect((await shop.result(asked)).error).toMatchObject({
    message: expect.stringMatching(/called "edit 11" .* where it had called "edit 6"/),
    hint: expect.stringContaining('inside step()'),
  });
  expect([shop.heard(), shop.read('README.md')]).toEqual([['saw 6'], 'hello\nmore\n']);
});

test('output that is cut says so', async () => {
  const { output } = await workshop(squad).module(
    "const { stdout, truncated } = await sh('seq 200000'); return [stdout.length, truncated];",
  );
  expect(output).toEqual([1_000_000, true]);
});

test('best-of refuses a CLI that is not there before it pays for any attempt', async () => {
  const shop = workshop(squad);
  const run = await shop.start({ name: 'best-of', args: { task: shop.tag, clis: 'mock, codx' } });
  expect([run.error.hint, shop.heard()]).toEqual([expect.stringContaining('Did you mean codex?'), []]);
});

test('what a command has changed in a worktree waits in the inbox, also after an apply', async () => {
  const shop = workshop(squad);
  await shop.module(`await subagent({ worktree: true, alias: 'only' }).sh('echo 1 > one');
    const later = subagent({ worktree: true, alias: 'later' });
    await later.send('[write two 2]');
    await later.apply();
    await later.sh('echo 3 > three');`);
  expect((await shop.call('inbox')).worktrees).toMatchObject([
    { alias: 'later', changed_files: ['three', 'two'] },
    { alias: 'only', changed_files: ['one'] },
  ]);
});
