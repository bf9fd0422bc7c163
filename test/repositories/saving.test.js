/** Work that git refuses to commit is neither reported as no change nor thrown away. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { ownSquad, sharedSquad } from '../support/fixtures.js';
import { workshop } from '../workflows/fixture.js';

const squad = sharedSquad({ env: { MY_API_KEY: 'dummy-key-7f3a91' }, config: { env: { allow: ['MY_*'] } } });
const WRITE_BOTH = '[write a.txt 1] [write bad.lock 2] [say written]';

/** A repository whose filter fails on every `.lock` file, and prints a secret and much else as it does. */
function picky() {
  const shop = workshop(squad, { '.gitattributes': '*.lock filter=picky\n' });
  shop.git('config', 'filter.picky.clean', 'echo "no lock for $MY_API_KEY" >&2; seq 500 >&2; exit 1');
  shop.git('config', 'filter.picky.required', 'true');
  const waiting = async ({ alias }) => (await shop.call('inbox')).worktrees.filter((entry) => entry.alias === alias);
  return { ...shop, waiting };
}

describe.concurrent('a turn whose worktree cannot be saved', () => {
  test.for([
    ['without checks', []],
    ['with checks', ['true']],
  ])('fails %s, and a follow-up that mends the cause gives all the work', async ([, checks], { expect }) => {
    const repo = picky();
    const job = await repo.work(WRITE_BOTH, { checks });
    expect(job).toMatchObject({ state: 'failed', attempts: 1, reply: 'written', error: { code: 'git_failed' } });
    expect(job.error.message).toContain(job.worktree.path);
    expect(job.error.message).toContain('bad.lock');
    const { stderr } = await repo.run(['wait', job.job_id]);
    expect(stderr).not.toMatch(/0 files|discard/);
    expect(JSON.stringify([job, await repo.call('jobs.logs', { job_id: job.job_id })])).not.toContain('dummy-key');
    expect(await repo.waiting(job)).toHaveLength(1);

    const mended = await repo.call('send', { alias: job.alias, message: '[shell rm bad.lock]' });
    expect(mended).toMatchObject({ state: 'completed', worktree: { changed_files: ['a.txt'] } });
    expect(mended.worktree.save_error).toBeUndefined();
    const heard = squad.mockLog('prompt').map(({ text }) => text);
    expect(heard.find((text) => text.includes(job.worktree.path) && text.startsWith('[shell rm'))).toContain(
      'bad.lock: clean filter',
    );
    const { notices } = await repo.call('subagents.apply', { alias: job.alias });
    expect(repo.git('status', '--short')).toBe('?? a.txt');
    expect([mended.notices, notices]).toEqual([
      checks.map(() => expect.stringContaining('ended before its checks ran')),
      checks.map(() => 'Its checks have not run: `true`.'),
    ]);
  });

  test('waits again after an apply, until a follow-up takes its change back', async ({ expect }) => {
    const repo = picky();
    const job = await repo.work('[write a.txt 1]');
    const send = (message) => repo.call('send', { alias: job.alias, message });
    await repo.call('subagents.apply', { alias: job.alias });
    expect(await send('[write bad.lock 2]')).toMatchObject({ state: 'failed' });
    expect(await repo.waiting(job)).toHaveLength(1);
    expect(await send('[shell rm bad.lock]')).toMatchObject({ state: 'completed' });
    expect(await repo.waiting(job)).toEqual([]);
  });

  test('can be applied once the user has mended the cause', async ({ expect }) => {
    const repo = picky();
    const job = await repo.work('[write first.txt 0]');
    await repo.call('send', { alias: job.alias, message: WRITE_BOTH });
    repo.git('config', 'filter.picky.clean', 'cat');
    repo.git('config', 'filter.picky.smudge', 'cat');
    for (const status of ['applied', 'nothing_to_apply'])
      expect(await repo.call('subagents.apply', { alias: job.alias })).toMatchObject({ status, notices: [] });
    expect([repo.read('a.txt'), repo.read('bad.lock')]).toEqual(['1', '2']);
    expect(await repo.waiting(job)).toEqual([]);
    expect((await repo.result(job)).worktree.changed_files).toEqual(['a.txt', 'bad.lock', 'first.txt']);
    expect(repo.git('show', `${job.worktree.branch}:a.txt`)).toBe('1');
    repo.git('gc', '--quiet', '--prune=now');
    const later = await repo.call('send', { alias: job.alias, message: '[write later.txt 3]' });
    expect((await repo.call('subagents.apply', { alias: later.alias })).changed_files).toEqual(['later.txt']);
  });

  test('is discarded with its path, and no way back that would bring nothing', async ({ expect }) => {
    const repo = picky();
    const job = await repo.work(WRITE_BOTH);
    const { stdout, stderr } = await repo.run(['subagents', 'discard', job.alias]);
    expect(stdout).not.toContain('git branch');
    expect(stderr).toContain(`Only ${job.worktree.path} has it`);
    expect(readFileSync(join(job.worktree.path, 'a.txt'), 'utf8')).toBe('1');
  });

  test('is reviewed with a notice that the reviewer got no diff', async ({ expect }) => {
    const repo = picky();
    const job = await repo.work(WRITE_BOTH);
    const review = await repo.call('run', { cli: 'mock', task: 'Review it', review_of: job.alias });
    expect(review.notices).toContainEqual(expect.stringContaining('It was given no diff'));
  });

  test('fails the step of a workflow, which keeps the worktree', async ({ expect }) => {
    const shop = picky();
    const run = await shop.script(`await agent('${WRITE_BOTH}', { isolation: 'worktree' })`);
    expect(run).toMatchObject({ state: 'failed', error: { code: 'steps_failed' } });
    const { worktree, alias } = await shop.result((await shop.show(run)).steps[0]);
    expect(await shop.waiting({ alias })).toHaveLength(1);
    expect(readFileSync(join(worktree.path, 'a.txt'), 'utf8')).toBe('1');
  });

  test("blocks a plan's task with git's message", async ({ expect }) => {
    const repo = picky();
    await repo.add([{ id: 'a', objective: WRITE_BOTH, checks: ['true'] }]);
    const { a } = await repo.settled();
    expect(a.status).toBe('blocked');
    expect(JSON.stringify(a.blocker)).toContain('bad.lock');
    expect(await repo.run(['tasks', 'diff', 'p:a'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('bad.lock'),
    });
    const { stdout, stderr } = await repo.run(['tasks', 'rm', 'p']);
    expect(stdout + stderr).toContain(`only ${a.path} has that`);
    expect(stdout + stderr).toContain('git branch restored-a-');
  });
});

test.concurrent("a worktree waits after a workflow's command has written what git fails on", async ({ expect }) => {
  const shop = picky();
  await shop.module("await subagent({ worktree: true, alias: 'by-shell' }).sh('echo 1 > bad.lock');");
  expect(await shop.waiting({ alias: 'by-shell' })).toMatchObject([{ notices: [expect.stringContaining('bad.lock')] }]);
});

test.concurrent('names that git does not take are left behind, and keep their worktree', async ({ expect }) => {
  const shop = workshop(squad, { 'src/a.js': '1', 'old/README': '1' });
  const write = (...paths) => paths.map((path) => `mkdir -p $(dirname ${path}); echo 1 > ${path}`).join('; ');
  const odd = ['git~1', 'upper/.Git/notes', 'deep/alone/.git/HEAD', 'beside/.git/HEAD', 'beside/f', 'src/.git'];
  const far = ['old/.git/HEAD', "$(printf 'caf\\351')/.git/HEAD"];
  const job = await shop.work(`[shell ${write(...odd, ...far, 'src/a.js', 'node_modules/x/.git/HEAD')}]`, {
    checks: [write('by-check/.git/HEAD')],
  });
  const named = [
    'beside/.git/',
    'caf\ufffd/.git/',
    'deep/alone/.git/',
    'git~1',
    'old/.git/',
    'src/.git',
    'upper/.Git/notes',
  ];
  expect([job.state, job.worktree.left_behind.toSorted()]).toEqual(['completed', named]);
  expect((await shop.call('subagents.apply', { alias: job.alias })).left_behind.toSorted()).toEqual(named);

  const run = await shop.script(`await agent('[shell ${write('only/.git/HEAD')}]', { isolation: 'worktree' })`);
  expect(run.notices).toContainEqual(expect.stringContaining('wait in its worktree'));
});

test("a repository that setup has cloned into an ignored folder, or that a link leads to, is not the subagent's work", async ({
  expect,
}) => {
  const other = project(squad);
  const own = ownSquad({ config: { worktree: { setup: `git clone -q '${other.cwd}' third_party/dep` } } });
  const repo = project(own, { '.gitignore': '/third_party/dep/\n', 'old/x/y': '1' });
  const touch = (folder) => `mkdir ${folder}/.git/x; rmdir ${folder}/.git/x`;
  const job = await repo.work(`[shell ${touch('third_party/dep')}; rm -r old; ln -s third_party/dep old]`);
  expect(job).toMatchObject({ state: 'completed', worktree: { changed_files: ['old', 'old/x/y'] } });
  expect(job.worktree.left_behind).toBeUndefined();
});

test.concurrent('checks that never ran are named, though earlier ones passed', async ({ expect }) => {
  const repo = project(squad);
  const { alias } = await repo.work('[write a.txt 1]', { checks: ['true'] });
  await repo.call('send', { alias, message: '[fail invalid]', checks: ['false'] });
  await repo.call('send', { alias, message: '[say hi]' });
  expect((await repo.call('subagents.apply', { alias })).notices).toEqual(['Its checks have not run: `false`.']);
});
