/** Reads when a schedule is due, as people write it, and says it back in words. */

import { existsSync, realpathSync } from 'node:fs';
import type { z } from 'zod';
import {
  argumentNamed,
  duration,
  type Environment,
  formatDuration,
  iso,
  MIN_SCHEDULE_INTERVAL_MS,
  messageOf,
  parseDuration,
  SquadError,
  shortText,
  shown,
  suggestion,
} from '../base/index.ts';
import { dayIn, instantMeant, slotsAfter, type Timing, wallClock } from '../model/index.ts';

export const timingOptions = {
  cron: shortText.optional().describe('Five fields, as in "0 3 * * 1-5". A sixth in front is the seconds'),
  every: duration.optional().describe('An interval, such as 30m'),
  at: shortText.optional().describe('Once: "22:30", "tomorrow 9am", "2027-01-31 09:00", "in 2h", or ISO 8601'),
  tz: shortText.optional().describe("Such as Europe/Berlin. Default: the caller's"),
};
type TimingOptions = z.output<z.ZodObject<typeof timingOptions>>;

const DAY = 86_400_000;
const LONGEST_INTERVAL_MS = 3660 * DAY;
const WRITTEN_TIME =
  /^(?:(?<day>today|tomorrow|\d{4}-\d\d-\d\d)(?:t| at | ))?(?<hour>\d\d?)(?::(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))?)? ?(?<half>[ap]m)? ?(?<offset>z|utc|[+-]\d\d:?\d\d)?$/;

const refusal = (message: string, hint: string) => new SquadError('validation_error', message, hint);

export async function readTiming(
  { cron, every, at, tz: zone }: TimingOptions,
  env: Environment,
  now: number,
): Promise<Timing> {
  const given = [cron, every, at].filter((value) => value !== undefined).length;
  if (given !== 1) {
    const names = ['cron', 'every', 'at'].map(argumentNamed).join(', ');
    throw refusal(
      given === 0 ? 'The schedule has no time.' : 'The schedule has several times.',
      `Give one of ${names}.`,
    );
  }
  const tz = readZone(zone, env);
  if (cron !== undefined) return { tz, cron: await readCron(cron, tz, now) };
  if (every === undefined) return { tz, at: readTime(at ?? '', tz, now) };
  checkInterval(every);
  if (every > LONGEST_INTERVAL_MS) throw refusal('The interval is longer than ten years.', 'Give a shorter one.');
  return { tz, every_ms: every, from: now };
}

function readZone(written: string | undefined, env: Environment): string {
  const known = (timeZone?: string) => {
    try {
      return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
    } catch {
      return undefined;
    }
  };
  if (written === undefined) {
    const own = env.TZ ? known(zoneNamedBy(env.TZ)) : known(known() ?? '');
    if (own) return own;
    throw refusal(
      `Squad cannot tell your time zone${env.TZ ? ` from TZ=${env.TZ}` : ''}.`,
      `Give ${argumentNamed('tz')}.`,
    );
  }
  const name = written.trim().replaceAll(' ', '_');
  // Most abbreviations stand for several zones, and EST for one that has no summer time.
  const zone = (name.includes('/') || /^(utc|gmt)$/i.test(name)) && known(name);
  if (zone) return zone;
  const zones = Intl.supportedValuesOf('timeZone');
  const near = zones.find((some) => some.toLowerCase().endsWith(`/${name.toLowerCase()}`)) ?? suggestion(name, zones);
  throw refusal(
    `${shown(written)} is not the name of a time zone.`,
    near ? `Did you mean ${near}?` : 'Name it by its city, as in Europe/Berlin or America/New_York, or give UTC.',
  );
}

/** `TZ` may name a zone's file, or a link to one. */
function zoneNamedBy(variable: string): string {
  const value = variable.replace(/^:/, '');
  const path = value.startsWith('/') && !value.includes('/zoneinfo') && existsSync(value) ? realpathSync(value) : value;
  return path.replace(/^.*\/zoneinfo[^/]*\/(posix\/)?/, '').replace(/^(UTC|GMT)0$/, '$1');
}

