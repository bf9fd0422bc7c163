/** Work that git refuses to commit is neither reported as no change nor thrown away. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { workshop } from '../workflows/fixture.js';

const squad = sharedSquad({ env: { MY_API_KEY: 'dummy-key-7f3a91' }, config: { env: { allow: ['MY_*'] } } });
const WRITE_BOTH = '[write a.txt 1] [write bad.lock 2] [say written]';

/** A repository whose filter fails on every `.lock` file, and prints a secret as it does. */
function picky() {
  const shop = workshop(squad, { '.gitattributes': '*.lock filter=picky\n' });
  shop.git('config', 'filter.picky.clean', 'echo "no lock for $MY_API_KEY" >&2; exit 1');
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
    await repo.call('subagents.apply', { alias: job.alias });
    expect(repo.git('status', '--short')).toBe('?? a.txt');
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
    const job = await repo.work(WRITE_BOTH);
    repo.git('config', 'filter.picky.clean', 'cat');
    repo.git('config', 'filter.picky.smudge', 'cat');
    await repo.call('subagents.apply', { alias: job.alias });
    expect([repo.read('a.txt'), repo.read('bad.lock')]).toEqual(['1', '2']);
    expect(await repo.waiting(job)).toEqual([]);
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
  });
});
