/** Finds a schedule, and runs, pauses, resumes or removes it. */

import { listed } from '../../adapters/text/text.ts';
import { forbidden, repositoryOf, SquadError, shown, stepTo, suggestion } from '../base/index.ts';
import { removeSubagentFiles } from '../config/index.ts';
import type { Engine, Transaction } from '../core/index.ts';
import { type Caller, isOver, type Schedule, type ScheduleSlot, scheduleId, scopes } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { advanceSchedule, changeSchedule } from './advance.ts';
import { ScheduleChange } from './change.ts';

export const SCHEDULE_ACTIONS = ['run', 'pause', 'resume', 'rm'] as const;
type Action = (typeof SCHEDULE_ACTIONS)[number];

/** Finds a schedule by its name in the caller's repository, or by its id from anywhere. */
export async function findSchedule({ store, host }: Engine, caller: Caller, name: string): Promise<Schedule> {
  const here = caller.hasNoDirectory ? undefined : repositoryOf(caller.cwd);
  const [found] = await store.readAll(
    [...(here ? [scheduleId(host, here, name.normalize('NFC'))] : []), name].map(keys.schedule),
  );
  if (found) return found;
  const all = await store.readAll((await store.ids(keys.schedules(scopes.all))).map(keys.schedule));
  const elsewhere = all.find((schedule) => schedule.name.toLowerCase() === name.toLowerCase());
  const near = suggestion(
    name,
    all.flatMap((schedule) => (schedule.repository === here ? schedule.name : [])),
  );
  throw new SquadError(
    'schedule_not_found',
    `This repository has no schedule called ${shown(name)}.`,
    elsewhere
      ? `${elsewhere.repository} has one. Its id, ${elsewhere.id}, names it from anywhere.`
      : `${near ? `Did you mean ${near}? ` : ''}See ${stepTo('schedules.list')}.`,
  );
}

/** The user's own schedule may have wider permissions than a model can grant, and no budget. So a model only pauses it. */
export function checkMayChange({ agent }: Caller, { name, made_by, paused }: Schedule, action: string): void {
  if (!agent || action === 'pause') return;
  if (paused?.on_request === 'user' && action !== 'rm')
    throw forbidden(`The user has paused the schedule ${name}.`, 'Ask them to resume it.');
  if (made_by) return;
  throw forbidden(
    `The user made the schedule ${name}, so only they may ${action === 'rm' ? 'remove' : action} it.`,
    'Ask them to. You may pause it.',
  );
}

interface Done {
  schedule: Schedule;
  summary: string;
  /** The slot that `run` has made. */
  slot?: ScheduleSlot;
}

export async function controlSchedule(engine: Engine, caller: Caller, name: string, action: Action): Promise<Done> {
  const found = await findSchedule(engine, caller, name);
  checkMayChange(caller, found, action);
  const { id, host } = found;
  if (action === 'run' && host !== engine.host)
    throw new SquadError('validation_error', `The schedule ${found.name} lives on ${host}.`, 'Run it there.');
  const done = await changeSchedule(engine, id, async (change) => ({
    schedule: change.schedule,
    ...(await ACTIONS[action](change, caller)),
  }));
  if (!done) return controlSchedule(engine, caller, name, action);
  if (action === 'rm') removeSubagentFiles(engine.home, id);
  if (!done.slot) return done;

  await advanceSchedule(engine, id);
  const stored = await engine.store.field(keys.scheduleSlots(id), String(done.slot.number));
  const slot: ScheduleSlot = stored ? JSON.parse(stored) : done.slot;
  const started = slot.plan ? `Started the plan ${slot.plan.name}.` : `Started ${slot.job_ids?.join(', ')}.`;
  const other =
    slot.outcome === 'queued' ? 'It starts when the run before it has ended.' : `It did not start. ${slot.reason}`;
  const schedule = (await engine.store.read(keys.schedule(id))) ?? done.schedule;
  return { schedule, slot, summary: slot.outcome === 'started' ? started : other };
}

const ACTIONS: Record<Action, (change: ScheduleChange, caller: Caller) => Promise<Omit<Done, 'schedule'>>> = {
  async run(change) {
    await change.takeInEndings();
    // If this process dies before it has started the slot, a worker does.
    change.tx.wake(change.schedule.host, 'schedule', change.schedule.id, change.tx.now + 5000);
    return { summary: '', slot: change.admit({ due_at: change.tx.now, is_manual: true }) };
  },

  async pause(change, { agent }) {
    const { name, paused } = change.schedule;
    if (paused && (agent || paused.on_request === 'user')) return { summary: `${name} was paused already.` };
    await change.takeDueSlots();
    change.pause({
      reason: `It was paused by ${agent ? 'a main agent' : 'the user'}.`,
      on_request: agent ? 'agent' : 'user',
    });
    return { summary: `Paused ${name}.${stillGoing(change.schedule)}` };
  },

  async resume(change) {
    const { schedule, tx } = change;
    if (!schedule.paused) return { summary: `${schedule.name} was not paused.` };
    await change.takeDueSlots();
    Object.assign(schedule, { paused: undefined, news: undefined, failures: 0 });
    tx.syncScheduler(schedule);
    return { summary: `Resumed ${schedule.name}.` };
  },

  async rm(change) {
    const { schedule, tx } = change;
    const { id, name } = schedule;
    tx.write(keys.schedule(id), undefined);
    tx.delete(keys.text(id), keys.scheduleSlots(id));
    for (const scope of schedule.scopes) tx.unindex(keys.schedules(scope), id);
    tx.syncScheduler(schedule);
    return { summary: `Removed ${name}.${stillGoing(schedule)}` };
  },
};

function stillGoing({ going }: Schedule): string {
  const names = going.filter(({ result }) => !result).flatMap(({ plan, job_ids = [] }) => plan?.name ?? job_ids);
  return names.length > 0 ? ` What it has started goes on: ${listed(names, 5)}.` : '';
}

/** Pauses a schedule that comes from a backup, since the home that it was taken from may still run it. */
export function holdSchedule(tx: Transaction, schedule: Schedule): void {
  if (isOver(schedule) && schedule.waiting.length === 0) return;
  for (const slot of schedule.waiting) slot.is_starting = undefined;
  new ScheduleChange(tx, schedule).pause(schedule.paused ?? { reason: 'It was restored from a backup.' });
}
