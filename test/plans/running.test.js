import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { outsideScope } from '../../engine/plans/scope.ts';
import { isAlive } from '../../workers/processes/tree.ts';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';
import { project, statuses } from './fixture.js';

const squad = sharedSquad();
const work = workOf(squad);
const AUTO = { defaults: { accept: 'checks' } };

describe.concurrent('evidence', () => {
  test('a failed check goes back with its output, for a bounded number of rounds, and holds up only dependents', async () => {
    const repo = project(squad);
    // The mock obeys the directive that it finds in the check's output.
    const mending = 'test -e fixed || { printf "[%s fixed 1]" write; exit 1; }';
    await repo.add(
      [
        { id: 'mended', objective: '[write a.txt 1]', checks: [mending, 'touch litter'] },
        {
          id: 'liar',
          objective: '[write b.txt 1] [say {"outcome": "done"}]',
          checks: ['test ! -e b.txt || { echo broken; exit 4; }'],
          rounds: 1,
        },
        { id: 'idle', objective: '[say All done.]', rounds: 0 },
        { id: 'survey', objective: '[say Found it.]', expect_changes: false, checks: ['true'] },
        { id: 'toolless', objective: '[write c.txt 1]', checks: ['no-such-program'] },
        { id: 'after', objective: 'x', depends_on: ['liar'] },
      ],
      AUTO,
    );
    const tasks = await repo.settled();
    expect(statuses(tasks)).toEqual({
      mended: 'done',
      liar: 'blocked',
      idle: 'blocked',
      survey: 'done',
      toolless: 'blocked',
      after: 'todo',
    });
    expect(tasks.mended.changed_files).toEqual(['a.txt', 'fixed']);
    expect(tasks.liar.evidence).toMatchObject({
      result: 'fail',
      checks: [{ exit_code: 4, output: 'broken\n', commit: repo.git('rev-parse', tasks.liar.branch) }],
    });
    expect(await work.prompts(tasks.liar)).toHaveLength(2);
    expect(tasks.idle).toMatchObject({
      blocker: expect.stringContaining('Nothing was changed'),
      report: { outcome: 'unstated', summary: 'All done.' },
    });
    expect([tasks.toolless.evidence.result, (await work.prompts(tasks.toolless)).length]).toEqual(['could_not_run', 1]);
    expect(tasks.after.next_action).toBe('Waits for liar (blocked).');
    await expect(repo.decide('accept', 'liar')).rejects.toThrow('only a task that has passed');

    await repo.add([{ id: 'toolless', objective: '[write c.txt 1]', checks: ['true'] }], AUTO);
    await repo.decide('reopen', 'toolless');
    expect((await repo.settled()).toolless.status).toBe('done');
    expect(repo.merged()).toEqual(['mended', 'toolless']);
  });

  test('a report of "completed" is done, and one that admits a gap waits though its checks pass', async () => {
    const repo = project(squad);
    const task = (id, outcome) => ({ id, objective: `[write ${id} 1] [say ${JSON.stringify({ outcome })}]` });
    await repo.add([task('whole', 'Completed'), task('half', 'mostly done')], AUTO);
    expect(await repo.settled()).toMatchObject({
      whole: { status: 'done', report: { outcome: 'done' } },
      half: { status: 'needs_review', next_action: expect.stringContaining('has not finished') },
    });
  });

  test('the scope catches strays, renames and links', async () => {
    const repo = project(squad, { 'lib/old.js': 'x', 'src/a.js': 'x' });
    const objective =
      '[shell git mv lib/old.js src/new.js; ln -s ../lib src/link; ln -s a.js src/fine; touch srcs.txt]';
    await repo.add([{ id: 'a', objective, scope: './src/', rounds: 0 }]);
    expect((await repo.settled()).a.evidence.outside_scope).toEqual([
      'lib/old.js',
      'src/link (a link to ../lib)',
      'srcs.txt',
    ]);
    const paths = ['app/[id]/page.ts', 'docs/.hidden.md', 'docs/a.txt', 'test/gen/x.js', 'test/y.js'].map((path) => ({
      path,
    }));
    expect(outsideScope(['app/[id]', 'docs/*.md', 'test', '!test/gen'], paths)).toEqual([
      'docs/a.txt',
      'test/gen/x.js',
    ]);
  });

  test('a check that is killed fails with the exit code that a shell would show', async () => {
    const repo = project(squad);
    await repo.add([{ id: 'a', objective: '[write a.txt 1]', checks: ['kill -9 $$'], rounds: 0 }], AUTO);
    expect((await repo.settled()).a.blocker).toContain('failed (exit 137)');
  });

  test('a reviewer that only prints a banner gives no verdict, which the coordinator may overrule with a note', async () => {
    const repo = project(squad);
    await repo.add([{ id: 'a', objective: '[write a.txt 1] [say Welcome!]', reviewer: 'mock' }], AUTO);
    expect((await repo.settled()).a).toMatchObject({
      status: 'blocked',
      evidence: { review: { result: 'could_not_run' } },
    });
    await expect(repo.decide('accept', 'a')).rejects.toThrow('no pass from its reviewer');
    expect(await repo.decide('accept', 'a', 'I read it')).toMatchObject({ status: 'done', reviewed_by: 'user' });
  });

  test("a scorecard stands while nothing changes, and scores a project's own rubric", async () => {
    const questions = Array.from({ length: 100 }, (_, n) => `Question ${n}?`);
    const verdict = {
      verdict: 'revise',
      summary: 'Not yet',
      answers: [
        { id: 'A1', result: 'fail', note: 'It does not' },
        { id: 'R100', result: 'partial' },
      ],
    };
    const repo = project(squad, { '.squad/rubric.yml': JSON.stringify({ version: 7, questions }) });
    // Only a reviewer is handed the diff, and so this directive.
    const line = `[say ${JSON.stringify(verdict).replace(']', '\\]')}]`;
    squad.write(join(repo.cwd, '../verdict.txt'), line);
    await repo.add([
      { id: 'a', objective: `[shell cp '${repo.cwd}/../verdict.txt' a.txt]`, reviewer: { cli: 'mock', rounds: 2 } },
    ]);
    const { a } = await repo.settled();
    expect(a).toMatchObject({
      status: 'blocked',
      evidence: { review: { result: 'fail', rubric: '7', score: { points: 0.5, maximum: 100 } } },
    });
    expect((await work.prompts(a)).at(-1)).toMatch(/reviewer sent your work back[\s\S]*It does not/);
    const jobs = await repo.list('jobs.list', {});
    expect(jobs.filter(({ kind, alias }) => kind === 'turn' && alias.includes('review'))).toMatchObject([
      { profile: 'readonly' },
    ]);
  });
});

