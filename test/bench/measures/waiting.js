import { setTimeout as sleep } from 'node:timers/promises';
import { completed, cpuNs, withSquad } from '../tools.js';

const [BATCHES, BATCH_JOBS] = [100, 100];
/** V8 compacts its heap, and Redis may rewrite its file, some seconds after the last work. */
const SETTLE_MS = 30_000;
const WINDOW_MS = 30_000;

/** What the supervisor, Redis and the worker spend in a second, over one window. */
async function costOf(squad) {
  const { supervisor, redis, workers } = await squad.json(['status']);
  const { store } = await squad.engine();
  const spent = async () => {
    const info = await store.redis.info();
    const field = (name) => Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(info)[1]);
    const cpu = [supervisor, redis, ...workers].reduce((sum, { pid }) => sum + cpuNs(pid), 0) / 1e6;
    return { commands: field('total_commands_processed'), bytes: field('aof_current_size'), cpu };
  };
  await sleep(SETTLE_MS);
  const before = await spent();
  await sleep(WINDOW_MS);
  const after = await spent();
  return (name) => (after[name] - before[name]) / (WINDOW_MS / 1000);
}

export const measure = () =>
  withSquad({ limits: { concurrency: 1, spares: 0 } }, async (squad) => {
    completed(await squad.call('run', { cli: 'mock', task: 'hi' }));
    const idle = await costOf(squad);

    await squad.call('run', { cli: 'mock', task: '[sleep 3000000]', background: true });
    const tasks = [{ task: 'wait', count: BATCH_JOBS }];
    for (let batch = 0; batch < BATCHES; batch++)
      await squad.call('jobs.batch', { cli: 'mock', tasks, concurrency: BATCH_JOBS, background: true });
    const full = await costOf(squad);
    const { jobs } = await squad.json(['status']);
    if (jobs.queued !== BATCHES * BATCH_JOBS || jobs.running !== 1)
      throw new Error(`the jobs are ${JSON.stringify(jobs)}`);

    const units = { commands: 'Redis commands', bytes: 'Bytes that Redis writes to disk', cpu: 'Milliseconds of CPU' };
    return Object.entries(units).map(([name, unit]) => ({
      work: `${unit} a second with one running and 10,000 waiting jobs, against an idle stack`,
      measured: `${Number(full(name).toPrecision(3))} against ${Number(idle(name).toPrecision(3))}`,
      ratio: full(name) / idle(name),
      most: 2,
    }));
  });
