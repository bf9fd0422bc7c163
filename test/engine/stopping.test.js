/** The limits that end a turn which is still running: silence, working time and budgets. */

import { describe, expect, test } from 'vitest';
import { isAlive } from '../../workers/processes/tree.ts';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';

describe.concurrent('limits.stall', () => {
  const squad = sharedSquad({ config: { limits: { stall: '3s', spares: 0 } } });
  const work = workOf(squad);

  test('ends a silent turn with its tree, and says which limit it was', async () => {
    const child = work.child();
    const job = await work.run(`[say so far] [shell ${child.command}]`);
    expect(job).toMatchObject({
      state: 'timeout',
      reply: 'so far',
      error: { message: expect.stringContaining('3s without a sign of life'), hint: expect.stringContaining('stall') },
    });
    expect(isAlive(await child.pid())).toBe(false);
  });

  test('ends a silent check as one that failed', async () => {
    const repo = project(squad);
    await repo.add([{ id: 't', objective: '[write a.txt 1]', checks: ['sleep 600'], rounds: 0 }]);
    expect((await repo.settled()).t.evidence.checks).toMatchObject([{ result: 'fail', timed_out: true }]);
  });

  test('replaces a frozen keeper, whose turn then goes on', async () => {
    const gate = work.gate();
    const job = await work.begin(`[say begun] ${gate.wait} [say ended]`);
    await work.said(job, 'begun');
    process.kill((await work.keeper(job)).pid, 'SIGSTOP');
    gate.open();
    expect(await work.result(job)).toMatchObject({ state: 'completed', reply: expect.stringContaining('ended') });
  });
});

describe('a budget', () => {
  const squad = sharedSquad({ config: { limits: { tokens: 5000, spares: 0 } } });
  const work = workOf(squad);
  const newSession = async () => (await squad.call('sessions.start', { task: 'budget' })).session_id;

  test('stops the other jobs of its session that are running, and no other', async () => {
    const gate = work.gate();
    const [session_id, otherSession] = [await newSession(), await newSession()];
    const beside = await work.begin(`[say begun] ${gate.wait}`, { session_id });
    const apart = await work.begin(`[say begun] ${gate.wait}`, { session_id: otherSession });
    await Promise.all([beside, apart].map((job) => work.said(job, 'begun')));
    await work.run('[usage 6000 0 10]', { session_id });
    expect(await work.result(beside)).toMatchObject({
      state: 'failed',
      reply: 'begun',
      error: { code: 'budget_exceeded', message: expect.stringContaining('of its 5000 tokens') },
    });
    gate.open();
    expect((await work.result(apart)).state).toBe('completed');
  });

  test('lets no retry begin', async () => {
    const session_id = await newSession();
    const waiting = await work.begin('[fail offline]', { session_id });
    await work.until(waiting, ({ state }) => state === 'delayed');
    await work.run('[usage 6000 0 10]', { session_id });
    expect(await work.result(waiting)).toMatchObject({ state: 'failed', error: { code: 'budget_exceeded' } });
  });
});
