/** Zod pieces for values as people write them. Convert them with `z.toJSONSchema(schema, { io: 'output' })`. */
import { z } from 'zod';
import { SquadError } from '../errors.ts';
import { MAX_NAME_CHARS } from '../limits.ts';
import { asFlag, asNames, asNumber, shown } from './lenient.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const MAX_DURATION_CHARS = 100;

const UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];

export function millisecondsOf(written: string): number | undefined {
  if (written.length > MAX_DURATION_CHARS) return undefined;
  const text = written.normalize('NFKC').trim().toLowerCase();
  if (text === '0') return 0;
  let total = 0;
  const rest = text.replace(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)[\s,]*/gy, (_part, amount: string, unit: string) => {
    total += Number(amount) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? Number.NaN);
    return '';
  });
  return text && !rest && Number.isSafeInteger(Math.round(total)) ? Math.round(total) : undefined;
}

function durationFault(value: unknown): [cause: string, fix: string] {
  const amount = typeof value === 'string' && value.length > MAX_DURATION_CHARS ? value : asNumber(value);
  return typeof amount === 'number' && amount > 0
    ? [`${amount} has no unit`, `Write ${amount}s for seconds, ${amount}m for minutes or ${amount}ms for milliseconds`]
    : [`${shown(value)} is not a duration`, 'Write it like 90s, 10m or 1h30m'];
}

export function parseDuration(text: string): number {
  const milliseconds = millisecondsOf(text);
  if (milliseconds !== undefined) return milliseconds;
  const [cause, fix] = durationFault(text);
  throw new SquadError('validation_error', `${cause}.`, `${fix}.`);
}

/** The two largest units at most: `850ms`, `4.2s`, `3m 20s`, `2h 5m`. */
export function formatDuration(milliseconds: number): string {
  if (Math.round(milliseconds) < SECOND) return `${Math.max(0, Math.round(milliseconds))}ms`;
  const tenths = Math.round(milliseconds / 100);
  if (tenths < 600) return `${tenths / 10}s`;
  const seconds = Math.round(milliseconds / SECOND);
  if (seconds < 3600) return twoUnits(seconds, 60, 'm', 's');
  const minutes = Math.round(milliseconds / MINUTE);
  return minutes < 1440 ? twoUnits(minutes, 60, 'h', 'm') : twoUnits(Math.round(milliseconds / HOUR), 24, 'd', 'h');
}

function twoUnits(amount: number, perLarge: number, large: string, small: string): string {
  const rest = amount % perLarge;
  return `${Math.floor(amount / perLarge)}${large}${rest ? ` ${rest}${small}` : ''}`;
}

/** Gives milliseconds. Its JSON Schema says `string`, because that is what a caller has to send. */
export const duration = z.preprocess(
  (value, context) => {
    if (value === undefined) return value;
    const milliseconds = typeof value === 'object' ? undefined : millisecondsOf(String(value));
    if (milliseconds === undefined) context.addIssue({ code: 'custom', message: durationFault(value).join('. ') });
    return milliseconds;
  },
  z.number().meta({ type: 'string' }),
);

/** A whole number from 0 up. Not `z.int()`, whose JSON Schema spells out the largest safe integer. */
export const count = z.preprocess(
  asNumber,
  z
    .number()
    .min(0)
    .refine(Number.isSafeInteger, { error: (issue) => `takes a whole number, not ${shown(issue.input)}` })
    .meta({ type: 'integer' }),
);

/** Also written as `$5`. */
export const dollars = z.preprocess(
  (value) => asNumber(typeof value === 'string' ? value.trim().replace(/^\$/, '') : value),
  z.number().min(0),
);

export const flag = z.preprocess(asFlag, z.boolean());

/** A name or path. Not `.max()`, which would lengthen every tool's JSON Schema. */
export const shortText = z
  .string()
  .refine((text) => text.length <= MAX_NAME_CHARS, `takes at most ${MAX_NAME_CHARS} characters`);

/** A list of names, which commas may separate. Sentences and commands belong in a plain `z.array`. */
export function list<Item extends z.ZodType>(item: Item) {
  return z.preprocess(asNames, z.array(item));
}