async function readCron(written: string, tz: string, now: number): Promise<string> {
  const cron = written
    .normalize('NFKC')
    .replace(/^\s*["'“‘]|["'”’]\s*$/g, '')
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/^@.*/, (name) => name.toLowerCase().replace('@midnight', '@daily'));
  const hint = 'Give the minute, hour, day, month and weekday, in quotes: "0 3 * * 1-5" is 03:00 on working days.';
  const fields = cron.split(' ').length;
  // cron-parser would fill up a shorter one from the left, which makes "0 3" mean something that nobody expects.
  if (!cron.startsWith('@') && fields !== 5 && fields !== 6)
    throw refusal(`The cron expression ${shown(written)} has ${fields} of the five fields.`, hint);
  const slots = await slotsAfter({ cron, tz }, now, 130).catch((error) => {
    throw refusal(`The cron expression ${shown(written)} cannot be read: ${messageOf(error)}.`, hint);
  });
  if (slots.length === 0) throw refusal(`The cron expression ${shown(written)} is never due.`, hint);
  for (const [index, slot] of slots.slice(1).entries()) checkInterval(slot - (slots[index] ?? 0));
  return cron;
}

function checkInterval(ms: number): void {
  if (ms >= MIN_SCHEDULE_INTERVAL_MS) return;
  const least = formatDuration(MIN_SCHEDULE_INTERVAL_MS);
  throw refusal(`Its slots would be ${formatDuration(ms)} apart.`, `The shortest interval is ${least}.`);
}

function readTime(written: string, tz: string, now: number): number {
  const text = written.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, ' ');
  const [, delay] = /^(?:in |\+ ?)(.+)/.exec(text) ?? [];
  const instant = delay ? now + parseDuration(delay) : readClockTime(text, tz, now);
  if (Number.isNaN(instant) || instant > now + LONGEST_INTERVAL_MS)
    throw refusal(
      `${shown(written)} is not a time within the next ten years that Squad can read.`,
      'Write it like 22:30, "tomorrow 9am", "2027-01-31 09:00" or "in 2h".',
    );
  if (instant <= now)
    throw refusal(`${wallClock(tz, instant)} in ${tz} is past.`, `There it is now ${wallClock(tz, now)}.`);
  return instant;
}

/** A time without a day is the next such time. It gives NaN for one that cannot be read. */
function readClockTime(text: string, tz: string, now: number): number {
  const { day, hour, minute, second = '0', half, offset } = WRITTEN_TIME.exec(text)?.groups ?? {};
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  // A number alone could be an hour of either half of the day, or minutes from now.
  if ((!minute && !half) || Number(hour) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) >= 60)
    return Number.NaN;
  const today = Date.parse(dayIn(tz, now));
  const date = day === undefined || day === 'today' ? today : day === 'tomorrow' ? today + DAY : Date.parse(day);
  // JavaScript reads the 30th of February as a day in March.
  if (Number.isNaN(date) || (day?.includes('-') && iso(date).slice(0, 10) !== day)) return Number.NaN;
  const wall = date + Math.round(((hours * 60 + Number(minute ?? 0)) * 60 + Number(second)) * 1000);
  const instantOf = (time: number) =>
    offset ? Date.parse(iso(time).replace('Z', /\d/.test(offset) ? offset : 'Z')) : instantMeant(tz, time);
  if (day !== undefined) return instantOf(wall);
  return [wall - DAY, wall, wall + DAY, wall + 2 * DAY].map(instantOf).find((instant) => instant > now) ?? Number.NaN;
}

export async function timingInWords(timing: Timing): Promise<string> {
  if ('every_ms' in timing) return `Every ${formatDuration(timing.every_ms)}`;
  if ('at' in timing) return `Once, at ${wallClock(timing.tz, timing.at).replace(/:00$/, '')} (${timing.tz})`;
  const { default: cronstrue } = await import('cronstrue');
  const options = { use24HourTimeFormat: true, verbose: true, throwExceptionOnParseError: false };
  const words = cronstrue.toString(timing.cron, options);
  const [, , day, , weekday] = timing.cron.split(' ').slice(-5);
  // With both a day and a weekday, cron runs on either.
  const isEither = [day, weekday].every((field) => field !== undefined && !'*?'.includes(field));
  const said = isEither ? words.replace(/, and on /, ', and also on ') : words;
  return `${said.startsWith('An error') ? `By "${timing.cron}"` : said} (${timing.tz})`;
}
