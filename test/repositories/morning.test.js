/** Reviewing, steering and shipping a plan. */

import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { project, statuses, UNATTENDED } from '../plans/fixture.js';
import { ownSquad, sharedSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { need, onPath } from '../support/tools.js';
import { refusal, workOf } from '../support/work.js';

const other = { protocol: 'acp', command: [process.execPath, programFile('mock')] };
const squad = sharedSquad({ config: { subagents: { other } } });
const work = workOf(squad);
const writing = (id, more) => ({ id, title: `Add ${id}`, objective: `[write ${id}.txt ${id}]`, ...more });
const steer = (repo, action) => repo.call('plans.steer', { plan: 'p', action });
const ship = (repo, options) => repo.call('plans.apply', { plan: 'p', ...options });
const files = (repo, commit = 'squad/p/result') => repo.git('ls-tree', '--name-only', commit).split('\n').slice(1);

/** A plan whose tasks are all merged, in this order. */
async function finished(tasks, repo = project(squad)) {
  for (const task of tasks) {
    await repo.add([task], UNATTENDED);
    await repo.settled();
  }
  return repo;
}

describe.concurrent('taking work out', () => {
  test('drop leaves no trace of a task in what is shipped, and reopen does it anew', async ({ expect }) => {
    const repo = await finished([
      writing('a'),
      writing('b'),
      writing('c', { title: undefined, objective: 'write c. Now [write c.txt c]' }),
    ]);
    expect((await repo.run(['tasks', 'diff', 'p', '--stat'])).stdout).toMatch(
      /^Files changed \(3\):\n {2}a.txt \+1 -0/,
    );
    expect((await repo.json(['tasks', 'diff', 'p:b'])).changed_files).toEqual(['b.txt']);
    expect((await repo.decide('drop', 'b')).status).toBe('cancelled');
    await ship(repo, { commit: true });
    expect(repo.git('log', '--format=%B', '--name-only').split(/\n+/)).toEqual([
      'Write c',
      'c.txt',
      'Add a',
      'a.txt',
      'first',
      'README.md',
    ]);

    await repo.decide('reopen', 'b');
    await repo.settled();
    await repo.decide('drop', 'a');
    expect((await ship(repo, { commit: true })).commits.map(({ subject }) => subject)).toEqual([
      'Revert "Add a"',
      'Add b',
    ]);
    expect([files(repo, 'HEAD'), repo.git('status', '--short')]).toEqual([['b.txt', 'c.txt'], '']);
  });

  test('a task that began on the dropped work does not bring it back', async ({ expect }) => {
    const repo = await finished([writing('a')]);
    await repo.add([writing('b', { scope: ['b.txt'] })]);
    await repo.settled();
    await repo.decide('drop', 'a');
    expect((await repo.decide('accept', 'b')).status).toBe('done');
    expect(files(repo)).toEqual(['b.txt']);
  });

  test('is refused while other work builds on it', async ({ expect }) => {
    const repo = await finished([
      writing('a'),
      writing('b', { objective: '[write a.txt changed]' }),
      writing('c', { depends_on: ['b'] }),
    ]);
    await expect(repo.decide('drop', 'a')).rejects.toMatchObject(
      refusal('apply_conflict', 'the work of p:b builds on'),
    );
    await expect(repo.decide('drop', 'b')).rejects.toMatchObject(refusal('validation_error', 'depend on it: c'));
    expect([files(repo), Object.values(statuses(await repo.settled()))]).toEqual([
      ['a.txt', 'c.txt'],
      Array(3).fill('done'),
    ]);
  });

  test('is refused where another task made the same change', async ({ expect }) => {
    const repo = project(squad);
    await repo.add(['a', 'b'].map((id) => writing(id, { objective: `[write util.sh same] [write ${id}.txt 1]` })));
    await repo.settled();
    for (const id of ['a', 'b']) await repo.decide('accept', id);
    await expect(repo.decide('drop', 'a')).rejects.toThrow(/p:b builds on.*util.sh/);
  });

  test('undoes a task whose commit the user has reworded', async ({ expect }) => {
    const repo = await finished([writing('a'), writing('b')]);
    repo.git(
      'branch',
      '-f',
      'squad/p/result',
      repo.git('commit-tree', '-p', 'squad/p/result~', '-m', 'Better', 'squad/p/result^{tree}'),
    );
    await repo.decide('drop', 'b');
    expect(files(repo)).toEqual(['a.txt']);
  });

  test('cancelling the plan leaves the work that merged tasks build on', async ({ expect }) => {
    const repo = await finished([writing('a'), writing('b', { depends_on: ['a'] })]);
    await steer(repo, 'pause');
    await repo.decide('reopen', 'a');
    expect((await steer(repo, 'cancel')).summary).toContain('Blocked a');
    await ship(repo);
    expect(repo.git('status', '--short')).toBe('?? a.txt\n?? b.txt');
  });

  test('cancelling a reopened task takes out its earlier work, also from a checkout that has it', async ({
    expect,
  }) => {
    const repo = await finished([writing('a'), writing('b')]);
    await ship(repo);
    await steer(repo, 'pause');
    await repo.decide('reopen', 'b');
    expect((await ship(repo)).notices).toEqual([expect.stringContaining('b was reopened')]);
    await repo.run(['tasks', 'cancel', 'p:b']);
    await ship(repo);
    expect(repo.git('status', '--short')).toBe('?? a.txt');
  });

  test("what is applied is the branch as it stands, with the user's own commits", async ({ expect }) => {
    const repo = await finished([writing('a'), writing('b')]);
    repo.git('checkout', 'squad/p/result');
    repo.git('revert', '--no-edit', 'HEAD~');
    repo.commit('mine.txt', 'mine');
    await expect(repo.decide('drop', 'b')).rejects.toThrow('is checked out');
    repo.git('checkout', 'main');
    await ship(repo);
    expect(repo.git('status', '--short')).toBe('?? b.txt\n?? mine.txt');
  });
});

describe.concurrent('sync', () => {
  test('moves the result and its waiting tasks onto a newer commit, and ships nothing twice', async ({ expect }) => {
    const repo = project(squad);
    repo.write('scratch.txt', 'uncommitted');
    await finished([writing('a'), writing('b', { objective: '[write a.txt again]' })], repo);
    await ship(repo, { commit: true });
    await finished([writing('c')], repo);
    await repo.add([writing('d', { scope: ['d.txt'] })]);
    await repo.settled();
    repo.commit('newer.txt', 'newer');

    await steer(repo, 'sync');
    expect((await repo.decide('accept', 'd')).status).toBe('done');
    expect((await repo.json(['tasks', 'diff', 'p'])).changed_files).toEqual(['c.txt', 'd.txt']);
    await ship(repo, { commit: true });
    expect(repo.git('log', '--format=%s').split('\n')).toEqual([
      'Add d',
      'Add c',
      'Change newer.txt',
      'Add b',
      'Add a',
      'first',
    ]);
    expect(repo.git('status', '--short')).toBe('?? scratch.txt');
  });

  test('does not claim that another branch has what was committed before it', async ({ expect }) => {
    const repo = await finished([writing('a')]);
    repo.git('checkout', '-b', 'trial');
    const { commits } = await ship(repo, { commit: true });
    await steer(repo, 'sync');
    repo.git('checkout', 'main');
    await expect(ship(repo)).rejects.toMatchObject({
      hint: expect.stringContaining(`git merge ${commits[0].id.slice(0, 12)}`),
    });
  });

  test('names the task that conflicts, and changes nothing', async ({ expect }) => {
    const repo = await finished([writing('a'), writing('b')]);
    repo.commit('b.txt', 'mine');
    const before = repo.git('rev-parse', 'squad/p/result');
    await expect(steer(repo, 'sync')).rejects.toMatchObject({
      message: expect.stringMatching(/p:b conflicts.*b.txt/),
      hint: expect.stringContaining('drop p:b'),
    });
    expect(repo.git('rev-parse', 'squad/p/result')).toBe(before);
  });
});

describe.concurrent('a whole plan', () => {
  test('starts nothing while it is paused, and cancel stops what is left', async ({ expect }) => {
    const repo = project(squad);
    const [first, never] = [work.gate(), work.gate()];
    const tasks = [
      writing('a', { objective: `${first.wait} [write a.txt 1]` }),
      writing('b', { objective: never.wait, depends_on: ['a'] }),
    ];
    await repo.add(tasks, UNATTENDED);
    await expect.poll(async () => (await repo.task('a')).step, { timeout: 60_000 }).toBe('work');
    await repo.run(['tasks', 'pause', 'p']);
    first.open();
    expect(await repo.run(['tasks', 'wait', 'p'])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('p · paused'),
    });
    await repo.run(['tasks', 'resume', 'p']);
    expect((await repo.task('a', 170_000)).status).toBe('done');

    expect((await repo.run(['tasks', 'rm', 'p'])).stderr).toContain('still running');
    expect((await repo.run(['tasks', 'cancel', 'p', 'b'])).stderr).toContain('PLAN:TASK');
    expect((await repo.run(['tasks', 'cancel', 'p'])).stdout).toBe('Cancelled b.\n');
    expect([statuses(await repo.settled()), files(repo)]).toEqual([{ a: 'done', b: 'cancelled' }, ['a.txt']]);
  });

  test('that is finished says that nothing will run, and runs anew under another name or once removed', async ({
    expect,
  }) => {
    const repo = project(squad);
    const plan = { plan: 'p', defaults: { cli: 'mock', acceptance: ['ok'], accept: 'checks' }, tasks: [writing('a')] };
    const add = (...flags) => repo.run(['tasks', 'add', '-', ...flags], { input: JSON.stringify(plan) });
    await add();
    await repo.settled();
    expect((await add()).stderr).toMatch(/Nothing will run.*--name.*squad tasks rm p/);
    await add('--name', 'again');
    expect((await repo.run(['tasks', 'wait', 'again'])).code).toBe(0);

    const [, commit] = /git branch restored-p (\w+)/.exec((await repo.run(['tasks', 'rm', 'p'])).stderr);
    expect([repo.git('branch', '--list', 'squad/p/*'), repo.git('for-each-ref', '--points-at', commit) !== '']).toEqual(
      ['', true],
    );
    expect((await add()).stdout).toContain('Added 1 task');
    expect((await repo.settled()).a.status).toBe('done');
  });

  test('ends a wait for a question, or for a task to review, while others run or are paused', async ({ expect }) => {
    const repo = project(squad);
    const gate = work.gate();
    await repo.add([
      writing('slow', { objective: `${gate.wait} [write s.txt 1]` }),
      writing('asks', { objective: '[ask Tabs? | yes | no] [write a.txt 1]' }),
    ]);
    expect(await repo.run(['tasks', 'wait', 'p'])).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/asks +asks +mock +Tabs\?/),
    });
    await repo.run(['choices', 'resolve', (await repo.task('asks')).choice_id, 'yes']);
    const { plan } = await repo.call('plans.show', { plan: 'p', wait_ms: 170_000 });
    expect(plan).toMatchObject({ state: 'running', needs_you: ['asks'], counts: { needs_review: 1 } });
    gate.open();
  });
});

