/** Starts the work of one slot, so that a second start finds it and starts nothing. */

import { randomUUID } from 'node:crypto';
import { head } from '../../adapters/text/text.ts';
import { MAX_BATCH_TASKS } from '../base/index.ts';
import { loadConfig, readCallerEnvironment } from '../config/index.ts';
import type { Engine } from '../core/index.ts';
import {
  type Budget,
  type Caller,
  existingDirectory,
  repositoryScope,
  type Schedule,
  type ScheduleSlot,
  shareOf,
  tighter,
  wallClock,
} from '../model/index.ts';
import { addPlan, findRecipient, freePlanName, PlanNameTaken, planWithoutFile } from '../plans/index.ts';
import { keys } from '../store/index.ts';
import { acceptBatch, acceptMessage, acceptTasks } from '../turns/index.ts';
import { acceptRun, termsOf } from '../workflows/index.ts';
import { entriesOf, type Work } from './work.ts';

export type Started = Pick<ScheduleSlot, 'job_ids' | 'plan'>;

/** What makes a slot's work its own, however often it is started. */
const keyOf = ({ id, created_at }: Schedule, { number }: ScheduleSlot) => `${id}/${created_at}/${number}`;

/** The work that an earlier start of this slot has stored, if any. */
export async function findStarted(
  { store }: Engine,
  schedule: Schedule,
  slot: ScheduleSlot,
): Promise<Started | undefined> {
  const key = keyOf(schedule, slot);
  const scope = repositoryScope(schedule.cwd);
  const [plan] = await store.newest(keys.plans(scope), keys.plan, {
    limit: 1,
    since: slot.due_at,
    where: ({ made_by }) => made_by?.id === key,
  });
  if (plan) return { plan: { id: plan.id, name: plan.name } };
  // The jobs of a batch have the key with a number.
  const names = [key, ...Array.from({ length: MAX_BATCH_TASKS }, (_, index) => `${key}-${index + 1}`)];
  const records = await store.readAll(names.map((name) => keys.idempotency(scope, name)));
  return records.length > 0 ? { job_ids: records.map(({ job_id }) => job_id) } : undefined;
}

/** Starts a slot's work as the schedule's maker, within `budget`. To repeat it starts nothing more. */
export async function startWork(
  engine: Engine,
  schedule: Schedule,
  slot: ScheduleSlot,
  budget?: Budget,
): Promise<Started> {
  const work: Work = JSON.parse(await engine.store.text(schedule.id));
  const env = readCallerEnvironment(engine.home, schedule.id) ?? {};
  const caller: Caller = { ...schedule.rights, cwd: schedule.cwd, env, allowance: budget };
  existingDirectory(caller, '.');
  const key = keyOf(schedule, slot);
  switch (work.kind) {
    case 'run': {
      const { request } = work;
      // An alias that several had would send a follow-up to the wrong one.
      const alias = `${head(request.alias ?? schedule.name, 40)}-${slot.number}`;
      const entries = entriesOf({ ...request, alias, session_id: request.session_id ?? slot.session_id }, key);
      const sharing = { ...caller, allowance: budget && shareOf(budget, entries.length) };
      const jobs = await (entries.length === 1 && !request.count
        ? acceptTasks(
            engine,
            sharing,
            entries.map(({ args }) => args),
          )
        : acceptBatch(engine, sharing, entries, request.concurrency, request.count && entries.length));
      return { job_ids: jobs.map(({ id }) => id) };
    }
    case 'send': {
      const target = await findRecipient(engine, caller, work.request);
      return {
        job_ids: [(await acceptMessage(engine, caller, target, { ...work.request, idempotency_key: key }, [])).id],
      };
    }
    case 'workflow': {
      const { request, cwd, program, children, args } = work;
      const terms = termsOf(engine, caller, existingDirectory(caller, cwd), request);
      terms.budget = tighter(terms.budget, budget);
      const draft = {
        program,
        children: new Map(children),
        args,
        terms,
        seed: randomUUID(),
        clock_start: engine.now(),
      };
      return { job_ids: [(await acceptRun(engine, caller, draft, key)).id] };
    }
    case 'plan':
      return startPlan(engine, caller, work, { key, stamp: wallClock(schedule.timing.tz, slot.due_at) });
  }
}

async function startPlan(
  engine: Engine,
  caller: Caller,
  work: Extract<Work, { kind: 'plan' }>,
  slot: { key: string; stamp: string },
): Promise<Started> {
  const { spec, profile } = work;
  const stamp = slot.stamp.slice(0, 16).replace(/[-:]/g, '').replace(' ', '-');
  const wanted = `${[...spec.plan].slice(0, 28).join('')}-${stamp}`;
  const name = await freePlanName(engine, caller.cwd, wanted, slot.key);
  const { limits } = loadConfig(engine.home, caller.cwd, caller.env).config;
  const budget =
    caller.allowance && tighter(spec.budget ?? { cost_usd: limits.cost_usd, tokens: limits.tokens }, caller.allowance);
  const value = { ...spec, plan: name, budget: budget ?? spec.budget };
  try {
    const { plan } = await addPlan(
      engine,
      caller,
      planWithoutFile(value, 'Correct the plan, and add the schedule again.'),
      { profile, madeBy: { id: slot.key, name: spec.plan } },
    );
    return { plan: { id: plan.id, name } };
  } catch (error) {
    if (error instanceof PlanNameTaken) return startPlan(engine, caller, work, slot);
    throw error;
  }
}
