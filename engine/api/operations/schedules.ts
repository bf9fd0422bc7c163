/** The operations on schedules. */

import { z } from 'zod';
import { MAX_SCHEDULES } from '../../base/index.ts';
import { scopeOf } from '../../model/index.ts';
import {
  addSchedule,
  controlSchedule,
  findSchedule,
  SCHEDULE_ACTIONS,
  scheduleOptions,
} from '../../schedules/index.ts';
import { keys } from '../../store/index.ts';
import { ANYONE, coordinatorOnly } from '../definition/access.ts';
import { nextCursor, paging } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { describeSchedule, describeSlot, describeSlots, scheduleView, slotView } from '../views/schedule.ts';
import { texts } from '../views/shapes.ts';

const scheduleName = z.string().trim().describe("The schedule's name in this repository, or its id");

export const createSchedule = operation({
  summary: 'Have a task, a message, a workflow or a plan start at set times',
  route: 'POST /v1/schedules',
  effect: 'acts',
  access: coordinatorOnly(() => 'add a schedule'),
  needsDirectory: true,
  input: scheduleOptions,
  output: scheduleView.extend({ notices: texts }),
  async run(engine, caller, args) {
    const { schedule, notices } = await addSchedule(engine, caller, args);
    return { ...(await describeSchedule(engine, schedule)), notices };
  },
});

export const listSchedules = operation({
  summary: 'Schedules, the newest first',
  route: 'GET /v1/schedules',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ ...paging, limit: paging.limit.unwrap().default(MAX_SCHEDULES) }),
  output: z.object({ schedules: z.array(scheduleView), next_cursor: nextCursor }),
  async run(engine, caller, args) {
    const { records, next_cursor } = await engine.store.page(
      keys.schedules(scopeOf(caller, args)),
      keys.schedule,
      args,
    );
    return { schedules: await Promise.all(records.map((schedule) => describeSchedule(engine, schedule))), next_cursor };
  },
});

export const showSchedule = operation({
  summary: 'A schedule with its latest slots, oldest first',
  route: 'GET /v1/schedules/:schedule',
  effect: 'reads',
  access: ANYONE,
  input: z.object({ schedule: scheduleName, limit: paging.limit }),
  output: scheduleView.extend({ slots: z.array(slotView) }),
  async run(engine, caller, args) {
    const schedule = await findSchedule(engine, caller, args.schedule);
    return { ...(await describeSchedule(engine, schedule)), slots: await describeSlots(engine, schedule, args.limit) };
  },
});

export const changeScheduleState = operation({
  summary: 'Run a schedule now, pause it, resume it or remove it',
  route: 'POST /v1/schedules/:schedule/actions/:action',
  effect: 'acts',
  access: coordinatorOnly(({ action }: { action: string }) => `${action === 'rm' ? 'remove' : action} a schedule`),
  input: z.object({ schedule: scheduleName, action: z.enum(SCHEDULE_ACTIONS) }),
  output: z.object({
    summary: z.string().describe('What was done'),
    schedule: scheduleView.optional().describe('Absent once it is removed'),
    slot: slotView.optional().describe('The slot that run has made'),
  }),
  async run(engine, caller, { schedule: name, action }) {
    const { schedule, summary, slot } = await controlSchedule(engine, caller, name, action);
    const view = action === 'rm' ? undefined : await describeSchedule(engine, schedule);
    return { summary, schedule: view, slot: slot && describeSlot(slot) };
  },
});
