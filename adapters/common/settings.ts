/** Reads a CLI's own settings. A file that is missing or broken counts as empty here: the CLI itself reports it. */
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { loadYaml } from '../text/yaml.ts';
import type { Place } from './adapter.ts';

/** Claude Code's state file grows to some megabytes. */
const MAX_FILE_BYTES = 64 * 1024 * 1024;

export function readSettings(path: string): unknown {
  try {
    // A project's file may be a link to a device or a pipe, which would never end.
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    return parseSettings(readFileSync(path, 'utf8'), path.endsWith('.toml') ? 'toml' : 'json');
  } catch {
    return undefined;
  }
}

export function parseSettings(text: string, format: 'json' | 'toml'): unknown {
  const bare = text.replace(/^\ufeff/, '');
  try {
    return format === 'toml' ? parseToml(bare) : parseJsonc(bare, [], { allowTrailingComma: true });
  } catch {
    return undefined;
  }
}

/** Gives the folder that `variable` names, or else the usual one in the user's home. */
export function settingsFolder({ cwd, env }: Place, variable: string, usual: string): string {
  return resolve(cwd, env[variable] || join(env.HOME ?? '/', usual));
}

/** Lists a directory and all those above it, the outermost first. */
export function directoriesDownTo(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [...directoriesDownTo(parent), directory];
}

/** Lists the keys and values of a table. Anything else has none. */
export function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null ? Object.entries(value) : [];
}

export function valueAt(settings: unknown, ...path: string[]): unknown {
  return path.reduce((value, key) => entriesOf(value).find(([name]) => name === key)?.[1], settings);
}

/** Gives the text at a path, from the last of the layers that has one. Later layers override earlier ones. */
export function textIn(layers: unknown[], ...path: string[]): string | undefined {
  return layers.map((layer) => valueAt(layer, ...path)).findLast((value) => typeof value === 'string');
}

/** Lists every text in a value, however deep. */
export function textsOf(value: unknown): string[] {
  return typeof value === 'string' ? [value] : entriesOf(value).flatMap(([, inner]) => textsOf(inner));
}

/** Lists the values that a command gives a flag, as `--flag value` or `--flag=value`. */
export function flagValues(command: string[], ...spellings: string[]): string[] {
  return command.flatMap((word, index) => {
    if (spellings.includes(word)) return command[index + 1] ?? [];
    return spellings.filter((flag) => word.startsWith(`${flag}=`)).map((flag) => word.slice(flag.length + 1));
  });
}

/** Lists the variables that the texts in a value use as `$NAME` or `${NAME}`. */
export function shellVariablesIn(value: unknown): string[] {
  return textsOf(value).flatMap((text) => text.match(/(?<=\$\{?)[A-Za-z_]\w*/g) ?? []);
}

/** Reads the YAML between the `---` lines at the top of a Markdown file. */
export function readFrontMatter(path: string): unknown {
  try {
    const stats = statSync(path);
    const text = stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path, 'utf8') : '';
    return loadYaml(/^\uFEFF?---\r?\n(.*?)\r?\n---/s.exec(text)?.[1] ?? '');
  } catch {
    return undefined;
  }
}
