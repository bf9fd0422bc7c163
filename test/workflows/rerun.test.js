import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';
import { moduleOf, scriptOf, workshop } from './fixture.js';

const squad = sharedSquad();
const work = workOf(squad);

/** Options for a call that fails until the file `mended` is there. */
const UNTIL_MENDED = "{ checks: ['test -e mended'], rounds: 0 }";

test('it repeats what failed and what that changes, keeps the rest, and says so first', async () => {
  const shop = workshop(squad);
  const run = await shop.script(`
    const one = await agent('${shop.tag} one at ' + typeof Date.now() + '[say ' + Date.now() + Math.random() + ']');
    const two = await agent('${shop.tag} two[say 2]', ${UNTIL_MENDED});
    const three = await agent('${shop.tag} three');
    return [one, await agent('${shop.tag} four after ' + two + '[say 4]'), (await sh('echo x >> runs; cat runs')).stdout];`);
  expect(run.error.code).toBe('steps_failed');
  shop.write('mended', '');

  const { stdout, stderr, code } = await shop.run(['workflows', 'rerun', run.job_id.slice(0, 10), '--json']);
  expect(stderr).toMatch(
    new RegExp(`will run.*\n  agent ${shop.tag} two.*\n  agent ${shop.tag} four.*\nIf they change files.*\n$`),
  );
  const again = JSON.parse(stdout);
  expect([code, again.output, again.retry_of]).toEqual([0, [run.output[0], '4', 'x\n'], run.job_id]);
  expect(shop.heard()).toEqual(['one at number', 'two', 'three', 'four after null', 'two', 'four after 2']);
  expect((await shop.show(again)).steps.map(({ kept }) => kept)).toEqual([true, false, true, false, true]);

  // The first run is named again, as from a shell's history.
  expect((await shop.rerun(run)).notices[0]).toContain(`${again.job_id}, the newest rerun of ${run.job_id}`);
  expect(shop.heard()).toHaveLength(6);
});

test('from a step, it also repeats what began after that ended, but not what ran beside it', async () => {
  const shop = workshop(squad);
  const run = await shop.script(`
    const call = (label) => agent('${shop.tag} ' + label, { label });
    await call('first');
    await parallel([() => call('middle'), () => call('beside')]);
    await call('last');`);
  const preview = await shop.call('workflows.previewRerun', { job_id: run.job_id, from: 'middle' });
  expect(preview.steps.filter(({ kept }) => !kept).map(({ label }) => label)).toEqual(['middle', 'last']);
  expect(shop.heard()).toHaveLength(4);
  await shop.rerun(run, { from: 'middle' });
  expect(shop.heard().slice(4)).toEqual(['middle', 'last']);
  await expect(shop.rerun(run, { from: 'agent' })).rejects.toMatchObject(
    refusal('validation_error', 'fits several steps'),
  );
  await expect(shop.rerun(run, { from: 'none' })).rejects.toMatchObject(refusal('validation_error', 'has no step'));
});

test('it runs the stored source, or with latest the edited one, where a label or a key saves a result', async () => {
  const shop = workshop(squad);
  const version = (word) =>
    moduleOf(`await agent('${shop.tag} same', { label: '${word}', phase: '${word}' });
      await agent('${shop.tag} keyed ${word}', { key: 'one' });
      await agent('${shop.tag} ${word}');
      return step('value', () => '${word}');`);
  shop.write('flow.ts', version('old'));
  const run = await shop.start({ name: 'flow.ts' });
  shop.write('flow.ts', version('new'));
  expect((await shop.rerun(run)).output).toBe('old');
  expect((await shop.rerun(run, { latest: true })).output).toBe('new');
  expect(shop.heard()).toEqual(['same', 'keyed old', 'old', 'new']);
  rmSync(join(shop.cwd, 'flow.ts'));
  await expect(shop.rerun(run, { latest: true })).rejects.toMatchObject(refusal('validation_error', 'does not exist'));
});

