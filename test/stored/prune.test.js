import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { keys } from '../../engine/store/keys.ts';
import { pruneBefore } from '../../engine/upkeep/prune.ts';
import { project } from '../plans/fixture.js';
import { entriesBelow } from '../support/files.js';
import { eventually, ownSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';

test('prune takes what is old and over with all that indexes it, and never unfinished work or an unmerged worktree', async () => {
  const squad = ownSquad();
  const work = workOf(squad);
  const repo = project(squad);
  const prune = (...flags) => squad.json(['prune', '--older-than', '0', ...flags]);
  const finished = await squad.call(
    'run',
    { cli: 'mock', task: 'over', idempotency_key: 'k' },
    { agent: { id: 'one', cli: 'codex' } },
  );
  const parked = await work.run('[choice Which? | a | b]');
  await work.run('beside it');
  await squad.call('artifacts.post', { kind: 'notes', content: 'x' });
  const unmerged = await repo.call('run', { cli: 'mock', worktree: true, alias: 'w', task: 'hi' });
  squad.write(`${unmerged.worktree.path}/by-hand.txt`, 'a person wrote this');
  await repo.add([{ id: 'a', objective: '[write a.txt 1]', accept: 'checks' }]);
  await repo.settled();
  await eventually(async () =>
    expect((await repo.list('jobs.list'))[0]).toMatchObject({ kind: 'close', state: 'completed' }),
  );

  expect((await squad.run(['prune'])).stdout).toBe('Removed nothing.\n');
  const foreseen = await prune('--dry-run');
  expect((await work.show(finished)).state).toBe('completed');
  expect(await prune()).toEqual({ ...foreseen, dry_run: false });
  expect(foreseen).toMatchObject({ sessions: 1, subagents: 2, jobs: 2, plans: 0 });
  expect(foreseen.kept.map(({ reason }) => reason).sort()).toEqual([
    'it has unfinished jobs',
    'its result was not applied',
    'its worktree has changes that were neither applied nor discarded',
  ]);
  await expect(work.show(finished)).rejects.toMatchObject({ code: 'job_not_found' });
  const { messages } = await squad.json(['sessions', 'show', parked.session_id]);
  expect(messages.map(({ job_id }) => job_id)).toEqual(messages.map(() => parked.job_id));

  await squad.call('jobs.cancel', { job_id: parked.job_id });
  await repo.call('subagents.apply', { alias: 'w' });
  await repo.call('plans.apply', { plan: 'p' });
  expect((await prune()).kept).toEqual([]);
  const left = await (await squad.engine()).store.redis.keys('squad:*');
  expect(
    left.filter((key) => !/^squad:(format|hosts|queues|applied|unmirrored|notify:(teller|watch|happenings))/.test(key)),
  ).toEqual([]);
  expect([readdirSync(squad.home.path('subagents')), existsSync(unmerged.worktree.path)]).toEqual([[], false]);
  expect(repo.git('show', 'squad/p/result:a.txt')).toBe('1');
  expect((await work.run('and on')).state).toBe('completed');
});

test('a worktree stays whose only work is a repository of its own, which no diff shows', async () => {
  const squad = ownSquad();
  const task = '[shell git init -q inner && echo 1 > inner/a.txt]';
  const { worktree } = await project(squad).call('run', { cli: 'mock', worktree: true, task });
  expect(await squad.json(['prune', '--older-than', '0'])).toMatchObject({ subagents: 0, kept: [{}] });
  expect(existsSync(join(worktree.path, 'inner/a.txt'))).toBe(true);
});

test("prune goes by the home's retention, and with 0 keeps everything", async () => {
  const squad = ownSquad();
  await workOf(squad).run('over');
  const prunedJobs = async (retention) => {
    squad.configure({ retention });
    return (await squad.json(['prune'])).jobs;
  };
  expect([await prunedJobs('1h'), await prunedJobs(0), await prunedJobs('1ms')]).toEqual([0, 0, 1]);
});

test('a plan stays while it has accepted work that its draft lacks', async () => {
  const squad = ownSquad();
  const repo = project(squad);
  squad.git('clone', '--bare', repo.cwd, `${repo.cwd}.git`);
  repo.git('remote', 'add', 'origin', `${repo.cwd}.git`);
  const gh = `#!/bin/sh\necho '[{"url":"https://example.invalid/1"}]'\n`;
  writeFileSync(join(squad.scratch.bin, 'gh'), gh, { mode: 0o755 });
  const finish = async (id) => {
    await repo.add([{ id, objective: `[write ${id} 1]`, accept: 'checks' }]);
    await repo.settled();
  };
  const foresee = () => squad.json(['prune', '--older-than', '0', '--dry-run']);
  await finish('a');
  await repo.call('plans.apply', { plan: 'p', draft_pr: true });
  await finish('b');
  expect((await foresee()).kept).toEqual([{ name: 'plan p', reason: 'its result was not applied' }]);
  await repo.call('plans.apply', { plan: 'p', draft_pr: true });
  await eventually(async () => expect((await foresee()).plans).toBe(1));
});

test('prune gives the space on the disk back', async () => {
  const squad = ownSquad();
  const data = squad.home.path('redis', 'data');
  const bytesOnDisk = () => entriesBelow(data).reduce((sum, { stats }) => sum + stats.size, 0);
  await workOf(squad).run('[flood 3000000]');
  expect(bytesOnDisk()).toBeGreaterThan(3_000_000);
  expect(await squad.call('store.prune', { older_than_ms: 0 })).toMatchObject({ jobs: 1 });
  await eventually(() => expect(bytesOnDisk()).toBeLessThan(500_000));
});

test('the events that quote pruned output go with it', async () => {
  const squad = ownSquad();
  await workOf(squad).run('[say private words]');
  const engine = await squad.engine();
  const { store, host } = engine;
  const streams = [keys.events, keys.queueEvents(`${host}.mock`)];
  const quoting = () =>
    Promise.all(streams.map(async (key) => `${await store.redis.xrange(key, '-', '+')}`.includes('private words')));
  await eventually(async () => expect(await quoting()).toEqual([true, true]));
  const inAnHour = Date.now() + 3_600_000;
  const later = vi.spyOn(store.clock, 'now').mockReturnValue(inAnHour);
  await pruneBefore(engine, inAnHour).finally(() => later.mockRestore());
  expect(await quoting()).toEqual([false, false]);
});
