/**
 * Limits the shape of JSON before it is parsed. `JSON.parse` has no limits of its own, and a limit on bytes is not
 * enough: 30 MB of `{},` cost it a gigabyte of memory.
 */
import { SquadError } from '../errors.ts';

export const MAX_NESTING = 100;
export const MAX_JSON_VALUES = 200_000;

/** Names the limit that a JSON text is over, if there is one. */
export function jsonExcess(text: string): string | undefined {
  const mark = /["[\]{},]/g;
  let [depth, values] = [0, 0];
  while (mark.test(text)) {
    const found = text[mark.lastIndex - 1];
    if (found === '"') mark.lastIndex = endOfString(text, mark.lastIndex);
    else if (found === ']' || found === '}') depth--;
    else if (++values > MAX_JSON_VALUES) return `has more than ${MAX_JSON_VALUES.toLocaleString('en')} values`;
    else if (found !== ',' && ++depth > MAX_NESTING) return `is nested more than ${MAX_NESTING} levels deep`;
  }
  return undefined;
}

export function checkJsonShape(text: string, source: string): void {
  const excess = jsonExcess(text);
  if (excess) throw new SquadError('input_too_large', `${source} ${excess}.`, 'Simplify it, or send it in parts.');
}

function endOfString(text: string, from: number): number {
  for (let quote = text.indexOf('"', from); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}
