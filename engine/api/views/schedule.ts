/** Schedules and their slots, as callers get them. */

import { z } from 'zod';
import { iso, MAX_SCHEDULES } from '../../base/index.ts';
import type { Engine } from '../../core/index.ts';
import {
  isOver,
  OVERLAPS,
  SCHEDULED_KINDS,
  type Schedule,
  type ScheduleSlot,
  type Scope,
  SLOT_OUTCOMES,
  SLOT_RESULTS,
  slotsAfter,
} from '../../model/index.ts';
import { SCHEDULE_ACTIONS, timingInWords } from '../../schedules/index.ts';
import { keys } from '../../store/index.ts';
import { texts, time } from './shapes.ts';

const COMING = 3;

export const slotView = z
  .object({
    due_at: time,
    until: time.optional().describe('The row stands for every slot from due_at to this time'),
    outcome: z.enum(SLOT_OUTCOMES),
    reason: z.string().nullable(),
    manual: z.boolean().optional(),
    job_id: z.string().nullable(),
    job_ids: texts.optional().describe('All of them, where it started several'),
    plan: z.string().optional(),
    plan_id: z.string().optional(),
    result: z.enum(SLOT_RESULTS).optional().describe('How its work ended, or where its plan has stopped'),
  })
  .meta({ id: 'ScheduleSlot' });

export const scheduleView = z
  .object({
    id: z.string(),
    name: z.string(),
    state: z.enum(['active', 'paused', 'over']),
    reason: z.string().optional().describe('Why it is paused'),
    when: z.string().describe('Its timing in words'),
    cron: z.string().optional(),
    tz: z.string(),
    next_at: time.nullable(),
    next: z.array(time).describe('Its next three times'),
    kind: z.enum(SCHEDULED_KINDS),
    work: z.string(),
    cwd: z.string(),
    host: z.string(),
    overlap: z.enum(OVERLAPS),
    catch_up_ms: z.int(),
    daily_budget: z.object({ cost_usd: z.number().optional(), tokens: z.int().optional() }).optional(),
    made_by: z.string().optional().describe('The main agent that made it'),
    added_at: time,
    latest: slotView.optional(),
    actions: z.array(z.enum(SCHEDULE_ACTIONS)),
  })
  .meta({ id: 'Schedule' });

export function describeSlot(slot: ScheduleSlot): z.output<typeof slotView> {
  const { due_at, until, outcome, reason = null, is_manual, job_ids = [], plan, result } = slot;
  return {
    due_at: iso(due_at),
    until: iso(until) ?? undefined,
    outcome,
    reason,
    manual: is_manual,
    job_id: job_ids[0] ?? null,
    job_ids: job_ids.length > 1 ? job_ids : undefined,
    plan: plan?.name,
    plan_id: plan?.id,
    result,
  };
}

export async function describeSchedule({ store }: Engine, schedule: Schedule): Promise<z.output<typeof scheduleView>> {
  const { id, name, timing, paused, cursor, work, cwd, host, overlap, catch_up_ms, budget, made_by } = schedule;
  const coming = await slotsAfter(timing, Math.max(cursor, store.clock.now()), COMING);
  const next = paused ? [] : coming.map((slot) => iso(slot));
  const latest = await store.field(keys.scheduleSlots(id), String(schedule.slots));
  return {
    id,
    name,
    state: paused ? 'paused' : isOver(schedule) ? 'over' : 'active',
    reason: paused?.reason,
    when: await timingInWords(timing),
    cron: 'cron' in timing ? timing.cron : undefined,
    tz: timing.tz,
    next_at: next[0] ?? null,
    next,
    kind: work.kind,
    work: work.summary,
    ...{ cwd, host, overlap, catch_up_ms, made_by },
    daily_budget: budget,
    added_at: iso(schedule.added_at),
    latest: latest ? describeSlot(JSON.parse(latest)) : undefined,
    actions: ['run', paused ? 'resume' : 'pause', 'rm'],
  };
}

/** The latest slots, oldest first. */
export async function describeSlots({ store }: Engine, { id }: Schedule, limit: number) {
  const slots = Object.values(await store.fields(keys.scheduleSlots(id))).map(
    (json) => JSON.parse(json) as ScheduleSlot,
  );
  return slots
    .sort((a, b) => a.number - b.number)
    .slice(-limit)
    .map(describeSlot);
}

/** The schedules that Squad has paused, and those that the user has lately been told of. */
export async function schedulesOfNote(engine: Engine, scope: Scope, since: number) {
  const schedules = await engine.store.newest(keys.schedules(scope), keys.schedule, {
    limit: MAX_SCHEDULES,
    where: ({ paused, news }) => (paused !== undefined && !paused.on_request) || (news?.at ?? 0) >= since,
  });
  const described = schedules.map(async (schedule) => {
    const { name, paused, news } = schedule;
    const summary =
      paused && !paused.on_request ? `The schedule ${name} is paused. ${paused.reason}` : (news?.text ?? '');
    return { ...(await describeSchedule(engine, schedule)), summary };
  });
  return Promise.all(described);
}
