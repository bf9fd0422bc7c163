/** What a coordinator, or a person with git, does to a plan in mid-course. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';
import { project, statuses } from './fixture.js';

const squad = sharedSquad();
const work = workOf(squad);
const AUTO = { defaults: { accept: 'checks' } };

describe.concurrent('a blocked task', () => {
  test('is not accepted on evidence from before its checks were changed', async () => {
    const repo = project(squad);
    const a = { id: 'a', objective: '[write a.txt 1] [say Hello]', reviewer: 'mock', rounds: 0 };
    await repo.add([a]);
    expect((await repo.settled()).a.blocker).toContain('no verdict');
    await repo.add([{ ...a, checks: ['false'] }]);
    await expect(repo.decide('accept', 'a', 'I read it')).rejects.toThrow('only a task that has passed');
  });

  test('works on its new objective, though its old work would now pass', async () => {
    const repo = project(squad);
    await repo.add([{ id: 'a', objective: '[write a.txt old]', checks: ['false'], rounds: 0 }], AUTO);
    await repo.settled();
    await repo.add([{ id: 'a', objective: '[write a.txt new]' }], AUTO);
    await repo.decide('reopen', 'a');
    await repo.settled();
    expect(repo.git('show', 'squad/p/result:a.txt')).toBe('new');
  });

  test('that gains a dependency waits for it, and starts from its work', async () => {
    const repo = project(squad);
    const a = { id: 'a', objective: '[write a.txt 1]', checks: ['test -e tool'], rounds: 0 };
    await repo.add([a]);
    const { branch } = (await repo.settled()).a;
    await repo.add([
      { ...a, depends_on: 'tool' },
      { id: 'tool', objective: '[write tool 1]' },
    ]);
    expect((await repo.decide('reopen', 'a')).next_action).toBe('Waits for tool.');
    await repo.settled();
    await repo.decide('accept', 'tool');
    expect(await repo.task('a', 170_000)).toMatchObject({
      status: 'needs_review',
      packet: expect.stringContaining(`earlier try at it is on the branch ${branch}`),
    });
  });

  test('finishes the revision that was cut short, though half of it would pass', async () => {
    const repo = project(squad);
    const gate = work.gate();
    await repo.add([{ id: 'a', objective: '[write a.txt 1]', checks: ['test -e half'], rounds: 0 }], AUTO);
    const { path } = (await repo.settled()).a;
    await repo.decide('revise', 'a', `[write half 1] ${gate.wait} [write whole 1]`);
    await eventually(() => expect(existsSync(join(path, 'half'))).toBe(true));
    await repo.decide('block', 'a');
    gate.open();
    await repo.decide('reopen', 'a');
    expect((await repo.settled()).a).toMatchObject({ status: 'done', changed_files: ['a.txt', 'half', 'whole'] });
  });

  test('keeps the note that it was reopened with, and one packet, however often its first turn fails', async () => {
    const repo = project(squad);
    const a = { id: 'a', objective: '[write a.txt 1]' };
    await repo.add([a]);
    await repo.settled();
    await repo.decide('cancel', 'a');
    await repo.add([{ ...a, objective: '[fail 401]' }]);
    await repo.decide('reopen', 'a', 'Use tabs');
    await repo.settled();
    await repo.add([{ ...a, objective: '[fail 401]', agent: 'general' }]);
    await repo.decide('reopen', 'a');
    await repo.settled();
    await repo.add([{ ...a, agent: 'general' }]);
    await repo.decide('reopen', 'a');
    const { status, packet } = await repo.task('a', 170_000);
    expect([status, packet.match(/## Objective|Use tabs/g)]).toEqual(['needs_review', ['## Objective', 'Use tabs']]);
  });

  test('takes the role of its new agent', async () => {
    const repo = project(squad);
    const a = { id: 'a', objective: '[write a.txt 1]', checks: ['false'], rounds: 0 };
    await repo.add([a]);
    await repo.settled();
    await repo.add([{ ...a, agent: 'general' }]);
    // The mock obeys nothing in the message that hands a conversation over.
    await repo.decide('revise', 'a', 'Again');
    await repo.settled();
    await repo.decide('revise', 'a', '[instructions]');
    expect((await repo.settled()).a.report.summary).toContain('Do the task to its end');
  });

  test('that only reports is reviewed again when its report changes', async () => {
    const repo = project(squad);
    const verdict = (word, result) => JSON.stringify({ verdict: word, summary: 'So', answers: [{ id: 'A1', result }] });
    // The mock obeys the directive in the report that it is given to review.
    const reporting = (name, text) =>
      `[shell cat ${squad.write(join(squad.scratch.root, name), `[say ${text.replace(']', '\\]')}]`)}]`;
    const objective = reporting('first', verdict('revise', 'fail'));
    await repo.add([{ id: 'a', objective, expect_changes: false, reviewer: { cli: 'mock', rounds: 0 } }]);
    expect((await repo.settled()).a.evidence.review.result).toBe('fail');
    await repo.decide('revise', 'a', reporting('second', verdict('pass', 'pass')));
    expect((await repo.settled()).a.evidence.review.result).toBe('pass');
  });
});

test('the work of a closed subagent can be discarded, and a task that needed it starts anew', async () => {
  const repo = project(squad);
  const task = (id, depends_on) => ({ id, objective: `[write ${id} 1]`, depends_on });
  await repo.add([task('dropped'), task('merged'), task('redone'), task('after', 'dropped')]);
  const before = await repo.settled();
  await expect(repo.call('subagents.discard', { alias: 'dropped' })).rejects.toMatchObject({
    hint: expect.stringContaining('squad tasks cancel p:dropped'),
  });
  await repo.decide('cancel', 'dropped');
  await repo.decide('accept', 'merged');
  await repo.call('subagents.stop', { alias: 'redone', close: true });

  for (const alias of ['dropped', 'merged', 'redone']) {
    expect((await repo.run(['subagents', 'discard', alias])).stdout).toContain(`${alias}: discarded`);
    expect(existsSync(before[alias].path)).toBe(false);
  }
  expect([repo.git('worktree', 'list').split('\n').length, repo.merged()]).toEqual([1, ['merged']]);
  expect(await repo.settled()).toMatchObject({
    dropped: { status: 'cancelled', branch: null },
    merged: { status: 'done' },
    redone: { status: 'blocked', blocker: 'The work of redone was discarded.' },
    after: { next_action: expect.stringContaining('Reopen dropped') },
  });
  await repo.decide('reopen', 'redone');
  expect(await repo.task('redone', 170_000)).toMatchObject({
    status: 'needs_review',
    changed_files: ['redone'],
    packet: expect.not.stringContaining('earlier try'),
  });
});

describe.concurrent('the result', () => {
  test('has one base when a plan is added twice at once from a checkout that is being edited', async () => {
    const repo = project(squad);
    const adding = ['a', 'b', 'c'].map(async (id, index) => {
      await sleep(index * 10);
      repo.write('scratch.txt', id);
      return repo.add([{ id, objective: `[write ${id} 1]`, scope: id, rounds: 0 }], AUTO);
    });
    await Promise.all(adding);
    expect(statuses(await repo.settled())).toEqual({ a: 'done', b: 'done', c: 'done' });
  });

  test('comes back if its branch is deleted, and is not built on if it was moved back', async () => {
    const repo = project(squad);
    await repo.add(['a', 'b', 'c'].map((id) => ({ id, objective: `[write ${id} 1]` })));
    await repo.settled();
    await repo.decide('accept', 'a');
    repo.git('branch', '-D', 'squad/p/result');
    await repo.decide('accept', 'b');
    expect(repo.merged()).toEqual(['a', 'b']);
    const head = repo.git('rev-parse', 'squad/p/result');
    repo.git('branch', '-f', 'squad/p/result', 'main');
    expect((await repo.decide('accept', 'c')).blocker).toContain(`git branch -f squad/p/result ${head}`);
  });

  test('takes a task whose index is stale and locked, as a killed git leaves it', async () => {
    const repo = project(squad);
    await repo.add(['a', 'b'].map((id) => ({ id, objective: `[write ${id} 1]` })));
    const { b } = await repo.settled();
    squad.git('-C', b.path, 'read-tree', 'main');
    squad.write(squad.git('-C', b.path, 'rev-parse', '--git-path', 'index.lock'));
    for (const id of ['a', 'b']) await repo.decide('accept', id);
    expect(repo.merged()).toEqual(['a', 'b']);
  });

  test('is applied whole again after the user has stashed it', async () => {
    const repo = project(squad);
    await repo.add([{ id: 'a', objective: '[write a 1]' }], AUTO);
    await repo.settled();
    await repo.call('plans.apply', { plan: 'p' });
    repo.git('stash', '--include-untracked');
    await repo.add([{ id: 'b', objective: '[write b 1]' }], AUTO);
    await repo.settled();
    expect((await repo.call('plans.apply', { plan: 'p' })).changed_files).toEqual(['a', 'b']);
  });
});
