import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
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
  expect(stderr).toMatch(new RegExp(`will run.*\n  agent ${shop.tag} two.*\n  agent ${shop.tag} four[^\n]*\n$`));
  const again = JSON.parse(stdout);
  expect([code, again.output, again.retry_of]).toEqual([0, [run.output[0], '4', 'x\n'], run.job_id]);
  expect(shop.heard()).toEqual(['one at number', 'two', 'three', 'four after null', 'two', 'four after 2']);
  expect((await shop.show(again)).steps.map(({ kept }) => kept)).toEqual([true, false, true, false, true]);

  await shop.rerun(again);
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
