/** An upgrade under a stack of the first release that is still at work. That release is built from the repository's history. */
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keys } from '../../engine/store/keys.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { projectRoot } from '../support/scratch.js';
import { makeRepository, workOf } from '../support/work.js';

const FORMAT_1 = '5b92c79';
const isInHistory = spawnSync('git', ['cat-file', '-e', FORMAT_1], { cwd: projectRoot }).status === 0;

function buildFirstRelease({ scratch }) {
  const directory = join(scratch.root, 'first-release');
  mkdirSync(directory);
  const input = execFileSync('git', ['archive', FORMAT_1], { cwd: projectRoot, maxBuffer: 2 ** 28 });
  execFileSync('tar', ['-x'], { cwd: directory, input });
  symlinkSync(join(projectRoot, 'node_modules'), join(directory, 'node_modules'));
  execFileSync(process.execPath, ['scripts/build.js'], { cwd: directory, env: scratch.env });
  return { file: join(directory, 'dist/squad.cjs') };
}

test.skipIf(!isInHistory)(
  'a format-1 stack with running, waiting and parked jobs and a plan is taken over, and all of it finishes',
  async () => {
    const squad = ownSquad({ config: { limits: { concurrency: 2, spares: 0 } } });
    const old = buildFirstRelease(squad);
    const gate = workOf(squad).gate();
    makeRepository(squad);
    const parked = await squad.json(['run', '--cli', 'mock', '[choice Colour? | red | blue]'], old);
    const task = (id, objective, depends_on) => ({
      id,
      objective,
      depends_on,
      cli: 'mock',
      acceptance: ['done'],
      accept: 'checks',
    });
    const tasks = [task('a', `${gate.wait} [write a.txt 1]`), task('b', '[write b.txt 2]', ['a'])];
    await squad.run(
      ['tasks', 'add', squad.write(join(squad.scratch.root, 'plan.json'), JSON.stringify({ plan: 'p', tasks }))],
      old,
    );
    const waiter = squad.start(['run', '--cli', 'mock', '--alias', 'long', `${gate.wait} remember 42`], old);
    await eventually(() => expect(squad.mockLog('prompt')).toHaveLength(3));
    const behind = await squad.json(['send', 'long', '--background', '[history]'], old);
    const inLine = [];
    for (const word of ['first', 'second'])
      inLine.push(await squad.json(['run', '--cli', 'mock', '--background', word], old));

    // Looking at the status must leave the old workers a store that they can use.
    expect((await squad.json(['status'])).jobs).toMatchObject({ running: 2, queued: 3, parked: 1 });
    expect((await squad.json(['jobs', 'ls'], old)).length).toBe(6);

    await squad.run(['choices', 'resolve', parked.choices[0].choice_id, 'blue']);
    expect(await (await squad.engine()).store.plain(keys.format)).toBe('2');
    // The old command is told how to go on, and does not wait for ever.
    expect(await waiter.ended).toMatchObject({ code: 5, stderr: expect.stringContaining('squad wait job_') });
    expect((await squad.json(['jobs', 'ls'], old)).error.message).toContain('has format 2');

    gate.open();
    expect(await squad.json(['wait', ...[parked, behind, ...inLine].map(({ job_id }) => job_id)])).toMatchObject([
      { reply: expect.stringContaining('Answer: blue') },
      { reply: expect.stringContaining('remember 42') },
      { reply: 'mock: first' },
      { reply: 'mock: second' },
    ]);
    expect(await squad.json(['tasks', 'wait', 'p'])).toMatchObject([{ status: 'done' }, { status: 'done' }]);
    expect(squad.git('show', 'squad/p/result:a.txt', 'squad/p/result:b.txt')).toBe('12');
    expect(squad.mockLog('prompt').filter(({ text }) => text.includes('remember 42'))).toHaveLength(1);
  },
);
