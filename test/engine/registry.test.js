/** What holds for every operation, and for any kind of job. */
import { expect, onTestFinished, test, vi } from 'vitest';
import { OPERATIONS } from '../../engine/api/registry.ts';
import { newJob, storeJob } from '../../engine/core/accept.ts';
import { newAttempt, recordEntries, takeJob } from '../../engine/core/attempts.ts';
import { requestCancel } from '../../engine/core/cancel.ts';
import { Engine } from '../../engine/core/engine.ts';
import { admit, hostSlot } from '../../engine/core/line.ts';
import { move } from '../../engine/core/transitions.ts';
import { keys } from '../../engine/store/keys.ts';
import { ownSquad, sharedSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);

test('an operation that reads cannot write', async () => {
  const writing = vi
    .spyOn(OPERATIONS['jobs.list'], 'run')
    .mockImplementation((engine) => engine.transact(async (tx) => tx.set('squad:stray', '1')));
  onTestFinished(() => writing.mockRestore());
  await expect(squad.call('jobs.list')).rejects.toThrow('only reads');
  expect(await (await squad.engine()).store.hasAny('squad:stray')).toBe(false);
  const mismatched = Object.entries(OPERATIONS).filter(
    ([, { route, effect }]) => route.startsWith('GET') !== (effect === 'reads'),
  );
  // These store nothing, but they execute a workflow's code, which a GET must never do.
  expect(mismatched.map(([name]) => name)).toEqual(['workflows.dryRun', 'workflows.input', 'workflows.previewRerun']);
});

test('every operation that is closed to subagents refuses one', async () => {
  const { subagent_id: subagentId } = await work.run('hello');
  const plan = { plan: 'p' };
  const ARGUMENTS = {
    'jobs.command': { command: 'true' },
    'plans.add': { ...plan, tasks: [{ id: 'a' }] },
    'plans.addText': { text: 'plan: p' },
    'plans.steer': { ...plan, action: 'pause' },
    'plans.apply': plan,
    'tasks.decide': { ...plan, task: 'a', action: 'accept' },
    'sessions.start': {},
    'store.prune': {},
    'store.export': { file: 'x' },
    'store.import': { file: 'x' },
    'workflows.run': { name: 'review' },
    'workflows.dryRun': { name: 'review' },
    'workflows.input': { name: 'review' },
    'workflows.rerun': { job_id: 'job_1' },
    'workflows.previewRerun': { job_id: 'job_1' },
    'schedules.add': { name: 's', every: '1h', run: { task: 'x' } },
    'schedules.control': { schedule: 's', action: 'pause' },
    'notify.test': {},
  };
  const closed = Object.keys(OPERATIONS).filter((name) => OPERATIONS[name].access.subagents === 'none');
  expect(closed.sort()).toEqual(Object.keys(ARGUMENTS).sort());
  for (const name of closed)
    await expect(squad.call(name, ARGUMENTS[name], { subagentId }), name).rejects.toMatchObject({ kind: 'forbidden' });
});

test('a cursor leads through a list once, while new jobs arrive', async () => {
  const { session_id } = await squad.call('sessions.start');
  const tasks = [{ task: 'one of many', count: 7 }];
  const { results } = await squad.call('jobs.batch', { cli: 'mock', tasks, session_id, background: true });
  const seen = [];
  for (let cursor; cursor !== null; ) {
    const page = await squad.call('jobs.list', { session_id, limit: 3, cursor });
    seen.push(page.jobs.map(({ job_id }) => job_id));
    cursor = page.next_cursor;
    await work.begin('newer', { session_id });
  }
  expect(seen.map(({ length }) => length)).toEqual([3, 3, 1]);
  expect(seen.flat()).toEqual(results.map(({ job_id }) => job_id).reverse());
  await expect(squad.call('jobs.list', { cursor: 'page 2' })).rejects.toThrow('next_cursor');
});

test('a kind that core has never heard of waits for its slot, runs, and is cancelled with its parent', async () => {
  const config = { limits: { concurrency: 1 } };
  const own = ownSquad({ config });
  await own.run(['up', '--workers', '0']);
  const { store, home, host, ports, features } = await own.engine();
  const nap = {
    slots: () => [hostSlot(host)],
    begin: async (tx, job) => Object.assign(job, { attempt: job.attempt ?? newAttempt(tx, 1) }),
    record: (tx, job) => move(tx, job, 'complete'),
  };
  const engine = new Engine(store, home, host, ports, { ...features, kinds: { nap } });
  const add = (parent) =>
    engine.transact(async (tx) => {
      const place = { session_id: 'sess_1', host, queue: 'naps', scopes: ['all'] };
      const job = { ...newJob(tx, place, { about: 'nap', settings: {}, parent }), kind: 'nap' };
      storeJob(tx, job);
      return job;
    });
  const turnOf = async ({ id }) => {
    await admit(engine, config);
    return takeJob(engine, id, 'owner');
  };
  const [first, second] = [await add(), await add()];
  const child = await add({ kind: 'job', id: second.id });

  expect([(await turnOf(first)).state, (await turnOf(second)).state]).toEqual(['running', 'queued']);
  expect((await recordEntries(engine, first, 'owner', [], 0)).state).toBe('completed');
  expect((await turnOf(second)).state).toBe('running');
  await engine.transact(async (tx) => requestCancel(tx, await tx.require(keys.job(second.id)), 'enough'));
  expect(await store.require(keys.job(child.id))).toMatchObject({
    state: 'cancelled',
    reason: `${second.id} above it was stopped`,
  });
});
