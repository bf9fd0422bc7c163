import { entriesOf, readSettings } from '../common/settings.ts';

/** A file's settings with Squad's added, so that handing them over in place of that file takes nothing away. */
export function withSettings(file: string, added: object): object {
  return merged(readSettings(file), added) as object;
}

function merged(base: unknown, added: unknown): unknown {
  if (Array.isArray(added)) return [...(Array.isArray(base) ? base : []), ...added];
  if (typeof added !== 'object') return added;
  const table = Object.fromEntries(entriesOf(base));
  return { ...table, ...Object.fromEntries(entriesOf(added).map(([key, value]) => [key, merged(table[key], value)])) };
}