test('a corrected script keeps the work of the one that threw', async () => {
  const shop = workshop(squad);
  const body = (last) => `const reply = await agent('${shop.tag}[say paid for]');\nreturn ${last};`;
  const run = await shop.script(body('replly'));
  expect(run.error.message).toBe('script:3: ReferenceError: replly is not defined');
  expect((await shop.rerun(run, { script: scriptOf(body('reply')) })).output).toBe('paid for');
  expect(shop.heard()).toHaveLength(1);
});

test('equal calls in different branches keep their own results, and a command that failed runs again', async () => {
  const shop = workshop(squad, { a: 'of a', b: 'of b' });
  const body = `return pipeline(['a', 'b'],
    async (name) => ((await sh('test ' + name + ' = b -o -e mended')).code === 0 ? name : null),
    (name) => step('read', () => readFileSync(name, 'utf8')));`;
  const run = await shop.module(body, { top: "import { readFileSync } from 'node:fs';" });
  expect(run.output).toEqual([null, 'of b']);
  shop.write('mended', '');
  shop.write('b', 'changed since');
  expect((await shop.rerun(run)).output).toEqual(['of a', 'of b']);
});

test('a conversation goes on from its last good step, or starts anew once it has been discarded', async () => {
  const shop = workshop(squad);
  const body = (ending) => `const helper = subagent({ alias: 'helper' });
    await helper.send('${shop.tag} first');
    const history = await helper.send('${shop.tag} second[history]', ${UNTIL_MENDED}).catch(() => null);
    ${ending}
    return history;`;
  const [open, closed] = [await shop.module(body('')), await shop.module(body('await helper.discard();'))];
  shop.write('mended', '');
  expect((await shop.rerun(open)).output).toContain('first');
  expect(shop.heard().slice(4)).toEqual(['second']);
  expect((await shop.rerun(closed)).output).toContain('first');
  expect(shop.heard().slice(5)).toEqual(['first', 'second']);
});

test('an answer is kept, and a run is not repeated while it or its rerun is open', async () => {
  const shop = workshop(squad);
  const gate = work.gate();
  const asked = await shop.script(
    `return [await ask('Which?', { options: ['a', 'b'] }), await agent('${gate.wait}[say done]')]`,
  );
  await expect(shop.rerun(asked)).rejects.toMatchObject({ kind: 'conflict' });
  await shop.answer(asked.choice, 'b');
  await shop.until(asked, ({ steps }) => steps.length === 2);
  await shop.call('jobs.cancel', { job_id: asked.job_id });
  const again = await shop.call('jobs.retry', { job_id: asked.job_id });
  await expect(shop.rerun(asked)).rejects.toMatchObject(refusal('validation_error', again.job_id));
  gate.open();
  expect((await shop.result(again)).output).toEqual(['b', 'done']);
});

test('a check and an approval are not kept once the work before them has changed files', async () => {
  const shop = workshop(squad, { 'a.txt': 'good' });
  const version = (text) =>
    moduleOf(`await agent('[write a.txt ${text}]');
      await agent('${shop.tag} review', { label: 'review' });
      return [(await sh('grep -q good a.txt')).code, await ask('Publish a.txt?', { options: ['yes', 'no'] })];`);
  shop.write('flow.ts', version('good'));
  const run = await shop.start({ name: 'flow.ts' });
  await shop.answer(run.choice, 'yes');
  expect((await shop.result(run)).output).toEqual([0, 'yes']);

  shop.write('flow.ts', version('broken'));
  const again = await shop.rerun(run, { latest: true });
  await shop.answer(again.choice, 'no');
  expect(await shop.result(again)).toMatchObject({
    output: [1, 'no'],
    notices: expect.arrayContaining([expect.stringMatching(/reply of "review" .* was kept.*--from agent-/)]),
  });
  expect(shop.heard()).toEqual(['review']);
});

