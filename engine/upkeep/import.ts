import { type Engine, holdJob, openJobIds, restoreQueues, Transaction } from '../core/index.ts';
import { isFinal, waitsForRetry } from '../model/index.ts';
import { advancePlan, holdPlan } from '../plans/index.ts';
import { holdSchedule } from '../schedules/index.ts';
import { keys, readDump } from '../store/index.ts';

/** Adds an export to this store, all of it or none. What the store has stays. */
export async function importLines(engine: Engine, lines: AsyncIterable<string>, source: string) {
  const { store } = engine;
  const dump = await readDump(store, engine.host, lines, source);
  const [jobs, plans] = [dump.records(keys.job('')), dump.records(keys.plan(''))];
  const schedules = dump.records(keys.schedule(''));
  const open = jobs.filter(({ state }) => !isFinal(state));

  // A backup's unfinished work is held in the same step as it is written, so no worker ever sees it free.
  const holding = new Transaction(engine);
  if (!dump.stopped) {
    for (const job of open) holding.assume(keys.job(job.id), job);
    for (const plan of plans) holding.assume(keys.plan(plan.id), plan);
    for (const job of open) await holdJob(holding, job);
    for (const plan of plans) holdPlan(plan);
    for (const schedule of schedules) {
      holding.assume(keys.schedule(schedule.id), schedule);
      holdSchedule(holding, schedule);
    }
  }
  await dump.write(holding);
  // A plan that was between two steps gets its next job now, so that the job can be named.
  for (const plan of plans) if (plan.restored) await advancePlan(engine, plan.id);
  await restoreQueues(engine, Object.keys(await store.fields(keys.hosts)));

  const unfinished = await store.readAll((await openJobIds(store)).map(keys.job));
  const waiting = unfinished.filter(waitsForRetry).sort((a, b) => a.created_at - b.created_at);
  return {
    sessions: dump.records(keys.session('')).length,
    jobs: jobs.length,
    plans: plans.length,
    paused_schedules: schedules.filter(({ paused }) => paused).map(({ name }) => name),
    unfinished_jobs: unfinished.length,
    waiting_for_retry: waiting.map(({ id }) => id),
  };
}
