import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stopKeeper } from '../../workers/keeper/keepers.ts';
import { sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';
import { project } from './fixture.js';

const squad = sharedSquad();
const work = workOf(squad);
const inWorktree = (repo, task, options) => repo.call('run', { cli: 'mock', worktree: true, task, ...options });

test("starts from the checkout as it is, leaves the user's index and files alone, and shows only its own changes", async () => {
  const repo = project(squad, { 'a.txt': 'one\n', 'src/keep.txt': 'x' });
  repo.git('checkout', '-b', 'feature');
  repo.git('commit', '--allow-empty', '-m', 'ahead');
  repo.write('a.txt', 'staged\n');
  repo.git('add', 'a.txt');
  repo.write('a.txt', 'edited\n');
  repo.write('scratch.txt', 'mine\n');
  const index = readFileSync(join(repo.cwd, '.git/index'));

  const job = await inWorktree(repo, '[shell cat ../a.txt ../scratch.txt; echo new > new.txt]', { cwd: 'src' });
  expect(job.reply).toContain('edited\nmine');
  expect(job.worktree).toMatchObject({
    changed_files: ['src/new.txt'],
    path: expect.stringContaining(squad.home.root),
  });
  expect(repo.git('rev-parse', `${job.worktree.base}~`)).toBe(repo.git('rev-parse', 'feature'));
  expect(
    (await squad.call('artifacts.get', { artifact_id: job.worktree.diff_artifact_id })).artifact.content,
  ).not.toContain('scratch');
  expect(readFileSync(join(repo.cwd, '.git/index'))).toEqual(index);
  expect(existsSync(join(repo.cwd, 'src/new.txt'))).toBe(false);

  const fromMain = await inWorktree(repo, '[shell cat a.txt; ls]', { base: 'main' });
  expect(fromMain.reply).toMatch(/^one\n(?!.*scratch)/s);
  await expect(inWorktree(repo, 'x', { base: '--all' })).rejects.toMatchObject(
    refusal('validation_error', 'no commit called'),
  );
});

test('copies and sets up first, commits neither, and runs no setup that is not trusted', async () => {
  const repo = project(squad, {
    '.gitignore': '.env\n',
    'squad.yml': 'worktree: {copy: [.env], setup: "mkdir deps && cp .env deps/made"}',
  });
  repo.write('.env', 'KEY=dummy\n');
  expect((await inWorktree(repo, '[shell ls]')).reply).not.toContain('deps');
  await repo.run(['trust']);
  const job = await inWorktree(repo, '[shell cut -d= -f1 deps/made > out.txt; cp .env settings.bak; git add -Af .]');
  expect(repo.git('show', `${job.worktree.branch}:out.txt`)).toBe('KEY');
  expect(job.worktree.changed_files).toEqual(['out.txt']);

  repo.write('squad.yml', 'worktree: {setup: "echo no network; exit 3"}');
  await repo.run(['trust']);
  expect((await inWorktree(repo, 'hi')).error).toMatchObject(refusal('git_failed', 'exited with 3: no network'));
});

test.concurrent.for([
  ['commits', 'git add . && git commit -m mine'],
  ['moves to another branch', 'git checkout -b other && git add . && git commit -m mine'],
  ['goes back to an earlier commit', 'git add . && git commit -m mine && git reset HEAD~'],
  ['removes .git', 'rm .git'],
  ['leaves a lock', 'touch "$(git rev-parse --git-path index.lock)"'],
])('the work is on its named branch when the subagent %s', async ([, command]) => {
  const repo = project(squad);
  repo.git('config', 'user.name', 'Test');
  repo.git('config', 'user.email', 'test@example.invalid');
  const { worktree } = await inWorktree(repo, `[shell echo 1 > one.txt; ${command}; echo 2 > two.txt]`);
  expect(repo.git('diff', '--name-only', 'main', worktree.branch)).toBe('one.txt\ntwo.txt');
});

test('a worktree that was deleted comes back from its branch', async () => {
  const job = await inWorktree(project(squad), '[write kept.txt yes]');
  rmSync(job.worktree.path, { recursive: true });
  await stopKeeper(squad.home, job.subagent_id);
  expect((await work.send(job, '[shell cat kept.txt]')).reply).toContain('yes');
});

test('one task is tried several ways from one snapshot, and one way is kept', async () => {
  const repo = project(squad, { 'crlf.txt': 'a\r\n' });
  repo.write('scratch.txt', 'mine');
  const task = "[shell printf 'b\\r\\n' >> crlf.txt; head -c 64 /dev/urandom > blob.bin; printf '\\0' >> blob.bin]";
  const { stdout } = await repo.run([
    'run',
    '--worktree',
    '--cli',
    Array(6).fill('mock').join(),
    '--alias',
    'way',
    '--json',
    task,
  ]);
  const ways = JSON.parse(stdout);
  expect(ways.map(({ state }) => state)).toEqual(Array(6).fill('completed'));
  expect(new Set(ways.map(({ worktree }) => worktree.base)).size).toBe(1);
  const [kept, dropped] = ways;

  expect((await repo.run(['subagents', 'diff', kept.alias])).stdout).toContain('+b\r\n');
  expect((await repo.run(['subagents', 'apply', kept.alias])).stdout).toContain('Applied 2 files');
  expect(readFileSync(join(repo.cwd, 'blob.bin'))).toEqual(readFileSync(join(kept.worktree.path, 'blob.bin')));
  expect((await repo.call('subagents.apply', { alias: kept.alias })).status).toBe('nothing_to_apply');
  expect(repo.read('crlf.txt')).toBe('a\r\nb\r\n');

  const refused = await repo.run(['subagents', 'apply', dropped.alias]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/Nothing was applied[\s\S]*blob.bin/) });
  await repo.run(['subagents', 'close', dropped.alias]);
  expect(existsSync(dropped.worktree.path)).toBe(true);
  await repo.run(['subagents', 'discard', dropped.alias]);
  expect([existsSync(dropped.worktree.path), repo.git('branch', '--list')]).toEqual([false, '* main']);
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(6);
});