test('a failed command or a conflict that the workflow has dealt with is kept, with the work that followed', async () => {
  const shop = workshop(squad, { log: 'start\n' });
  const run = await shop.module(`
    const fixer = subagent();
    while ((await sh('test -e fixed')).code !== 0) await fixer.send('${shop.tag} fix[write fixed 1]');
    await fixer.send('${shop.tag} changelog');
    const change = (name) => { const worker = subagent({ worktree: true }); return worker.send('${shop.tag} ' + name + '[shell echo ' + name + ' >> log]').then(() => worker); };
    const [one, two] = await Promise.all([change('one'), change('two')]);
    await one.apply();
    await two.apply().catch(async () => { await two.discard(); await (await change('two')).apply(); });
    await agent('${shop.tag} last', ${UNTIL_MENDED});`);
  expect(run.error.message).toMatch(/^[^\n]*2 of 12 steps failed[^\n]*\n"\w+ last"[^\n]*$/);
  const heard = shop.heard();
  shop.write('mended', '');
  expect(await shop.rerun(run)).toMatchObject({ state: 'completed', step_counts: { total: 12, failed: 1 } });
  expect([shop.heard(), shop.read('log')]).toEqual([[...heard, 'last'], 'start\none\ntwo\n']);
});

test('a timeout that has passed does not pass at once in the rerun', async () => {
  const shop = workshop(squad);
  const gate = work.gate();
  const body = `const reply = await Promise.race([sleep('300ms'), agent('${gate.wait}[say in time]')]);\nif (!reply) throw new Error('too slow');`;
  const run = await shop.script(body);
  expect(run.error.message).toContain('too slow');
  expect((await shop.show(await shop.rerun(run))).steps.map(({ kept }) => kept)).toEqual([false, false]);
});

test("a reply that fails zod's own check, and a worktree that the user has discarded, are made anew", async () => {
  const shop = workshop(squad);
  const odd = await shop.module(
    `await agent('${shop.tag} even[say {"n": 3}]', { schema: z.object({ n: z.int().refine((n) => n % 2 === 0, 'must be even') }) });`,
  );
  expect(odd.error.message).toMatch(/flow.ts:5: StepError: The reply of .* does not fit its schema: n: must be even/);
  await shop.rerun(odd);
  expect(shop.heard()).toEqual(['even', 'even']);

  const run = await shop.module(`const worker = subagent({ worktree: true, alias: 'worker' });
    await worker.send('${shop.tag} write[write made 1]');
    if ((await sh('test -e mended')).code !== 0) throw new Error('not yet');
    await worker.apply();`);
  await shop.call('subagents.discard', { alias: 'worker', session_id: run.session_id });
  shop.write('mended', '');
  expect([(await shop.rerun(run)).state, shop.read('made')]).toEqual(['completed', '1']);
});

/** Runs the first body as a module, then reruns it with each later one. Gives the last result. */
async function edited(shop, first, ...later) {
  let run = await shop.module(first);
  for (const body of later) {
    shop.write('flow.ts', moduleOf(body));
    run = await shop.rerun(run, { latest: true });
  }
  return run;
}

const CHANGES = {
  'a command writes a file': ["sh('echo new > tracked')", 'cat tracked', 'new\n'],
  'a step writes a file': [
    "step('write', async () => (await import('node:fs')).writeFileSync('tracked', 'new'))",
    'cat tracked',
    'new',
  ],
  'an agent writes an ignored file': ["agent('[write out/ignored new]')", 'cat out/ignored', 'new'],
  'an agent deletes an untracked file': ["agent('[shell rm out/ignored]')", 'ls out', ''],
  'a command only commits': [
    "sh('git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m new')",
    'git log -1 --format=%s',
    'new\n',
  ],
};

test.for(Object.keys(CHANGES))('a check runs again after %s', async (change) => {
  const shop = workshop(squad, { '.gitignore': 'out\n', tracked: 'old' });
  shop.write('out/ignored', 'old');
  const [work, check, expected] = CHANGES[change];
  const checking = `return (await sh('${check}')).stdout;`;
  shop.write('flow.ts', moduleOf(checking));
  const run = await shop.start({ name: 'flow.ts', profile: 'full' });
  shop.write('flow.ts', moduleOf(`await ${work};\n${checking}`));
  expect((await shop.rerun(run, { latest: true })).output).toBe(expected);
});

