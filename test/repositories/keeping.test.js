/** No work is lost, on either side, in the repositories that people have. */

import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { project, statuses, UNATTENDED } from '../plans/fixture.js';
import { ownSquad, sharedSquad } from '../support/fixtures.js';
import { findNewGit, need, onPath } from '../support/tools.js';
import { makeRepository, refusal, workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);
const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const apply = (repo, { alias }, options) => repo.call('subagents.apply', { alias, ...options });

describe.concurrent('apply', () => {
  test('changes nothing when a folder of the user is in the way of a link', async ({ expect }) => {
    const repo = project(squad, { '.gitignore': 'node_modules/\n', 'app.js': 'old\n' });
    repo.write('node_modules/dep/index.js', 'dep');
    const job = await repo.work('[shell ln -s /elsewhere node_modules; echo new > app.js]');
    await expect(apply(repo, job)).rejects.toMatchObject(refusal('apply_conflict', 'node_modules/dep/index.js'));
    expect([repo.read('app.js'), repo.read('node_modules/dep/index.js'), repo.git('status', '--short')]).toEqual([
      'old\n',
      'dep',
      '',
    ]);
  });

  test("joins both sides' edits of one file, keeps its mode, and commits only the subagent's", async ({ expect }) => {
    const repo = project(squad, { 'a.txt': LINES, 'b.txt': 'b\n' });
    const job = await repo.work('please add a sixth line. It is needed [shell echo six >> a.txt]');
    repo.write('a.txt', `zero\n${LINES}`);
    chmodSync(join(repo.cwd, 'a.txt'), 0o600);
    repo.write('b.txt', 'staged\n');
    repo.git('add', 'b.txt');

    expect((await apply(repo, job)).status).toBe('applied');
    expect((await apply(repo, job, { commit: true })).commits).toMatchObject([{ subject: 'Add a sixth line' }]);
    expect([repo.read('a.txt'), statSync(join(repo.cwd, 'a.txt')).mode & 0o777]).toEqual([
      `zero\n${LINES}six\n`,
      0o600,
    ]);
    expect(repo.git('show', '--format=%B', '--stat')).toMatch(/^Add a sixth line\s+a.txt \| 1 \+\s+1 file/);
    expect(repo.git('status', '--short')).toBe('M a.txt\nM  b.txt');

    await work.send(job, 'Spell it out [shell sed -i.bak s/six/6/ a.txt; rm a.txt.bak]');
    await repo.run(['subagents', 'apply', job.alias, '-m', 'Use a digit']);
    expect([repo.git('log', '--format=%s'), repo.git('show', 'HEAD:a.txt')]).toEqual([
      'Use a digit\nAdd a sixth line\nfirst',
      `${LINES}6`,
    ]);
    expect((await apply(repo, job, { commit: true })).status).toBe('nothing_to_apply');
  });

  test('brings the work again after a stash, and leaves what the user has made of it', async ({ expect }) => {
    const repo = project(squad, { 'a.txt': LINES });
    const job = await repo.work('[shell echo six >> a.txt; echo new > new.txt]');
    await apply(repo, job);
    repo.git('stash', '-u');
    repo.commit('a.txt', `zero\n${LINES}`);
    expect((await apply(repo, job)).changed_files).toEqual(['a.txt', 'new.txt']);

    repo.write('new.txt', 'reworded\n');
    await work.send(job, '[write more.txt 1]');
    expect(await apply(repo, job)).toMatchObject({
      changed_files: ['more.txt'],
      notices: [expect.stringContaining('your version stays: new.txt')],
    });
    expect([repo.read('a.txt'), repo.read('new.txt')]).toEqual([`zero\n${LINES}six\n`, 'reworded\n']);
  });

  test('says that the checks had failed and that a hook was not run, and names a sparse checkout', async ({
    expect,
  }) => {
    const repo = project(squad, { 'in/a': 'a', 'out/b': 'b' });
    repo.write('.git/hooks/pre-commit', 'exit 1');
    const job = await repo.work('[write out/b changed]', { checks: ['false'], rounds: 0 });
    repo.git('sparse-checkout', 'set', 'in');
    await expect(apply(repo, job)).rejects.toThrow('sparse checkout leaves out out/b');
    repo.git('sparse-checkout', 'add', 'out');
    expect((await apply(repo, job, { commit: true })).notices).toEqual([
      expect.stringContaining('`false` failed'),
      'Your pre-commit hook was not run.',
    ]);
  });

  test('commits nothing of work that builds on uncommitted changes', async ({ expect }) => {
    const repo = project(squad);
    repo.write('draft.txt', 'private\n');
    const job = await repo.work('[shell echo more >> draft.txt; echo x > other.txt]');
    await expect(apply(repo, job, { commit: true })).rejects.toMatchObject(refusal('apply_conflict', 'not committed'));
    expect([repo.read('draft.txt'), repo.git('status', '--short')]).toEqual(['private\n', '?? draft.txt']);
  });
});

