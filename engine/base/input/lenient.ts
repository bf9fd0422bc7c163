/** Converts text to the number, flag or list that it stands for. Anything else is returned unchanged, for zod to refuse. */
import { oneLine } from '../../../adapters/text/text.ts';
import { checkJsonShape } from './json.ts';

const SHOWN_CHARS = 60;
const PYTHON_LIST = /^\['[^'\\]*'(?:, ?'[^'\\]*')*\]$/;

export function asFlag(value: unknown): unknown {
  if (typeof value !== 'string' && typeof value !== 'number') return value;
  const word = String(value).trim();
  if (/^(true|yes|y|on|1)$/i.test(word)) return true;
  return /^(false|no|n|off|0)$/i.test(word) ? false : value;
}

/** Reads `5000`, `0.6`, `250_000`, `250,000`, `250k` or `1.5M`. A lone `m` could be minutes, so millions take a capital. */
export function asNumber(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const match = /^([-+]?(?:[1-9]\d{0,2}(?:[, ]\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?) ?([kKM])?$/.exec(
    value.normalize('NFKC').trim(),
  );
  if (!match?.[1]) return value;
  const exponent = match[2] === 'M' ? 6 : match[2] ? 3 : 0;
  return Number(`${match[1].replace(/[_, ]/g, '')}e${exponent}`);
}

/** Reads the array or object that a string holds as JSON. Some models send a list as Python prints it. */
export function fromJson(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  checkJsonShape(value, 'A value that is given as JSON text');
  try {
    return PYTHON_LIST.test(value) ? value.split("'").filter((_, index) => index % 2 === 1) : JSON.parse(value);
  } catch {
    return value;
  }
}

export function asList(value: unknown): unknown {
  const parsed = fromJson(value);
  return Array.isArray(parsed) || parsed === undefined || parsed === null ? parsed : [value];
}

/** Reads a list, or names with commas between them. */
export function asNames(value: unknown): unknown {
  const parsed = fromJson(value);
  if (typeof parsed !== 'string') return asList(parsed);
  // A comma between braces is part of a glob.
  return parsed
    .split(/,(?![^{}]{0,500}\})/)
    .map((name) => name.trim())
    .filter(Boolean);
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Quotes a value for a message: short, on one line, with control characters escaped. */
export function shown(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (isMap(value)) return 'keys and values';
  return typeof value === 'string' ? JSON.stringify(oneLine(value, SHOWN_CHARS)) : String(value);
}
