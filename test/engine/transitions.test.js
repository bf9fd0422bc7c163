import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { invoke } from '../../engine/api/invoke.ts';
import { openEngine } from '../../engine/api/open.ts';
import { move } from '../../engine/core/transitions.ts';
import { isFinal, JOB_STATES } from '../../engine/model/job.ts';
import { TRANSITIONS } from '../../engine/model/transitions.ts';
import { connect } from '../../engine/store/connection.ts';
import { keys } from '../../engine/store/keys.ts';
import { ports } from '../../workers/ports.ts';
import { sharedSquad } from '../support/fixtures.js';
import { startRedis } from '../support/redis.js';

// No worker runs on this Redis, so a job moves only as the test says.
const server = await startRedis();
const { home, work, env } = sharedSquad();
home.create();
const engine = await openEngine(await connect(server.url), home, ports);
const { store } = engine;
afterAll(() => {
  engine.close();
  return server.stop();
});

test('no transition leaves a final state, and every other state can reach one', () => {
  for (const state of JOB_STATES) {
    const exits = Object.values(TRANSITIONS).filter(({ from }) => from.includes(state));
    expect(
      exits.some(({ to }) => isFinal(to)),
      state,
    ).toBe(!isFinal(state));
    if (isFinal(state)) expect(exits, state).toEqual([]);
  }
});

test('promise 1: under any transitions, tried at once or in turn, a job has one state and at most one outcome', async () => {
  const caller = { cwd: work, env };
  const rounds = fc.array(fc.array(fc.constantFrom(...Object.keys(TRANSITIONS)), { minLength: 1, maxLength: 3 }), {
    size: 'medium',
    maxLength: 15,
  });
  await fc.assert(
    fc.asyncProperty(rounds, async (given) => {
      const { job_id, subagent_id } = await invoke(engine, caller, 'run', {
        cli: 'mock',
        task: 'one',
        background: true,
      });
      const next = await invoke(engine, caller, 'send', { subagent_id, message: 'two', wait: false });
      const attempt = (transition) =>
        engine
          .transact(async (tx) => {
            const job = await tx.require(keys.job(job_id));
            const from = job.state;
            await move(tx, job, transition);
            return [{ transition, from, to: job.state }];
          })
          .then(
            (value) => value,
            (error) => (/cannot/.test(error.message) ? [] : Promise.reject(error)),
          );
      const applied = [];
      for (const round of given) applied.push(...(await Promise.all(round.map(attempt))).flat());

      const { state, finished_at } = await store.require(keys.job(job_id));
      for (const { transition, from, to } of applied)
        expect(TRANSITIONS[transition]).toMatchObject({ from: expect.arrayContaining([from]), to });
      // Applied steps form one path from `queued`: each state is left as often as it was entered, but for the last.
      for (const some of JOB_STATES) {
        const entered = applied.filter(({ to }) => to === some).length + Number(some === 'queued');
        expect(entered - applied.filter(({ from }) => from === some).length).toBe(Number(some === state));
        expect((await store.redis.zscore(keys.jobs('all', some), job_id)) !== null).toBe(some === state);
      }
      expect(finished_at !== undefined).toBe(isFinal(state));
      expect((await store.require(keys.job(next.job_id))).runnable).toBe(isFinal(state));
    }),
    { seed: 3, numRuns: 100 },
  );
});

test('a store of a newer format is refused untouched', async () => {
  const newer = await connect(`${server.url}/1`);
  await newer.set(keys.format, 99);
  await expect(openEngine(await connect(`${server.url}/1`), home, ports)).rejects.toThrow('format 99');
  expect(await newer.keys('*')).toEqual([keys.format]);
  newer.disconnect();
});
