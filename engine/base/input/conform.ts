/** Brings a value as it was written into the shape that a zod schema expects, going by the schema's own types. */
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { asFlag, asList, asNumber, fromJson, isMap } from './lenient.ts';
import { isPlaceholder } from './placeholders.ts';
import { fold } from './suggest.ts';
import { adviceFor } from './unknown-key.ts';
import { millisecondsOf } from './values.ts';

export type Path = PropertyKey[];

export interface Fault {
  path: Path;
  message: string;
}

export interface Reading {
  /** True if a model or a program sent the value, so that `0`, `[]` and `null` may stand for an argument that it means to leave out. */
  hasPlaceholders?: boolean;
  /** Gives the text that was typed for a number or flag, so that `model: 4.10` keeps its zero. */
  written?(path: Path): string | undefined;
  faults: Fault[];
}

/** Each pair is two documented names of one argument, in the form that `fold` gives. */
const SYNONYMS = [
  ['profile', 'permissionprofile'],
  ['effort', 'reasoningeffort'],
  ['task', 'message'],
];

/** Finds the name that `written` stands for: the same name, then one in another letter case, then a synonym. */
export function matchKey(written: string, names: string[]): string | undefined {
  if (names.includes(written)) return written;
  const folded = fold(written);
  const synonyms = SYNONYMS.find((pair) => pair.includes(folded));
  return names.find((name) => fold(name) === folded) ?? names.find((name) => synonyms?.includes(fold(name)));
}

export function conform(schema: z.core.$ZodType, value: unknown, path: Path, reading: Reading): unknown {
  if (value === undefined || value === null) return value;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return conform(def.innerType, value, path, reading);
  switch (def.type) {
    case 'boolean':
      return asFlag(value);
    case 'number':
      return asNumber(value);
    case 'string':
      return typeof value === 'object' || typeof value === 'string' ? value : (reading.written?.(path) ?? `${value}`);
    case 'enum':
      return asOneOf(Object.values(def.entries), value);
    case 'literal':
      return asOneOf(def.values, value);
    case 'array':
      return (asList(value) as unknown[]).map((item, index) => conform(def.element, item, [...path, index], reading));
    case 'object':
      return conformObject(def, fromJson(value), path, reading);
    case 'record':
      return conformRecord(def, fromJson(value), path, reading);
    case 'union':
      return conformUnion(def.options, value, path, reading);
    case 'lazy':
      return conform(def.getter(), value, path, reading);
    case 'pipe':
      if (def.in._zod.def.type !== 'transform') return conform(def.in, value, path, reading);
      // One number may stand for a list of names, as in `depends_on: 1`.
      if (typeof value === 'number' && def.out._zod.def.type === 'array') return conform(def.out, value, path, reading);
      // A preprocessor reads plain values itself.
      return typeof value === 'object' ? conform(def.out, value, path, reading) : value;
    default:
      return value;
  }
}

function asOneOf(options: readonly unknown[], value: unknown): unknown {
  if (typeof value === 'object' || options.includes(value)) return value;
  return options.find((option) => fold(String(option)) === fold(String(value))) ?? value;
}

function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}

function conformObject(def: z.core.$ZodObjectDef, value: unknown, path: Path, reading: Reading): unknown {
  if (!isMap(value)) return value;
  const names = Object.keys(def.shape);
  const keepsOthers = def.catchall !== undefined && def.catchall._zod.def.type !== 'never';
  const entries = new Map<string, unknown>();
  for (const [written, given] of Object.entries(value)) {
    const name = matchKey(written, names);
    const field = name && def.shape[name];
    if (!field) {
      if (keepsOthers) entries.set(written, given);
      else if (given !== undefined && !(given === null && reading.hasPlaceholders))
        reading.faults.push({ path: [...path, written], message: `unknown key. ${adviceFor(written, names)}` });
      continue;
    }
    if (isBlank(given) && (given === null || z.safeParse(field, undefined).success)) {
      if (given === null && !entries.has(name) && needsNull(field)) entries.set(name, null);
      continue;
    }
    if (spellsNull(given, field) || (reading.hasPlaceholders && isPlaceholder(given, field))) continue;
    const meant = name.endsWith('_ms') && typeof given === 'string' ? (millisecondsOf(given) ?? given) : given;
    keep(entries, name, conform(field, meant, [...path, name], reading), [...path, written], reading);
  }
  return Object.fromEntries(entries);
}

/** Tells whether a text such as "null" stands for a missing value. In a field that takes text, it is kept as text. */
function spellsNull(given: unknown, field: z.core.$ZodType): boolean {
  if (given !== 'null' && given !== 'undefined' && given !== 'None') return false;
  return z.safeParse(field, undefined).success && z.safeParse(field, given).data !== given;
}

/** Stores a key's value. Two spellings of one key may both be given, as long as their values agree. */
function keep(entries: Map<string, unknown>, name: string, value: unknown, path: Path, reading: Reading): void {
  const earlier = entries.get(name);
  if (isBlank(earlier)) entries.set(name, value);
  else if (!isBlank(value) && !isDeepStrictEqual(earlier, value)) {
    reading.faults.push({ path, message: `gives ${name} a second, different value` });
  }
}

function needsNull(field: z.core.$ZodType): boolean {
  return !z.safeParse(field, undefined).success && z.safeParse(field, null).success;
}

function conformRecord(def: z.core.$ZodRecordDef, value: unknown, path: Path, reading: Reading): unknown {
  if (!isMap(value)) return value;
  const entries = new Map<string, unknown>();
  for (const [written, given] of Object.entries(value)) {
    if (given === null && !z.safeParse(def.valueType, null).success) continue;
    const name = String(z.safeParse(def.keyType, written).data ?? written);
    keep(entries, name, conform(def.valueType, given, [...path, written], reading), [...path, written], reading);
  }
  return Object.fromEntries(entries);
}

/** A plain value that fits as it is stays as it is. Otherwise the first option that it can be read as wins. */
function conformUnion(options: readonly z.core.$ZodType[], value: unknown, path: Path, reading: Reading): unknown {
  const given = fromJson(value);
  if (typeof given !== 'object' && options.some((option) => z.safeParse(option, given).success)) return given;
  const fitting = options
    .map((option) => {
      const faults: Fault[] = [];
      return { option, faults, result: conform(option, given, path, { ...reading, faults }) };
    })
    .filter(({ option, result }) => z.safeParse(option, result).success);
  const best = fitting.find(({ faults }) => faults.length === 0) ?? fitting[0];
  if (!best) return value;
  reading.faults.push(...best.faults);
  return best.result;
}
