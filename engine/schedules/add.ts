/** Adds a schedule. All of it is checked before any of it is stored. */

import { z } from 'zod';
import {
  argumentNamed,
  checkRoomForWork,
  dollars,
  duration,
  MAX_SCHEDULES,
  repositoryOf,
  SquadError,
  stepTo,
} from '../base/index.ts';
import { type Config, keptForRun, loadConfig, saveEnvironment, withQuoted } from '../config/index.ts';
import type { Engine } from '../core/index.ts';
import {
  type Budget,
  type Caller,
  dayIn,
  existingDirectory,
  OVERLAPS,
  repositoryScope,
  type Schedule,
  scheduleId,
  scopes,
  tighter,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import { schedulesOf } from './advance.ts';
import { ScheduleChange } from './change.ts';
import { checkMayChange } from './control.ts';
import { readTiming, timingInWords, timingOptions } from './timing.ts';
import { checkWork, workOptions } from './work.ts';

export const scheduleOptions = z.object({
  name: z
    .string()
    .trim()
    .normalize('NFC')
    .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,47}$/u, 'takes up to 48 letters, digits, ".", "-" and "_"'),
  ...timingOptions,
  overlap: z.enum(OVERLAPS).default('skip').describe('What a slot does while the run before it goes on'),
  catch_up: duration.optional().describe('How late the latest missed slot may still run. Default: 12h'),
  daily_cost_usd: dollars.optional().describe('What its runs may spend in one day'),
  daily_tokens: z.int().positive().optional(),
  replace: z.boolean().default(false).describe('Take the place of the schedule of that name, and keep its history'),
  ...workOptions,
});
type ScheduleOptions = z.output<typeof scheduleOptions>;

const CATCH_UP_MS = 12 * 3_600_000;

export async function addSchedule(engine: Engine, caller: Caller, options: ScheduleOptions) {
  const { home, host, store } = engine;
  const { name, overlap, catch_up = CATCH_UP_MS, replace } = options;
  checkRoomForWork(home);
  const cwd = existingDirectory(caller, '.');
  const repository = repositoryOf(cwd);
  const id = scheduleId(host, repository, name);
  const now = engine.now();
  const timing = await readTiming(options, caller.env, now);
  const checkRoom = async (known?: Schedule) => {
    if (known && !replace) {
      const hint = `Pick another name, or give ${argumentNamed('replace')}.`;
      throw new SquadError('validation_error', `There is a schedule called ${known.name} already.`, hint, 'conflict');
    }
    if (known) return checkMayChange(caller, known, 'replace');
    if ((await schedulesOf(store, host)).length < MAX_SCHEDULES) return;
    const hint = `Remove one. See ${stepTo('schedules.list', { all: true })}.`;
    throw new SquadError('input_too_large', `This host has ${MAX_SCHEDULES} schedules, which is the limit.`, hint);
  };
  const replaced = await store.read(keys.schedule(id));
  await checkRoom(replaced);
  const { work, notices, ...about } = await checkWork(engine, caller, options);
  const { config } = loadConfig(home, cwd, caller.env);
  const budget = budgetOf(caller, config, options);
  if (budget && overlap === 'allow')
    throw new SquadError(
      'validation_error',
      'A schedule with a daily budget cannot let its runs overlap: each could spend all of it.',
      `Set ${argumentNamed('overlap')} to skip or queue.`,
    );
  const { isPerson, hasNoShell, agent } = caller;
  saveEnvironment(home, id, withQuoted(keptForRun(caller, config, cwd), work, caller.env));

  const schedule = await engine.transact(async (tx) => {
    const known = await tx.read(keys.schedule(id));
    await checkRoom(known);
    if (known) {
      const before = new ScheduleChange(tx, known);
      await before.takeDueSlots();
      before.dropWaiting('The schedule was replaced.');
    }
    const schedule: Schedule = {
      ...(known ?? { slots: 0, waiting: [], going: [], created_at: tx.now }),
      ...{ id, name, host, repository, cwd, timing, overlap, budget },
      scopes: [scopes.all, repositoryScope(cwd)],
      catch_up_ms: catch_up,
      work: { kind: work.kind, ...about },
      rights: { isPerson, hasNoShell },
      made_by: agent && (agent.cli || 'unnamed'),
      // Whoever replaces one that Squad has paused has mended it.
      paused: known?.paused?.on_request && known.paused,
      news: undefined,
      spent: known && spentToday(known, timing.tz, tx.now),
      cursor: Math.max(now, known?.cursor ?? 0),
      failures: 0,
      added_at: now,
    };
    tx.write(keys.schedule(id), schedule);
    tx.emit({ type: 'schedule', schedule_id: id });
    tx.set(keys.text(id), JSON.stringify(work));
    for (const scope of schedule.scopes) tx.index(keys.schedules(scope), id, schedule.created_at);
    tx.syncScheduler(schedule);
    if (schedule.made_by) await tellOfIt(new ScheduleChange(tx, schedule));
    return schedule;
  });
  if (schedule.paused)
    notices.push(`It stays paused until ${stepTo('schedules.control', { schedule: name, action: 'resume' })}.`);
  if (budget && budget.tokens === undefined)
    notices.push(
      `Some CLIs, such as Codex, report no cost. To limit their work too, give ${argumentNamed('daily_tokens')}.`,
    );
  if (replaced?.budget && !budget)
    notices.push('The schedule that it replaces had a daily budget, and this one has none.');
  if (replaced && replaced.timing.tz !== timing.tz)
    notices.push(`Its time zone was ${replaced.timing.tz}, and is now ${timing.tz}.`);
  if (agent) notices.push('Tell the user that this schedule exists: it runs until it is removed.');
  return { schedule, notices };
}

/** What a schedule has spent today, as of today in another zone. A change of zone must not begin a new day. */
function spentToday({ spent, timing }: Schedule, tz: string, now: number): Schedule['spent'] {
  return spent?.day === dayIn(timing.tz, now) ? { ...spent, day: dayIn(tz, now) } : undefined;
}

/** A model's schedule always has a budget, and the config's limits are the most that it can ask for. */
function budgetOf({ agent }: Caller, { limits }: Config, options: ScheduleOptions): Budget | undefined {
  const asked = { cost_usd: options.daily_cost_usd, tokens: options.daily_tokens };
  if (agent) return tighter(asked, { cost_usd: limits.schedule_cost_usd, tokens: limits.schedule_tokens });
  return (asked.cost_usd ?? asked.tokens) === undefined ? undefined : asked;
}

async function tellOfIt(change: ScheduleChange): Promise<void> {
  const { timing, work, budget, made_by } = change.schedule;
  const limit = `It may spend $${budget?.cost_usd} and ${budget?.tokens?.toLocaleString('en')} tokens a day.`;
  const way = `${change.step('rm')} removes it.`;
  change.tell(
    'review',
    `was made by your main agent (${made_by})`,
    `${await timingInWords(timing)}. ${limit}`,
    way,
    work.summary,
  );
}
