/** Reads front matter as its author meant it. Many agent files in the wild are not valid YAML. */

import { AS_TYPED, loadYaml } from '../../../adapters/text/yaml.ts';
import { fold, isMap } from '../../base/index.ts';
import { LIMIT_KEYS, MAP_KEYS } from './limits.ts';

const MAX_FRONT_MATTER_CHARS = 64_000;

/** In a description that runs over unindented lines, only these start a new key. "Context:" and "user:" do not. */
export const KEYS = new Set([
  ...`name description cli model effort reasoningeffort thinking profile permissionprofile maxdepth depth subagentdepth
  diff color colour category tags version author license skills mcpservers memory background isolation maxturns`.split(
    /\s+/,
  ),
  ...LIMIT_KEYS,
]);

interface Place {
  written: string;
  line: number;
}

export interface Parts {
  /** The values, by their keys in the form that `fold` gives. */
  fields: Map<string, unknown>;
  /** Each key as it was written, with its line in the file. */
  places: Map<string, Place>;
  body: string;
}

/** Gives undefined for a text with no front matter. Throws an `Error` that names the cause for one that never ends. */
export function splitFrontMatter(text: string): Parts | undefined {
  const lines = text.split(/\r\n?|\n/);
  const start = lines.findIndex((line) => line.trim() !== '');
  if (lines[start]?.trim() !== '---') return undefined;
  const end = lines.findIndex((line, index) => index > start && /^(---|\.\.\.)\s*$/.test(line));
  if (end === -1) throw new Error('its front matter has no closing --- line');
  const head = lines.slice(start + 1, end).map(asTyped);
  if (head.join('\n').length > MAX_FRONT_MATTER_CHARS)
    throw new Error(`its front matter is over the limit of ${MAX_FRONT_MATTER_CHARS.toLocaleString('en')} characters`);
  const whole = yamlOf(head.join('\n'));
  const { entries, places } = entriesOf(head, start + 2, !isMap(whole));
  const fields = new Map<string, unknown>(
    isMap(whole)
      ? Object.entries(whole).map(([key, value]) => [fold(key), value ?? ''])
      : [...entries].filter(([key]) => KEYS.has(key)).map(([key, entry]) => [key, entryValue(key, entry)]),
  );
  // YAML would take the rest of "Fixes bug #12" for a comment.
  const description = entries.get('description');
  if (description && /^\s*[^\s"'|>].* #\S/.test(description[0] ?? ''))
    fields.set('description', asWritten(description));
  return {
    fields,
    places,
    body: lines
      .slice(end + 1)
      .join('\n')
      .trim(),
  };
}

/** Mends the indentation, and what follows a key: no space, a no-break space, or the colon of a CJK keyboard. */
function asTyped(line: string): string {
  return line
    .replace(/^[\t \u00a0]+/, (indent) => ' '.repeat(indent.length))
    .replace(/^([\w-]+)[:：][ \u00a0]*/, (typed, key: string) => (KEYS.has(fold(key)) ? `${key}: ` : typed));
}

/** Gives undefined for a text that is not valid YAML. A repeated key is let through, since `entriesOf` checks those. */
function yamlOf(text: string): unknown {
  try {
    return loadYaml(text, { schema: AS_TYPED, json: true });
  } catch {
    return undefined;
  }
}

/** Groups the lines by the key that they belong to. The first line of a group is without its key. */
function entriesOf(head: string[], firstLine: number, isLoose: boolean) {
  const places = new Map<string, Place>();
  const entries = new Map<string, string[]>();
  let current = '';
  for (const [index, line] of head.entries()) {
    const [, written = '', rest = ''] = /^([A-Za-z_][\w-]*)\s*:(.*)$/s.exec(line) ?? [];
    const key = written && fold(written);
    const continuesProse = isLoose && current === 'description' && !(key && KEYS.has(key) && !entries.has(key));
    if (key && !continuesProse) {
      if (KEYS.has(key) && entries.has(key) && entries.get(key)?.[0]?.trim() !== rest.trim())
        throw new Error(`line ${firstLine + index} gives ${written} a second, different value`);
      current = key;
      places.set(key, { written, line: firstLine + index });
      entries.set(key, [rest]);
    } else if (!/^#(\s|$)/.test(line)) entries.get(current)?.push(line);
  }
  return { entries, places };
}

function entryValue(key: string, entry: string[]): unknown {
  const parsed = yamlOf(`key: ${entry.join('\n')}`);
  const isWhole = isMap(parsed) && Object.keys(parsed).length === 1 && (!isMap(parsed.key) || MAP_KEYS.includes(key));
  return isWhole ? (parsed.key ?? '') : asWritten(entry);
}

function asWritten(entry: string[]): string {
  const text = entry
    .map((line) => line.trim())
    .join('\n')
    .replace(/^[|>][-+]?\n/, '')
    .trim();
  return /^(["']).*\1$/s.test(text) ? text.slice(1, -1) : text;
}