describe.concurrent('sync', () => {
  test("brings the checkout's news into a worktree, whose diff stays its own", async ({ expect }) => {
    const repo = project(squad);
    const job = await repo.work('[write mine.txt 1]');
    repo.commit('committed.txt', 'c');
    repo.write('uncommitted.txt', 'u');
    expect(await repo.run(['subagents', 'sync', job.alias])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('up to date'),
    });
    expect(await work.prompts(job)).toHaveLength(1);
    expect((await work.send(job, '[shell cat committed.txt uncommitted.txt]')).reply).toContain('cu');
    expect((await repo.call('subagents.diff', { alias: job.alias })).changed_files).toEqual(['mine.txt']);
    await apply(repo, job, { message: 'Mine' });
    expect(repo.git('log', '--format=%s', '--name-only', '-1')).toBe('Mine\n\nmine.txt');
  });

  test('keeps work that was only applied for a later commit, and lets go of what was committed', async ({ expect }) => {
    const repo = project(squad);
    const sync = () => repo.call('subagents.sync', { alias: job.alias });
    const job = await repo.work('Add one. Now [write one.txt 1]');
    await apply(repo, job);
    repo.commit('news.txt', 'news');
    await sync();
    await work.send(job, '[write one.txt improved]');
    await apply(repo, job, { commit: true });
    await sync();
    await work.send(job, 'Add two. Now [write two.txt 2]');
    await apply(repo, job, { commit: true });
    expect(repo.git('log', '-2', '--format=%s', '--name-only').split(/\n+/)).toEqual([
      'Add two',
      'two.txt',
      'Add one',
      'one.txt',
    ]);
    expect([repo.read('one.txt'), repo.git('status', '--short')]).toEqual(['improved', '']);

    repo.git('reset', '--hard', 'HEAD~2');
    expect(await apply(repo, job)).toMatchObject({
      changed_files: ['two.txt'],
      notices: [expect.stringContaining('does not have that commit')],
    });
  });

  test('hands a conflict to the subagent, and nothing is applied until it is resolved', async ({ expect }) => {
    const repo = project(squad, { 'a.txt': 'old\r\n' });
    const job = await repo.work("[shell printf 'theirs\\r\\n' > a.txt]");
    repo.commit('a.txt', 'mine\r\n');
    await expect(apply(repo, job)).rejects.toMatchObject({ hint: expect.stringContaining('squad subagents sync') });
    const turn = await repo.call('subagents.sync', { alias: job.alias });
    expect(turn.error).toMatchObject(refusal('check_failed', 'conflict markers: a.txt'));
    expect((await work.prompts(job))[1]).toContain('conflicts in a.txt');
    await expect(apply(repo, job)).rejects.toMatchObject(refusal('apply_conflict', 'conflict markers'));
    await work.send(job, '[shell echo both > a.txt]');
    await apply(repo, job);
    expect(repo.read('a.txt')).toBe('both\n');
  });
});

test.concurrent.for([
  ['a binary file', "printf '\\0a' > f", "printf '\\0b' > f", 'f.squad-conflict'],
  ['a change against a deletion', 'rm f', 'echo more >> f', 'f.squad-conflict'],
  ['a deletion against a change', 'echo more >> f', 'rm f', 'f.squad-conflict'],
  ['CRLF', "printf 'a\\r\\n' > f", "printf 'b\\r\\n' > f", 'conflict markers: f'],
])('a conflict in %s blocks its task until it has been dealt with', async ([, first, second, sign], { expect }) => {
  const repo = project(squad, { f: 'start\r\n' });
  await repo.add(
    [first, second].map((command, index) => ({ id: `t${index}`, objective: `[shell ${command}]`, rounds: 1 })),
  );
  await repo.settled();
  await repo.decide('accept', 't0');
  await repo.decide('accept', 't1');
  expect((await repo.settled()).t1).toMatchObject({ status: 'blocked', blocker: expect.stringContaining(sign) });

  await repo.decide('revise', 't1', '[shell echo settled > f; rm -f f.squad-conflict]');
  await repo.settled();
  expect((await repo.decide('accept', 't1')).status).toBe('done');
  expect([repo.git('ls-tree', '--name-only', 'squad/p/result'), repo.git('show', 'squad/p/result:f')]).toEqual([
    'f',
    'settled',
  ]);
});

