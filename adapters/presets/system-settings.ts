/** Gemini CLI and Qwen Code, its fork, take settings for one process only through the files of a machine's administrator. */
import { dirname, join } from 'node:path';
import { entriesOf, readSettings } from '../common/settings.ts';

/** Gives the paths of the two files. `prefix` begins the variables that move them, and the names are of their usual folder. */
export function systemFiles(env: Record<string, string>, prefix: string, onLinux: string, onMac: string) {
  const folder = process.platform === 'darwin' ? join('/Library/Application Support', onMac) : join('/etc', onLinux);
  const settings = env[`${prefix}_SYSTEM_SETTINGS_PATH`] || join(folder, 'settings.json');
  const defaults = env[`${prefix}_SYSTEM_DEFAULTS_PATH`] || join(dirname(settings), 'system-defaults.json');
  return { folder, settings, defaults };
}

/** The administrator's file with Squad's settings added, so that standing in for that file takes nothing away. */
export function withSettings(file: string, added: object): object {
  return merged(readSettings(file), added) as object;
}

function merged(base: unknown, added: unknown): unknown {
  if (Array.isArray(added)) return [...(Array.isArray(base) ? base : []), ...added];
  if (typeof added !== 'object') return added;
  const table = Object.fromEntries(entriesOf(base));
  return { ...table, ...Object.fromEntries(entriesOf(added).map(([key, value]) => [key, merged(table[key], value)])) };
}
