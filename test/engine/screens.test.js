/** The operations that a screen reads. */
import { expect, test } from 'vitest';
import { keys } from '../../engine/store/keys.ts';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);

test("each turn's diff has its own changes, and not those of an earlier turn or a sync", async () => {
  const repo = project(squad);
  const first = await repo.work('[write a.txt one]');
  const { subagent_id } = first;
  await work.send(first, 'Only talk');
  repo.commit('theirs.txt', 'new');
  await repo.call('subagents.sync', { subagent_id });
  await work.send(first, '[write b.txt two]');

  const { turns, work: state } = await repo.call('subagents.turns', { subagent_id });
  const diffs = await Promise.all(turns.map(({ job_id }) => repo.call('jobs.diff', { job_id })));
  expect(diffs.map(({ changed_files }) => changed_files)).toEqual([['a.txt'], [], ['b.txt']]);
  expect([state, turns.map(({ has_diff }) => has_diff)]).toEqual(['waiting', [true, false, true]]);
  expect(await repo.call('subagents.turns', { subagent_id, limit: 1 })).toMatchObject({
    turns: [{ prompt: '[write b.txt two]' }],
    has_earlier: true,
  });
});

test('checks stand through a sync and its conflict, and are outdated by it', async () => {
  const repo = project(squad);
  const { subagent_id } = await repo.work('[write a.txt one]', { checks: ['test -f a.txt'], rounds: 1 });
  const checks = async () => (await repo.call('subagents.turns', { subagent_id })).checks;
  const standing = { commands: ['test -f a.txt'], rounds: 1, runs: [{ result: 'pass' }] };
  expect(await checks()).toMatchObject({ ...standing, outdated: false });
  repo.commit('theirs.txt', 'new');
  await repo.call('subagents.sync', { subagent_id });
  expect(await checks()).toMatchObject({ ...standing, outdated: true });
  repo.commit('a.txt', 'other');
  await repo.call('subagents.sync', { subagent_id });
  expect(await checks()).toMatchObject(standing);
});

test('words that come with an option reach the subagent that asked in mid-turn', async () => {
  const job = await work.run('[ask Which? | red | blue]');
  await squad.call('choices.resolve', { choice_id: job.choice.choice_id, selected: 'blue', text: 'on Tuesdays' });
  expect((await work.result(job)).reply).toContain('answer: blue: on Tuesdays');
});

test('attempts are those of one call with the same whole request', async () => {
  const repo = project(squad);
  const preamble = `[write a.txt x] ${'The same long start. '.repeat(200)}`;
  const tasks = [{ task: `${preamble} One`, count: 2 }, { task: `${preamble} Another` }];
  const { results } = await repo.call('jobs.batch', { cli: 'mock', worktree: true, tasks });
  const later = await repo.work(`${preamble} One`);
  const beside = async ({ subagent_id }) =>
    (await repo.call('subagents.compare', { subagent_id })).attempts.map(({ subagent }) => subagent.id);

  expect(await beside(results[1])).toEqual([results[0].subagent_id, results[1].subagent_id]);
  for (const alone of [results[2], later]) expect(await beside(alone)).toEqual([alone.subagent_id]);
  const { worktrees } = await repo.call('inbox');
  expect(new Set(worktrees.map(({ attempt_at, subagent_id }) => attempt_at ?? subagent_id)).size).toBe(3);
});

test("usage is told by day, CLI and project, and a reviewer's belongs to the project that it reviews", async () => {
  const repo = project(squad);
  const { alias } = await repo.work('[write a.txt x] [usage 100 0 10] [cost 0.5]');
  await repo.call('run', { cli: 'mock', review_of: alias, task: '[usage 200 0 20] [cost 0.25]' });

  const { days, rows } = await repo.call('usage', { days: 3, tz: 'Pacific/Kiritimati' });
  expect(new Set(days).size).toBe(3);
  expect(new Set(rows.map(({ cli, project }) => `${cli} ${project}`))).toEqual(new Set([`mock ${repo.cwd}`]));
  expect(rows.reduce((sum, { usage }) => sum + usage.cost_usd, 0)).toBe(0.75);
  expect((await repo.call('projects.list')).projects[0]).toBe(repo.cwd);
  await expect(repo.call('usage', { tz: 'Moon/Base' })).rejects.toMatchObject(refusal('validation_error', 'time zone'));
});