test.concurrent.for([
  ['an edit', true, 'echo new > vendor/lib.txt'],
  [
    'a commit',
    true,
    'cd vendor; echo new > lib.txt; git -c user.name=a -c user.email=a@example.invalid commit -qam new',
  ],
  ['a file in one that is empty', false, 'echo new > vendor/lib.txt'],
])('%s in a submodule stops the job by name, and is kept', async ([, isFilled, command], { expect }) => {
  const setup = isFilled ? 'git -c protocol.file.allow=always submodule update --init' : undefined;
  const repo = project(squad, { 'squad.yml': JSON.stringify({ worktree: { setup } }) });
  makeRepository(squad, { 'lib.txt': 'old\n' }, `${repo.cwd}-lib`);
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', `${repo.cwd}-lib`, 'vendor');
  repo.git('commit', '-m', 'vendor');
  await repo.run(['trust']);
  expect((await repo.work('[write beside.txt 1]')).state).toBe('completed');

  const job = await repo.work(`[shell echo x > app.txt; ${command}]`);
  expect(job.error).toMatchObject(refusal('git_failed', 'submodule vendor'));
  await expect(apply(repo, job)).rejects.toMatchObject(refusal('apply_conflict', 'submodule vendor'));
  expect((await repo.call('subagents.discard', { alias: job.alias })).left_behind).toEqual(['vendor']);
  expect(readFileSync(join(job.worktree.path, 'vendor/lib.txt'), 'utf8')).toBe('new\n');
});

test('work on ignored paths is named and keeps its worktree; what tools and checks make does not', async ({
  expect,
}) => {
  const own = ownSquad();
  const repo = project(own, { '.gitignore': '*.csv\n*.log\nreports/\nnode_modules/\n' });
  const made = 'mkdir -p reports node_modules/x; echo 1 | tee results.csv reports/a.md node_modules/x/i.js';
  const job = await repo.work(`[shell ${made}]`);
  expect(job.worktree.left_behind).toEqual(['results.csv', 'reports/a.md']);
  expect((await repo.run(['subagents', 'apply', job.alias])).stderr).toContain('results.csv');
  const tasks = [
    { id: 'data', objective: '[shell echo 1 | tee data.csv a.txt]' },
    { id: 'plain', objective: '[shell mkdir node_modules; echo 1 | tee node_modules/i.js b.txt]' },
  ];
  await repo.add(tasks, { defaults: { accept: 'checks', checks: ['echo 1 > test.log'] } });
  const { data, plain } = await repo.settled();
  expect([data.left_behind, plain.left_behind, plain.path]).toEqual([['data.csv'], [], null]);
  expect((await repo.run(['tasks', 'apply', 'p'])).stderr).toContain(`${data.path}: data.csv`);

  const { kept } = await repo.json(['prune', '--older-than', '0']);
  expect(kept.map(({ reason }) => reason)).toEqual(
    expect.arrayContaining([expect.stringContaining('results.csv'), expect.stringContaining('data.csv')]),
  );
  expect([join(job.worktree.path, 'results.csv'), join(data.path, 'data.csv')].map(existsSync)).toEqual([true, true]);
});

