/** The line for slots, and the outbox through which BullMQ learns of it. */
import { expect, test } from 'vitest';
import { keys } from '../../engine/store/keys.ts';
import { cliQueueName } from '../../engine/store/queue-names.ts';
import { stopStack } from '../../workers/stack/stack.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { workOf } from '../support/work.js';

const OTHER = { other: { protocol: 'acp', command: [process.execPath, programFile('mock')], profile: 'full' } };

/** A Squad whose only slot is taken until the gate opens. */
async function fullSquad(subagents = OTHER) {
  const squad = ownSquad({ config: { limits: { concurrency: 1, spares: 0 }, subagents } });
  const work = workOf(squad);
  const gate = work.gate();
  const blocker = await work.begin(`[say begun] ${gate.wait}`);
  await work.said(blocker, 'begun');
  const { store, host } = await squad.engine();
  return { squad, work, gate, blocker, store, host, queue: (await store.queues()).get(cliQueueName(host, 'mock')) };
}

const heard = (squad) =>
  squad
    .mockLog('prompt')
    .map(({ text }) => /tag-(\w+)/.exec(text)?.[1])
    .filter(Boolean);
const slotKeys = async (store) =>
  (await store.keysLike('squad:*')).filter((key) => /^squad:(slots|batch|lanes?):/.test(key));

test('slots go to the job that has waited longest, whatever its CLI or batch, and none is kept afterwards', async () => {
  const { squad, work, gate, store } = await fullSquad();
  const jobs = [await work.begin('tag-a1'), await work.begin('tag-b', { cli: 'other' })];
  const tasks = ['c1', 'c2', 'c3'].map((tag) => ({ task: `tag-${tag}` }));
  jobs.push(
    ...(await squad.call('jobs.batch', { cli: 'mock', tasks, background: true })).results,
    await work.begin('tag-a2'),
  );
  expect((await work.show(jobs[1])).reason).toBe('it waits for a free slot: limits.concurrency is 1');
  gate.open();
  await Promise.all(jobs.map(work.result));
  expect(heard(squad)).toEqual(['a1', 'b', 'c1', 'c2', 'c3', 'a2']);
  expect(await slotKeys(store)).toEqual([]);
});

test('BullMQ counts as active only what runs, and pruning clears it', async () => {
  const { squad, work, gate, blocker, queue, store, host } = await fullSquad();
  gate.open();
  const parked = await work.run('[ask Colour? | red | blue]');
  const running = await work.begin(`[say begun] ${work.gate().wait}`);
  await work.said(running, 'begun');
  const waiting = [await work.begin('one'), await work.begin('two'), await work.queue(running, 'three')];
  const counts = () => queue.getJobCounts('active', 'waiting', 'delayed', 'waiting-children', 'completed', 'failed');
  const expected = { active: 1, waiting: 0, delayed: 3, 'waiting-children': 1, completed: 1, failed: 0 };
  await eventually(async () => expect(await counts()).toMatchObject(expected));
  const states = (await squad.list('jobs.list')).map(({ state }) => state);
  expect(states.sort()).toEqual(['completed', 'parked', 'queued', 'queued', 'queued', 'running']);

  for (const { job_id } of [...waiting, parked, running]) await squad.call('jobs.cancel', { job_id });
  await work.result(blocker);
  expect(await slotKeys(store)).toEqual([]);
  expect(await squad.call('store.prune', { older_than_ms: 0 })).toMatchObject({ jobs: 6 });
  await eventually(async () => expect(Math.max(...Object.values(await counts()))).toBe(0));
  await eventually(async () => expect(await store.idCount(keys.outbox(host))).toBe(0));
});

test('a limit that is raised lets the waiting jobs start', async () => {
  const { squad, work, blocker } = await fullSquad();
  const job = await work.begin('next');
  squad.configure({ limits: { concurrency: 2 } });
  expect((await work.result(job)).reply).toBe('mock: next');
  expect((await work.show(blocker)).state).toBe('running');
});

test("a job that goes to its fallback gives up its CLI's slot, and waits for the fallback's", async () => {
  const squad = ownSquad({
    config: {
      limits: { spares: 0 },
      subagents: { other: { ...OTHER.other, concurrency: 1 }, mock: { profile: 'full' } },
    },
  });
  const work = workOf(squad);
  const gate = work.gate();
  await work.said(await work.begin(`[say begun] ${gate.wait}`, { cli: 'other' }), 'begun');
  const job = await work.begin('[limit 600000 x1] tag-moved', { fallback: ['other'] });
  await eventually(async () =>
    expect(await work.show(job)).toMatchObject({
      state: 'queued',
      cli: 'other',
      reason: expect.stringContaining('subagents.other.concurrency is 1'),
    }),
  );
  const { store, host } = await squad.engine();
  expect(await store.members(keys.slots(host, 0, 'mock'))).toEqual([]);
  gate.open();
  await work.until(job, ({ history }) => history.at(-1)?.cli === 'other');
  expect(heard(squad)).toEqual(['moved', 'moved']);
});

test('a job runs although its sender died between the commit and BullMQ', async () => {
  const squad = ownSquad();
  const work = workOf(squad);
  const first = await work.run('first');
  const queues = await (await squad.engine()).store.queues();
  queues.syncJob = () => Promise.reject(new Error('cut off'));
  const job = await work.queue(first, 'second');
  const { status } = await squad.call('subagents.stop', {
    subagent_id: (await work.result(job)).subagent_id,
    close: true,
  });
  expect([(await work.show(job)).reply, status]).toEqual(['mock: second', 'closed']);
});

test("a worker that starts puts back whatever has gone from BullMQ's keys", async () => {
  const squad = ownSquad();
  const work = workOf(squad);
  const [parked, paused] = [await work.run('[ask Colour? | red | blue]'), await work.begin('[fail 500 x1] again')];
  await work.until(paused, ({ state }) => state !== 'queued');
  await stopStack(squad.home);
  await squad.run(['up', '--workers', '0']);
  const queued = await work.begin('queued');
  const { store } = await squad.engine();
  await store.redis.del([...(await store.keysLike('bull:*.mock:*')), ...(await store.keysLike('squad:outbox:*'))]);
  await squad.run(['up', '--workers', '1']);
  await squad.call('choices.resolve', { choice_id: parked.choice.choice_id, selected: 'red' });
  const results = await Promise.all([parked, paused, queued].map(work.result));
  expect(results.map(({ state }) => state)).toEqual(Array(3).fill('completed'));
});

test('wakes of one plan that pile up become one', async () => {
  const squad = ownSquad();
  await squad.run(['up', '--workers', '0']);
  const engine = await squad.engine();
  for (const id of ['a', 'a', 'b', 'a']) await engine.transact(async (tx) => tx.wake(engine.host, 'plan', id));
  const wakes = await (await engine.store.queues()).get(`${engine.host}+wakes`).getJobs();
  expect(wakes.map(({ data }) => data.id).sort()).toEqual(['a', 'b']);
});