test('the inbox can keep an unseen failure for longer than other news, and cut its lists', async () => {
  const repo = project(squad);
  const failed = await repo.call('run', { cli: 'mock', task: '[fail invalid]' });
  await repo.call('jobs.batch', { cli: 'mock', tasks: [{ task: 'hi', count: 3 }] });
  const engine = await squad.engine();
  await engine.transact(async (tx) => {
    const job = await tx.require(keys.job(failed.job_id));
    job.finished_at -= 86_400_000;
    for (const scope of job.scopes) tx.index(keys.jobs(scope, 'failed'), job.id, job.finished_at);
  });

  expect((await repo.call('inbox')).failed).toEqual([]);
  const longer = { unsettled_ms: 2 * 86_400_000, limit: 2 };
  expect(await repo.call('inbox', longer)).toMatchObject({
    failed: [{ job_id: failed.job_id, project: repo.cwd, seen: false }],
    completed: { length: 2 },
    totals: { completed: 3 },
  });
  const again = await repo.call('jobs.retry', { job_id: failed.job_id });
  await work.result(again);
  const { failed: later } = await repo.call('inbox', { ...longer, since_ms: 1 });
  expect(later.find(({ job_id }) => job_id === failed.job_id)).toMatchObject({
    retried: true,
    retried_by: again.job_id,
  });
  await repo.call('jobs.markSeen', { job_ids: [failed.job_id] });
  expect((await repo.call('inbox', { ...longer, seen: true })).failed).toMatchObject([{ job_id: again.job_id }]);
});

test("a step's question is time that it waited, and its input and result can be read", async () => {
  const script = `export const meta = { name: 'asks', description: 'Asks' };\nreturn agent('[ask Which? | a | b]', { cli: 'mock' });`;
  const { job_id, choice } = await squad.call('workflows.run', { script });
  await squad.call('choices.resolve', { choice_id: choice.choice_id, selected: 'b' });
  await squad.call('jobs.wait', { job_id });

  const [step] = (await squad.call('workflows.show', { job_id, timing: true })).steps;
  const asked = await (await squad.engine()).store.require(keys.choice(choice.choice_id));
  expect(step.worked.map((span) => span.map(Date.parse))).toEqual([
    [expect.any(Number), asked.created_at],
    [asked.settled_at, expect.any(Number)],
  ]);
  expect(await squad.call('workflows.step', { job_id, step: step.id })).toEqual({
    input: expect.stringContaining('[ask Which? | a | b]'),
    result: expect.stringContaining('answer: b'),
    cut: false,
  });
});

test('a brief stream tells of a pause, an apply and a schedule, which have no event of their own', async () => {
  const repo = project(squad);
  const { subagent_id } = await repo.work('[write a.txt x]');
  await repo.add([{ id: 'a', objective: '[write b.txt x]' }]);
  await repo.settled();
  const changes = [
    ['plans.steer', { plan: 'p', action: 'pause' }],
    ['subagents.apply', { subagent_id }],
    ['schedules.add', { name: 's', every: '24h', run: { cli: 'mock', task: 'x' } }],
    ['schedules.control', { schedule: 's', action: 'rm' }],
  ];
  for (const change of changes) {
    const { pages } = await squad.local.eventPages({ brief: true });
    await repo.call(...change);
    const { value } = await pages.next();
    await pages.return();
    expect(value.events, change[0]).toContainEqual({ id: expect.any(String), type: 'changed', payload: {} });
  }
});
