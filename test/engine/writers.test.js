/** Subagents that may write in one directory. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { makeRepository, mostAtOnce, workOf } from '../support/work.js';

const squad = sharedSquad({ config: { limits: { concurrency: 4, spares: 0 } } });
const work = workOf(squad);
beforeAll(() => void makeRepository(squad));

/** Starts two tasks in one call. Each goes on only once the gate is open. */
async function begin(options, each = [{}, {}]) {
  const { call } = await connectMcp(squad);
  const gate = work.gate();
  const tasks = each.map((own) => ({ cli: 'mock', task: `[say begun] ${gate.wait}`, ...own }));
  const { results } = await call('subagent', { tasks, background: true, ...options });
  return { jobs: results, finish: () => Promise.all([gate.open(), ...results.map(work.result)]) };
}

test('writers of one call take turns in a directory and the folders below it, and the one that waits says why', async () => {
  mkdirSync(join(squad.work, 'below'));
  const before = squad.mockLog().length;
  const { jobs, finish } = await begin({}, [{}, { cwd: 'below' }]);
  await work.said(jobs[0], 'begun');
  expect(JSON.stringify(await work.show(jobs[1]))).toContain('writes in the same directory');
  const [, ...results] = await finish();
  expect(results).toMatchObject(jobs.map(() => ({ state: 'completed', notices: [] })));
  expect(mostAtOnce(squad.mockLog().slice(before))).toBe(1);
});

test.for([
  ['readers', {}, [{ agent: 'scout' }, { permission_profile: 'readonly' }]],
  ['a reader and a writer', {}, [{ agent: 'scout' }, {}]],
  ['writers in worktrees', { worktree: true }, undefined],
])('%s run side by side', async ([, options, each]) => {
  const { jobs, finish } = await begin(options, each);
  for (const job of jobs) await work.said(job, 'begun');
  const [, ...results] = await finish();
  expect(results).toMatchObject(jobs.map(() => ({ state: 'completed', notices: [] })));
});

test('writers run side by side if the call gives concurrency', async () => {
  const { jobs, finish } = await begin({ concurrency: 2 });
  for (const job of jobs) await work.said(job, 'begun');
  const [, ...results] = await finish();
  expect(results.flatMap(({ notices }) => notices).join()).toContain('It started beside');
});

test('a job that starts beside another writer names it', async () => {
  const gate = work.gate();
  const first = await work.begin(`[say begun] ${gate.wait}`, { alias: 'earlier' });
  await work.said(first, 'begun');
  expect((await work.run('[say second]')).notices).toEqual([
    expect.stringContaining(`"earlier" (${first.subagent_id})`),
  ]);
  gate.open();
  expect(await work.result(first)).toMatchObject({ state: 'completed' });
});
