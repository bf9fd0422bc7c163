import { expect, test } from 'vitest';
import { ownSquad } from '../support/fixtures.js';
import { project } from './fixture.js';

const TASKS = 200;
const WIDTH = 4;
/** Only stops a hang. */
const TIMEOUT_MS = 900_000;

test('a plan of 200 tasks finishes, with each run and merged once', { timeout: TIMEOUT_MS }, async () => {
  const squad = ownSquad();
  const repo = project(squad);
  const ids = Array.from({ length: TASKS }, (_, number) => `t${number}`);
  const tasks = ids.map((id, number) => ({
    id,
    objective: `[write ${id} 1]`,
    scope: id,
    depends_on: [ids[number - WIDTH], ids[number - WIDTH - 1]].filter(Boolean),
  }));
  await repo.add(tasks, { defaults: { accept: 'checks' } });

  const { plan } = await repo.call('plans.show', { plan: 'p', wait_ms: TIMEOUT_MS });

  expect(plan.counts).toEqual({ done: TASKS });
  const merged = repo.merged();
  expect(merged.toSorted()).toEqual(ids.toSorted());
  expect(
    tasks.filter(({ id, depends_on }) => depends_on.some((other) => merged.indexOf(other) > merged.indexOf(id))),
  ).toEqual([]);
  expect(repo.git('diff', '--name-only', 'main', plan.branch).split('\n')).toEqual(ids.toSorted());
  expect(squad.mockLog('prompt')).toHaveLength(TASKS);
});
