/** Schedules: work that starts at set times, once for each. */

export { addSchedule, scheduleOptions } from './add.ts';
export { countActiveSchedules, SCHEDULE, schedulesOf } from './advance.ts';
export { controlSchedule, findSchedule, holdSchedule, SCHEDULE_ACTIONS } from './control.ts';
export { timingInWords } from './timing.ts';