test.for(['', "throw new Error('later');"])(
  'an edit that is undone brings no older result back (%s)',
  async (ending) => {
    const shop = workshop(squad);
    const version = (word) => `await agent('[write g ${word}]');`;
    await edited(shop, version('one'), version('two') + ending, version('one'));
    expect(shop.read('g')).toBe('one');
  },
);

test('a check is not kept through a rerun that changed files and failed before it', async () => {
  const shop = workshop(squad);
  const version = (word, between = '') =>
    `await agent('[write g ${word}]'); ${between} return (await sh('cat g')).stdout;`;
  const gated = version('two', "await step('gate', async () => (await import('node:fs')).statSync('mended').size);");
  const failed = await edited(shop, version('one'), gated);
  expect(failed.state).toBe('failed');
  shop.write('mended', '');
  // It also shows that a plain rerun has the newest source, whichever run is named.
  expect((await shop.rerun({ job_id: failed.retry_of })).output).toBe('two');
});

test('an edit in a conversation that is over begins it anew, and says that its work was applied', async () => {
  const shop = workshop(squad);
  const version = (check) => `const worker = subagent({ worktree: true, alias: 'worker' });
    await worker.send('${shop.tag} write[write made 1]');
    const { stdout } = await worker.sh('${check}');
    await worker.apply();
    await worker.discard();
    return stdout;`;
  const run = await edited(shop, version('cat made'), version('cat made made'));
  expect([run.output, shop.heard()]).toEqual(['11', ['write', 'write']]);
  expect(run.notices).toContainEqual(expect.stringContaining('"worker" is in your checkout already'));
  expect((await shop.show(run)).steps.slice(2).map(({ kind, label }) => `${kind} ${label}`)).toEqual([
    'apply worker',
    'discard worker',
  ]);
});

test('a failed run with nothing else to repeat tries its failed command again', async () => {
  const shop = workshop(squad);
  const run = await shop.module(
    `if ((await sh('test -e mended')).code) throw new Error(await agent('${shop.tag} explain')); return 'green';`,
  );
  shop.write('mended', '');
  expect([(await shop.rerun(run)).output, shop.heard()]).toEqual(['green', ['explain']]);
});

const planOf = (task) =>
  `return plan({ plan: 'p', tasks: [{ id: 'a', acceptance: ['It works'], accept: 'checks', ${task} }] });`;

test('a plan that was cancelled with its run goes on in the rerun, and another run has a plan of its own', async () => {
  const shop = workshop(squad);
  const gate = work.gate();
  const body = planOf(`objective: '${shop.tag}${gate.wait}[write a.txt 1]'`);
  const run = await shop.module(body, { background: true });
  await eventually(async () => expect((await shop.task('a')).status).toBe('in_progress'));
  await shop.call('jobs.cancel', { job_id: run.job_id });
  await shop.result(run);
  gate.open();
  expect((await shop.rerun(run)).output).toMatchObject([{ plan: 'p', status: 'done' }]);

  const others = await Promise.all([1, 2].map(() => shop.start({ name: 'flow.ts' })));
  expect(others.map(({ output: [{ plan, status }] }) => `${plan} ${status}`).sort()).toEqual(['p-2 done', 'p-3 done']);
  expect(shop.git('show', 'squad/p-3/result:a.txt')).toBe('1');
});

test('a blocked task is named, and is tried again in the rerun', async () => {
  const shop = workshop(squad);
  const mended = join(squad.scratch.home, `mended-${shop.tag}`);
  const run = await shop.module(planOf(`objective: '[write a.txt 1]', checks: ['test -e ${mended}'], rounds: 0`));
  expect(run.notices).toContainEqual(expect.stringContaining('not done: a (blocked)'));
  squad.write(mended, '');
  expect((await shop.rerun(run)).output).toMatchObject([{ status: 'done' }]);
});