test('discard prints a way back, no branch piles up, and pruning leaves the repository as it was', async ({
  expect,
}) => {
  const own = ownSquad();
  const repo = project(own);
  const [dropped, applied] = [await repo.work('[write a.txt 1]'), await repo.work('[write b.txt 1]')];
  writeFileSync(join(dropped.worktree.path, 'by-hand.txt'), 'mine');
  const { stdout } = await repo.run(['subagents', 'discard', dropped.alias]);
  await apply(repo, applied, { commit: true });
  await repo.add(
    [
      { id: 'a', objective: '[write c.txt 1]' },
      { id: 'b', objective: '[write d.txt 1]' },
    ],
    UNATTENDED,
  );
  await repo.settled();
  await repo.decide('drop', 'a');
  await repo.run(['tasks', 'apply', 'p', '--commit']);
  expect(repo.git('branch', '--format=%(refname:short)')).toBe('main\nsquad/p/result');

  const [, name, source] = /git branch (\S+) (\S+)/.exec(stdout);
  repo.git('branch', name, source);
  expect(repo.git('diff', '--name-only', `main...${name}`)).toBe('a.txt\nby-hand.txt');
  await expect
    .poll(
      async () =>
        (await repo.json(['prune', '--older-than', '0'])) && repo.git('for-each-ref', '--format=%(refname:short)'),
      { timeout: 60_000 },
    )
    .toBe(`main\n${name}`);
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test.concurrent('looking stores nothing, and a large untracked file is named instead of stored', async ({ expect }) => {
  const repo = project(squad);
  repo.write('dump.bin', 'x'.repeat(6_000_000));
  const job = await repo.work('[write a.txt 1]');
  expect(job.notices).toContainEqual(expect.stringMatching(/too large.*dump.bin/));
  expect(repo.git('ls-tree', '--name-only', job.worktree.branch)).toBe('README.md\na.txt');

  repo.write('new.txt', 'of the user');
  writeFileSync(join(job.worktree.path, 'later.txt'), 'by hand');
  const objects = repo.git('count-objects');
  expect((await repo.call('subagents.diff', { alias: job.alias })).diff).toContain('+by hand');
  const review = await repo.call('run', { cli: 'mock', agent: 'reviewer', task: 'Review' });
  expect(review.reply).toMatch(/for their size: dump.bin[\s\S]*\+of the user/);
  expect(repo.git('count-objects')).toBe(objects);
});

test.concurrent('a subagent is told where its copy is, gets the local files, and a change in the checkout is named', async ({
  expect,
}) => {
  const repo = project(squad, {
    '.gitignore': '.env*\n*.local.md\nconfig/\nnode_modules/\n',
    '.worktreeinclude': '\ufeff# local\r\n.env\r\nconfig/*.json\r\n',
    'app.txt': 'old',
  });
  const local = ['.env', 'config/dev.json', 'web/CLAUDE.local.md'];
  for (const path of [...local, '.env.other', 'node_modules/x/.env']) repo.write(path, path);
  const job = await repo.work(
    `[shell find . -type f ! -name '.git*' | sort; echo new > '${repo.cwd}/app.txt'] [instructions]`,
    { permission_profile: 'full' },
  );
  expect(job.reply).toContain(
    ['.env', '.worktreeinclude', 'app.txt', ...local.slice(1)].map((path) => `./${path}\n`).join(''),
  );
  expect(job.reply).toContain(`You work in ${job.worktree.path}`);
  expect(job.notices).toContainEqual(expect.stringMatching(/The checkout changed during the turn.*: app.txt\./));
  expect(job.worktree.changed_files).toEqual([]);
  expect(job.worktree.left_behind).toBeUndefined();
});

describe('a plan runs, and is committed, in a repository with', () => {
  const KINDS = {
    'a reftable and SHA-256'(own, skip) {
      own.env.PATH = `${need(findNewGit(), 'git 2.45', skip)}:${own.env.PATH}`;
      own.git('init', '--ref-format=reftable', '--object-format=sha256');
    },
    autocrlf(own) {
      own.git('init');
      for (const key of ['autocrlf', 'safecrlf']) own.git('config', `core.${key}`, 'true');
      return '\r\n';
    },
    'a shallow history'(own) {
      const origin = join(own.scratch.root, 'origin');
      makeRepository(own, undefined, origin)('commit', '--allow-empty', '-m', 'second');
      own.git('clone', '--depth=1', `file://${origin}`, '.');
    },
    LFS(own, skip) {
      own.env.PATH += `:${join(need(onPath('git-lfs'), 'git-lfs', skip), '..')}`;
      for (const command of ['init', 'lfs install --local', 'lfs track *.dat']) own.git(...command.split(' '));
    },
    'git-crypt'(own, skip) {
      own.git('init');
      execFileSync(need(onPath('git-crypt'), 'git-crypt', skip), ['init'], {
        cwd: own.work,
        env: own.env,
        stdio: 'ignore',
      });
      own.write('.gitattributes', '*.dat filter=git-crypt diff=git-crypt\n');
    },
  };

  test.for(Object.keys(KINDS))('%s', async (kind, { expect, skip }) => {
    const own = ownSquad();
    const eol = KINDS[kind](own, skip) ?? '\n';
    mkdirSync(join(own.work, 'data'));
    own.write('data/a.dat', `old${eol}`);
    own.git('add', '.');
    own.git('commit', '-m', 'data');
    const tasks = [
      { id: 'a', objective: '[shell echo new >> data/a.dat]', checks: ['grep old data/a.dat'] },
      { id: 'b', objective: '[shell echo b > b.dat]' },
    ];
    own.write(
      '../plan.yml',
      JSON.stringify({ plan: 'p', defaults: { cli: 'mock', accept: 'checks', acceptance: ['ok'] }, tasks }),
    );
    await own.run(['tasks', 'add', '../plan.yml']);
    expect(statuses(await own.json(['tasks', 'wait', 'p', '--until-rest']))).toEqual({ a: 'done', b: 'done' });
    expect((await own.json(['tasks', 'apply', 'p', '--commit'])).commits).toHaveLength(2);
    const read = (path) => readFileSync(join(own.work, path), 'utf8');
    expect([read('data/a.dat'), read('b.dat'), own.git('status', '--short')]).toEqual([
      `old${eol}new${eol}`,
      `b${eol}`,
      '',
    ]);
    expect(own.git('cat-file', 'blob', 'HEAD:b.dat') === 'b').toBe(!['LFS', 'git-crypt'].includes(kind));
  });
});