describe.concurrent('one task', () => {
  test('is accepted only at the commit that was seen', async ({ expect }) => {
    const repo = project(squad);
    await repo.add([writing('a')]);
    const seen = (await repo.settled()).a.commit;
    await repo.decide('revise', 'a', '[write a.txt other]');
    const { commit } = (await repo.settled()).a;
    expect(await repo.run(['tasks', 'accept', 'p:a', '--commit', seen])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not accepted'),
    });
    expect((await repo.json(['tasks', 'accept', 'p:a', '--commit', commit.slice(0, 8)])).status).toBe('done');
  });

  test('goes on in another CLI when it is reopened there, with its files', async ({ expect }) => {
    const repo = await finished([writing('a', { objective: '[write a.txt half] [fail invalid]' })]);
    expect((await repo.run(['tasks', 'reopen', 'p:a', '--cli', 'nonesuch'])).code).toBe(2);
    expect((await repo.run(['tasks', 'reopen', 'p:a', '--cli', 'other'])).code).toBe(0);
    const { a } = await repo.settled();
    expect([a.cli, a.status, repo.git('show', 'squad/p/result:a.txt')]).toEqual(['other', 'done', 'half']);
    expect((await work.prompts(a))[0]).toMatch(/take this work over.*Files changed so far:\na.txt/s);
  });

  test('can be asked why after its merge, in the same conversation and with its files', async ({ expect }) => {
    const repo = await finished([writing('a')]);
    const answer = await repo.json(['send', 'p:a', '[shell cat a.txt; echo late > a.txt] [history]']);
    expect(answer).toMatchObject({
      state: 'completed',
      reply: expect.stringContaining('Task p:a'),
      notices: [expect.stringContaining('is merged')],
    });
    expect(repo.git('show', 'squad/p/result:a.txt')).toBe('a');
  });
});

