/** What the inbox lists as new, and the worktrees that it says are waiting. */

import { expect, test } from 'vitest';
import { serve } from '../http/fixture.js';
import { project } from '../plans/fixture.js';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { workOf } from '../support/work.js';
import { openTui } from '../tui/fixture.js';

const squad = sharedSquad({ config: { limits: { spares: 0 } } });
const work = workOf(squad);

/** A repository whose jobs are run and looked at past every front, so that this itself shows nobody anything. */
function watched() {
  const repo = project(squad);
  return {
    ...repo,
    finish: (alias, task = 'hi', more = {}) => repo.call('run', { cli: 'mock', alias, task, ...more }),
    async news() {
      const { completed, failed } = await repo.call('inbox', {});
      return [...completed, ...failed].map(({ alias }) => alias).sort();
    },
  };
}

test('a result that a command has printed is no longer new, and one that it has only named still is', async () => {
  const repo = watched();
  await repo.run(['run', '--cli', 'mock', '--alias', 'ran', 'hi']);
  await repo.run(['send', 'ran', '[fail invalid]']);
  for (const alias of ['waited', 'shown', 'listed', 'unread']) await repo.finish(alias);
  const gate = work.gate();
  const early = await repo.finish('early', gate.wait, { background: true });
  for (const args of [
    ['wait', 'waited'],
    ['jobs', 'show', 'shown'],
    ['jobs', 'ls'],
    ['jobs', 'show', 'early'],
  ])
    await repo.run(args);
  const unread = squad.start(['jobs', 'show', 'unread'], { cwd: repo.cwd });
  unread.stdout.destroy();
  await unread.ended;
  gate.open();
  await work.result(early);
  expect(await repo.news()).toEqual(['early', 'listed', 'unread']);
});

test('the inbox tells a result once, a question every time, and all of them with --seen', async () => {
  const repo = watched();
  await Promise.all([repo.finish('good'), repo.finish('bad', '[fail invalid]')]);
  expect((await repo.run(['inbox'])).stdout).toMatch(/Failed \(1\)[\s\S]*Finished \(1\)/);
  expect((await repo.run(['inbox'])).stdout).toMatch(/^Nothing is new.*\n--seen adds 2 results/);
  await repo.run(['run', '--cli', 'mock', '[choice Ship? | yes | no]']);
  for (const _time of [1, 2]) expect((await repo.run(['inbox'])).stdout).toContain('Ship?');
  expect((await repo.run(['inbox', '--seen'])).stdout).toMatch(/Ship\?[\s\S]*Failed \(1\)[\s\S]*Finished \(1\)/);
});

test('the results that did not fit in one inbox are in the next', async () => {
  const repo = watched();
  const job = await repo.finish('busy');
  for (let turn = 0; turn < 16; turn++) await work.send(job, `turn ${turn}`);
  expect((await repo.run(['inbox'])).stdout).toContain('Finished (17)');
  expect((await repo.run(['inbox'])).stdout).toMatch(/Finished \(2\)\n.*turn 0\n/);
});

test("a main agent's results count as seen, but not its lists, nor what an unrelated subagent reads", async () => {
  const repo = watched();
  const [{ call }, { get }] = await Promise.all([connectMcp(squad, { cwd: repo.cwd }), serve(squad)]);
  await call('subagent', { cli: 'mock', tasks: [{ task: 'one' }, { task: 'two' }] });
  const [polled, fetched, named] = await Promise.all(['polled', 'fetched', 'named'].map((alias) => repo.finish(alias)));
  await call('subagent', { action: 'poll', jobId: polled.job_id });
  await get(`/v1/jobs/${fetched.job_id}`);
  await call('subagent', { action: 'status' });
  await get(`/v1/jobs/${named.job_id}/logs`);
  await repo.call('jobs.markSeen', { job_ids: [named.job_id] }, { subagentId: polled.subagent_id });
  expect(await repo.news()).toEqual(['named']);
});

test('the TUI has shown a result once a key is pressed with it on the screen', async () => {
  const repo = watched();
  await repo.finish('older');
  const gate = work.gate();
  await repo.finish('watched', `${gate.wait} [say all done]`, { background: true });
  const tui = await openTui(squad, { cwd: repo.cwd });
  await tui.press('j', /─ watched .* running/);
  gate.open();
  await tui.shows(/─ watched .* completed/);
  expect(await repo.news()).toEqual(['older', 'watched']);
  tui.type('\r');
  await eventually(async () => expect(await repo.news()).toEqual(['older']));
});

test('a worktree waits until its changes are applied or discarded, and again after more changes', async () => {
  const repo = watched();
  const waiting = async () => (await repo.call('inbox', { since_ms: 1 })).worktrees.map(({ alias }) => alias).sort();
  const [kept] = await Promise.all(
    ['kept', 'dropped'].map((alias) => repo.finish(alias, `[write ${alias}.txt 1]`, { worktree: true })),
  );
  await repo.finish('idle', 'hi', { worktree: true });
  await repo.run(['inbox']);
  const { stdout } = await repo.run(['inbox']);
  expect(stdout).toMatch(/Changes to apply or discard \(2\)[\s\S]*kept \(mock\) +1 file on squad\/kept/);
  for (const command of ['subagents apply kept', 'subagents discard dropped']) {
    expect(stdout).toContain(`squad ${command}\n`);
    await repo.run(command.split(' '));
  }
  expect(await waiting()).toEqual([]);
  await work.send(kept, 'Only talk');
  expect(await waiting()).toEqual([]);
  await work.send(kept, '[write kept.txt 2]');
  expect(await waiting()).toEqual(['kept']);

  // Elsewhere the alias means nothing.
  const [command] = (await squad.run(['inbox', '--all'])).stdout.match(/subagents apply .*/);
  await squad.run(command.split(' '));
  expect([repo.read('kept.txt').trim(), await waiting()]).toEqual(['2', []]);
});
