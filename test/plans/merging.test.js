/** What happens in a task's worktree between its acceptance and its merge. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { project } from './fixture.js';

const squad = sharedSquad();

test.concurrent("setup runs again for a changed manifest, the task's own or one from a merge, and only then", async ({
  expect,
}) => {
  const log = join(squad.scratch.root, 'setups');
  const setup = `cat package.json >> ${log}; cp package.json installed`;
  const repo = project(squad, { 'package.json': 'old\n', 'squad.yml': JSON.stringify({ worktree: { setup } }) });
  await repo.run(['trust']);
  await repo.add([
    { id: 'notes', objective: '[write notes.txt text]' },
    { id: 'upgrade', objective: '[shell echo new > package.json]' },
    { id: 'feature', objective: '[write feature.txt text]', checks: ['cmp package.json installed'] },
  ]);
  await repo.settled();
  for (const id of ['notes', 'upgrade', 'feature']) expect((await repo.decide('accept', id)).status).toBe('done');
  expect(readFileSync(log, 'utf8')).toBe('old\nold\nold\nnew\nnew\n');
  expect(repo.git('ls-tree', '--name-only', 'squad/p/result')).not.toContain('installed');
});

test.concurrent('a worktree that changes after each check is checked twice more, and then blocks', async ({
  expect,
}) => {
  const repo = project(squad);
  await repo.add([{ id: 'a', objective: '[write a.txt text]' }]);
  const { path } = (await repo.settled()).a;
  const seen = [];
  for (const round of [1, 2, 3]) {
    squad.write(join(path, 'late.txt'), `${round}`);
    await repo.decide('accept', 'a');
    seen.push((await repo.settled()).a);
  }
  expect(seen.map(({ status }) => status)).toEqual(['needs_review', 'needs_review', 'blocked']);
  expect([seen[2].blocker, repo.merged()]).toEqual([expect.stringContaining('changes after every check'), []]);
});

test.concurrent('setup runs again once a conflict in a manifest is resolved', async ({ expect }) => {
  const worktree = { setup: '! grep "<<<" package.json && cp package.json installed' };
  const repo = project(squad, { 'package.json': 'old\n', 'squad.yml': JSON.stringify({ worktree }) });
  await repo.run(['trust']);
  const install = (text) => `[shell echo ${text} > package.json; cp package.json installed]`;
  await repo.add([
    { id: 'one', objective: install('one') },
    { id: 'two', objective: install('two'), checks: ['cmp package.json installed'], rounds: 0 },
  ]);
  await repo.settled();
  for (const id of ['one', 'two']) await repo.decide('accept', id);
  await repo.decide('revise', 'two', 'Leave it');
  expect((await repo.settled()).two.blocker).toContain('conflict markers');
  await repo.decide('revise', 'two', '[write package.json both]');
  expect((await repo.settled()).two.status).toBe('needs_review');
});