describe('a draft', () => {
  /** A repository whose `remote` has its first commit, and a gh that notes how it is called. */
  function published(own, remote = 'origin') {
    const repo = project(own);
    const [bare, calls] = [`${repo.cwd}.${remote}.git`, join(own.scratch.root, 'gh')];
    own.git('clone', '--bare', repo.cwd, bare);
    repo.git('remote', 'add', remote, bare);
    const gh = `#!/bin/sh\n[ $2 = list ] && { test -e ${calls} && echo '[{"url":"https://example.invalid/1","headRepositoryOwner":{"login":"me"}}]' || echo '[]'; exit; }
echo "$@" > ${calls}; for word; do case $word in --body-file=*) cat "\${word#*=}" >> ${calls};; esac; done; echo https://example.invalid/1\n`;
    writeFileSync(join(own.scratch.bin, 'gh'), gh, { mode: 0o755 });
    return { repo, bare, call: () => readFileSync(calls, 'utf8') };
  }

  test("has the plan's work alone, signed as the user signs, and loses a task that is dropped", async ({
    expect,
    skip,
  }) => {
    const own = ownSquad();
    const { repo, bare, call } = published(own);
    const key = join(own.scratch.home, 'key');
    execFileSync(need(onPath('ssh-keygen'), 'ssh-keygen', skip), ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    repo.commit('private.txt', 'unpushed');
    const settings = {
      'gpg.format': 'ssh',
      'user.signingKey': key,
      'commit.gpgSign': 'true',
      'user.name': 'Test',
      'user.email': 'test@example.invalid',
    };
    for (const setting of Object.entries(settings)) repo.git('config', ...setting);
    await finished([writing('a', { title: 'Close <details>', acceptance: ['Fixes #1'] }), writing('b')], repo);

    expect((await ship(repo, { draft_pr: true })).status).toBe('draft_opened');
    const there = (...args) => own.git('-C', bare, ...args);
    expect(there('log', '--format=%B', '--name-only', 'squad/p/pr').split(/\n+/)).toEqual([
      'Add b',
      'b.txt',
      'Close <details>',
      'a.txt',
      'first',
      'README.md',
    ]);
    expect(there('cat-file', 'commit', 'squad/p/pr')).toContain('BEGIN SSH SIGNATURE');
    expect(call()).toMatch(/--base=main[\s\S]*### Close \\<details\\>\n- Fixes `#1`/);

    await repo.decide('drop', 'a');
    await ship(repo, { draft_pr: true });
    expect(there('log', '--format=%s', 'squad/p/pr')).toBe('Add b\nfirst');
    const theirs = there('commit-tree', '-p', 'squad/p/pr', '-m', 'Of a colleague', 'main^{tree}');
    there('branch', '-f', 'squad/p/pr', theirs);
    await expect(ship(repo, { draft_pr: true })).rejects.toThrow('commits that Squad did not push');
    expect(there('rev-parse', 'squad/p/pr')).toBe(theirs);
  });

  test('has no unpushed work that the user merged into the result or that a task moved, and can be emptied', async ({
    expect,
  }) => {
    const own = ownSquad();
    const { repo, bare, call } = published(own);
    const there = () => own.git('-C', bare, 'ls-tree', '--name-only', 'squad/p/pr');
    repo.commit('notes.txt', 'unpushed');
    await finished([writing('a')], repo);
    repo.commit('later.txt', 'unpushed too');
    for (const command of ['checkout squad/p/result', 'merge --no-edit main', 'checkout main'])
      repo.git(...command.split(' '));
    expect((await ship(repo, { draft_pr: true })).notices).toEqual([expect.stringContaining('left out of the draft')]);
    expect([there(), call()]).toEqual(['README.md\na.txt', expect.stringContaining('not on this branch')]);

    await finished([writing('b', { objective: '[shell mv notes.txt public.txt]' })], repo);
    await expect(ship(repo, { draft_pr: true })).rejects.toThrow(
      'in notes.txt that you had not committed or not pushed',
    );
    for (const id of ['b', 'a']) await repo.decide('drop', id);
    await ship(repo, { draft_pr: true });
    expect(there()).toBe('README.md');
  });

  test('goes to the fork, and asks to be merged upstream', async ({ expect }) => {
    const own = ownSquad();
    const { repo, bare, call } = published(own, 'upstream');
    const fork = `${repo.cwd}.fork.git`;
    own.git('init', '--bare', fork);
    for (const [remote, owner, path] of [
      ['origin', 'me', fork],
      ['upstream', 'them', bare],
    ]) {
      repo.git('config', `remote.${remote}.url`, `git@example.invalid:${owner}/tool.git`);
      repo.git('config', `url.${path}.insteadOf`, `git@example.invalid:${owner}/tool.git`);
    }
    await finished([writing('a')], repo);
    await ship(repo, { draft_pr: true });
    expect(call()).toMatch(/--head=me:squad\/p\/pr --base=main .* --repo=example.invalid\/them\/tool\n/);
    expect([fork, bare].map((path) => existsSync(join(path, 'refs/heads/squad/p/pr')))).toEqual([true, false]);
    expect((await ship(repo, { draft_pr: true })).status).toBe('draft_updated');
  });
});