describe.concurrent('acceptance', () => {
  test('catches two tasks that conflict, and two that pass alone but fail together', async () => {
    const repo = project(squad, { 'same.txt': 'base\n' });
    const tasks = {
      one: '[write same.txt one]',
      two: '[write same.txt two]',
      left: '[write left 1]',
      right: '[write right 1]',
    };
    await repo.add(
      Object.entries(tasks).map(([id, objective]) => ({ id, objective, rounds: 0 })),
      { checks: ['! ls left right'] },
    );
    await repo.settled();
    for (const id of ['one', 'left']) expect((await repo.decide('accept', id)).status).toBe('done');
    expect((await repo.decide('accept', 'right')).blocker).toContain(
      'Together with the work accepted before it, `! ls left right` failed',
    );
    expect(await repo.run(['tasks', 'accept', 'p:two'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('conflicts with work that was accepted before it, in same.txt'),
    });
    expect(repo.merged()).toEqual(['one', 'left']);

    await repo.decide('revise', 'two', 'Leave it');
    expect((await repo.settled()).two.blocker).toContain('conflict markers: same.txt');
    await repo.decide('revise', 'two', '[write same.txt both]');
    expect((await repo.settled()).two).toMatchObject({ status: 'needs_review', changed_files: ['same.txt'] });
    await repo.decide('accept', 'two');
    expect([repo.merged(), repo.git('show', 'squad/p/result:same.txt')]).toEqual([['one', 'left', 'two'], 'both']);
  });

  test('applies without overwriting, and a done task can be reopened', async () => {
    const repo = project(squad, { 'a.txt': 'old' });
    await repo.add([{ id: 'a', objective: '[shell echo more >> a.txt] [write b.txt 1]' }], AUTO);
    const { a } = await repo.settled();
    repo.write('a.txt', 'mine');
    await expect(repo.call('plans.apply', { plan: 'p' })).rejects.toMatchObject({ code: 'apply_conflict' });
    expect([repo.read('a.txt'), existsSync(join(repo.cwd, 'b.txt'))]).toEqual(['mine', false]);
    repo.git('checkout', 'a.txt');
    await repo.call('plans.apply', { plan: 'p' });

    await expect(repo.decide('revise', 'a', 'x')).rejects.toThrow('done, so it cannot become in_progress');
    await repo.decide('reopen', 'a');
    expect((await repo.settled()).a.subagent_id).not.toBe(a.subagent_id);
    await repo.call('plans.apply', { plan: 'p' });
    expect(repo.read('a.txt')).toBe('oldmore\nmore\n');
  });

  test("a draft holds none of the user's scratch files, and a failed gh is read back, not repeated", async () => {
    const repo = project(squad);
    const [remote, opened] = [`${repo.cwd}.git`, `${repo.cwd}.pr`];
    squad.git('clone', '--bare', repo.cwd, remote);
    repo.git('remote', 'add', 'origin', remote);
    repo.write('scratch.txt', 'scratch');
    const gh = `#!/bin/sh\nif [ "$2" = create ]; then echo "$@" >> '${opened}'; exit 1; fi\n[ -e '${opened}' ] && echo '[{"url":"https://example.invalid/1"}]' || echo '[]'\n`;
    writeFileSync(join(squad.scratch.bin, 'gh'), gh, { mode: 0o755 });
    await repo.add([{ id: 'a', objective: '[write a.txt 1]' }], AUTO);
    await repo.settled();
    for (let times = 0; times < 2; times++)
      expect((await repo.run(['tasks', 'apply', 'p', '--draft-pr'])).stdout).toBe('https://example.invalid/1\n');
    expect(readFileSync(opened, 'utf8')).toMatch(/^pr create --draft --head=squad\/p\/pr [^\n]*\n$/);
    expect(squad.git('-C', remote, 'log', '--name-only', '--format=', '--all').split(/\n+/).sort()).toEqual([
      'README.md',
      'a.txt',
    ]);

    await repo.add([{ id: 'b', objective: '[write scratch.txt edited]' }], AUTO);
    await repo.settled();
    expect((await repo.run(['tasks', 'apply', 'p', '--draft-pr'])).stderr).toContain('pushing it would publish them');
  });
});

describe.concurrent('scheduling', () => {
  test('keeps overlapping scopes and shared resources apart, and lets the rest run', async () => {
    const repo = project(squad);
    const gate = work.gate();
    const task = (id, more) => ({ id, objective: `${gate.wait} [write src/${id}/x 1]`, ...more });
    await repo.add(
      [
        task('a', { scope: 'src/a', resources: 'db' }),
        task('b', { scope: 'src/**' }),
        task('c', { scope: 'src/c', resources: 'db' }),
        task('d', { scope: 'src/d' }),
      ],
      AUTO,
    );
    const { tasks } = await eventually(async () => {
      const plan = await repo.call('plans.show', { plan: 'p' });
      expect(plan.tasks[3].status).toBe('in_progress');
      return plan;
    });
    expect(tasks.map(({ next_action }) => next_action)).toEqual([
      'Its subagent is at work.',
      'Waits for a, whose scope overlaps.',
      'Waits for a, which holds db.',
      'Its subagent is at work.',
    ]);
    gate.open();
    expect(Object.values(statuses(await repo.settled()))).toEqual(Array(4).fill('done'));
  });

  test('a question stops the wait, a cancel stops a check, and a budget blocks', async () => {
    const repo = project(squad);
    const child = work.child();
    await repo.add(
      [
        { id: 'asks', objective: '[ask Which? | a | b] [write a.txt 1]' },
        { id: 'hangs', objective: '[write b.txt 1]', checks: [child.command] },
        { id: 'dear', objective: '[usage 500 0 0]', budget: { tokens: 400 } },
      ],
      AUTO,
    );
    const pid = await child.pid();
    expect((await repo.decide('cancel', 'hangs')).status).toBe('cancelled');
    expect(isAlive(pid)).toBe(false);
    const { asks, dear, hangs } = await repo.settled();
    expect(dear.blocker).toMatch(/used 5\d\d of its 400 tokens/);
    expect(repo.git('show', `${hangs.branch}:b.txt`)).toBe('1');
    await squad.call('choices.resolve', { choice_id: (await work.show(asks)).choice.choice_id, selected: 'a' });
    expect((await repo.settled()).asks.status).toBe('done');
  });
});
