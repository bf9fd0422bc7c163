/** Works out when a schedule is due. The answer is one fixed set of instants, from wherever it is asked. */

import type { Timing } from './schedule.ts';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
/** cron-parser looks this far for the next date that fits. */
const LEAP_CYCLE = 8 * 366 * DAY;

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** How far the zone's clocks are ahead of UTC at that instant. */
function offsetAt(tz: string, instant: number): number {
  const format = offsetFormats.get(tz) ?? new Intl.DateTimeFormat('en', { timeZone: tz, timeZoneName: 'longOffset' });
  offsetFormats.set(tz, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
}

/** What the zone's clocks show at that instant, as `2027-03-14 02:30:00`. */
export function wallClock(tz: string, instant: number): string {
  return new Date(instant + offsetAt(tz, instant)).toISOString().slice(0, 19).replace('T', ' ');
}

export function dayIn(tz: string, instant: number): string {
  return wallClock(tz, instant).slice(0, 10);
}

/** The instants at which the zone's clocks show `wall`, given as if in UTC. A change of the clocks makes that two, or none. */
function instantsShowing(tz: string, wall: number): number[] {
  const offsets = new Set([offsetAt(tz, wall - DAY), offsetAt(tz, wall + DAY)]);
  return [...offsets].map((offset) => wall - offset).filter((instant) => offsetAt(tz, instant) === wall - instant);
}

/** The one instant that a time of day means: the first of two, and for one that is skipped, when it would have been. */
export function instantMeant(tz: string, wall: number): number {
  return instantsShowing(tz, wall)[0] ?? wall - offsetAt(tz, wall - DAY);
}

/** The first `count` slots after `after`, or as many as there are. */
export async function slotsAfter(timing: Timing, after: number, count: number): Promise<number[]> {
  if ('at' in timing) return timing.at > after ? [timing.at] : [];
  if ('cron' in timing) return cronSlotsAfter(timing, after, count);
  const { from, every_ms } = timing;
  const passed = Math.max(0, Math.floor((after - from) / every_ms));
  return Array.from({ length: count }, (_, index) => from + (passed + 1 + index) * every_ms);
}

/**
 * cron-parser only reads the clock's face here, in UTC. Given the zone, its answer on the two days of a change depends on
 * where it is asked from, and a worker that restarts would repeat a slot or lose one.
 */
async function cronSlotsAfter({ cron, tz }: { cron: string; tz: string }, after: number, count: number) {
  const { CronExpressionParser } = await import('cron-parser');
  const offsetsAround = (time: number) => [offsetAt(tz, time - DAY), offsetAt(tz, time + DAY)];
  const currentDate = after + Math.min(...offsetsAround(after));
  const walls = CronExpressionParser.parse(cron, { tz: 'UTC', currentDate, hashSeed: cron });
  // One that runs in every hour keeps its pace through a change. Any other keeps its time of day.
  const keepsPace = walls.fields.hour.values.length === 24;
  let found: number[] = [];
  for (const date of walls) {
    const wall = date.getTime();
    const instants = keepsPace ? instantsShowing(tz, wall) : [instantMeant(tz, wall)];
    found = [...new Set([...found, ...instants.filter((instant) => instant > after)])].sort((a, b) => a - b);
    const earliestToCome = wall - Math.max(...offsetsAround(wall));
    if ((found[count - 1] ?? Number.POSITIVE_INFINITY) <= earliestToCome) break;
    if (found.length === 0 && wall > after + LEAP_CYCLE) break;
  }
  return found.slice(0, count);
}

/** The last `count` slots after `after` and up to `until`. It never walks through the rest, of which there may be millions. */
export async function latestSlots(timing: Timing, after: number, until: number, count: number): Promise<number[]> {
  let found: number[] = [];
  for (let end = until, span = MINUTE; end > after && found.length < count; end -= span, span *= 2) {
    const within: number[] = [];
    for (let from: number | undefined = Math.max(after, end - span); from !== undefined && from < end; ) {
      const page = await slotsAfter(timing, from, 20);
      within.push(...page.filter((slot) => slot <= end));
      from = page.at(-1);
    }
    found = [...within, ...found];
  }
  return found.slice(-count);
}
