import { describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../engine/store/connection.ts';
import { listWorkers } from '../../engine/store/hosts.ts';
import { isAlive } from '../../workers/processes/tree.ts';
import { runWorker } from '../../workers/worker.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { startRedis } from '../support/redis.js';
import { makeSquad } from '../support/squad.js';
import { workOf } from '../support/work.js';
import { scratchStack } from './fixture.js';

/** Each case waits seconds for a keeper to count as frozen, so they run at once, each in a stack of its own. */
async function frozenAfter(task, { onTestFinished }) {
  const squad = makeSquad();
  onTestFinished(() => squad.close());
  const work = workOf(squad);
  const job = await work.begin(`[say begun] ${task}`);
  await (task ? work.said(job, 'begun') : work.result(job));
  const pids = [(await work.keeper(job)).pid, (await work.log(job, 'started'))[0].pid];
  process.kill(pids[0], 'SIGSTOP');
  return { squad, work, job, survivors: () => pids.filter(isAlive) };
}

describe.concurrent('a frozen keeper', () => {
  test.for(['attached', 'yet to attach'])('does not hold up a cancel, with its worker %s', async (state, context) => {
    const { squad, work, job, survivors } = await frozenAfter('[wait never]', context);
    if (state !== 'attached') {
      const ownerNow = async () => (await work.until(job, () => true)).attempt.owner;
      const before = await ownerNow();
      process.kill((await listWorkers((await squad.engine()).store))[0].pid, 'SIGTERM');
      await eventually(async () => expect(await ownerNow()).not.toBe(before));
    }
    await squad.call('jobs.cancel', { job_id: job.job_id });
    expect(await work.result(job)).toMatchObject({ state: 'cancelled', reply: 'begun' });
    expect(survivors()).toEqual([]);
  });

  test('that is idle gives way to a new one, in the same conversation', async (context) => {
    const { work, job, survivors } = await frozenAfter('', context);
    expect((await work.send(job, '[history]')).reply).toContain('begun');
    expect(survivors()).toEqual([]);
  });

  test('promise 5: does not outlast squad down', async (context) => {
    const { squad, survivors } = await frozenAfter('[wait never]', context);
    expect((await squad.run(['down'])).code).toBe(0);
    expect(survivors()).toEqual([]);
  });
});

test('a frozen worker is replaced and its turn goes on, while one that is only idle stays', async () => {
  const squad = ownSquad();
  const work = workOf(squad);
  const idle = scratchStack();
  await idle.up();
  const before = await idle.status();
  const gate = work.gate();
  const job = await work.begin(`[say begun] ${gate.wait}`);
  await work.said(job, 'begun');
  const [{ pid }] = await listWorkers((await squad.engine()).store);
  process.kill(pid, 'SIGSTOP');
  gate.open();
  expect(await work.result(job)).toMatchObject({ state: 'completed', attempts: 1 });
  expect(isAlive(pid)).toBe(false);
  expect(await work.prompts(job)).toHaveLength(1);
  expect(await idle.status()).toEqual(before);
});

test('a worker that loses Redis while it starts still obeys its stop', async () => {
  const { home } = ownSquad();
  const server = await startRedis();
  onTestFinished(() => server.stop());
  const redis = await connect(server.url);
  // This holds the worker at its first write.
  await redis.call('CLIENT', 'PAUSE', 600_000, 'WRITE');
  const stopping = new AbortController();
  const worker = runWorker(home, server.url, stopping.signal);
  await eventually(async () => expect(await redis.info('clients')).toMatch(/^blocked_clients:1/m));
  redis.disconnect();
  await server.stop();
  stopping.abort();
  await expect(worker).resolves.toBeUndefined();
});
