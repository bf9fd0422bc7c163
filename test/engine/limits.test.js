import { expect, test } from 'vitest';
import { listWorkers } from '../../engine/store/hosts.ts';
import { listKeepers } from '../../workers/keeper/keepers.ts';
import { isAlive } from '../../workers/processes/tree.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { mostAtOnce, workOf } from '../support/work.js';

test('promise 2: 50 sends to 10 subagents through 2 workers arrive in order and within the limits', async () => {
  const other = { protocol: 'acp', command: [process.execPath, programFile('mock')], concurrency: 2 };
  const squad = ownSquad({ config: { limits: { workers: 2, concurrency: 4, warm: 10 }, subagents: { other } } });
  const work = workOf(squad);
  await eventually(async () => expect(await listWorkers((await squad.engine()).store)).toHaveLength(2));
  const subagents = await Promise.all(
    Array.from({ length: 10 }, (_, n) => work.run('hi', { cli: n % 2 ? 'other' : 'mock' })),
  );

  const gate = work.gate();
  const jobs = [];
  for (let turn = 0; turn < 5; turn++) {
    for (const subagent of subagents) jobs.push(await work.queue(subagent, `${gate.wait} [sleep 20] turn ${turn}`));
  }
  await eventually(() => expect(squad.mockLog('prompt')).toHaveLength(10 + 4));
  expect(await squad.json(['jobs', 'ls', '--state', 'queued'])).toHaveLength(46);
  gate.open();
  const results = await Promise.all(jobs.map(work.result));

  expect(results.map(({ reply }) => reply)).toEqual(jobs.map((_, n) => `mock: turn ${Math.floor(n / 10)}`));
  for (const subagent of subagents) {
    expect((await work.prompts(subagent)).slice(1).map((text) => text.at(-1))).toEqual(['0', '1', '2', '3', '4']);
    expect(mostAtOnce(await work.log(subagent))).toBe(1);
  }
  expect(mostAtOnce(squad.mockLog())).toBe(4);
  const others = await Promise.all(subagents.filter(({ cli }) => cli === 'other').map(work.subagent));
  const ids = others.map(({ native_session_id }) => native_session_id);
  expect(mostAtOnce(squad.mockLog().filter(({ conversation }) => ids.includes(conversation)))).toBeLessThanOrEqual(2);
});

test('an idle keeper leaves with all that its CLI started, and the conversation resumes later', async () => {
  const squad = ownSquad({ config: { limits: { idle: '200ms' } } });
  const work = workOf(squad);
  const job = await work.run('[shell sleep 600 >/dev/null 2>&1 & echo $!] first');
  const orphan = Number(/\d+/.exec(job.reply)[0]);
  await eventually(async () => expect(await listKeepers(squad.home)).toEqual([]));
  expect(isAlive(orphan)).toBe(false);
  expect((await work.send(job, '[history]')).reply).toContain('first');
  expect((await work.log(job, 'started')).map(({ resumed }) => resumed)).toEqual([false, true]);
});

test('the longest idle keeper gives way to limits.warm', async () => {
  const squad = ownSquad({ config: { limits: { warm: 1 } } });
  const work = workOf(squad);
  await work.run('older');
  const { subagent_id } = await work.run('newer');
  await eventually(async () => expect(await listKeepers(squad.home)).toMatchObject([{ subagent_id }]));
});
