/** A repository's own opencode settings. opencode knows no trust, and would run their servers and plugins at its start. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { ProjectFile } from '../common/adapter.ts';
import { entriesOf, readFrontMatter, readSettings, textsOf, valueAt } from '../common/settings.ts';

type Table = Record<string, unknown>;

/** These choose a style or a model, and can neither run nor allow anything. */
const PREFERENCES = [
  ...['$schema', 'model', 'small_model', 'disabled_providers', 'compaction', 'watcher', 'snapshot', 'autoupdate'],
  ...['theme', 'keybinds', 'tui', 'username', 'logLevel', 'description', 'temperature', 'top_p', 'color', 'steps'],
];
const CODE_FOLDERS = ['plugin', 'plugins', 'tool', 'tools'];
const AGENT_FOLDERS = ['agent', 'agents', 'mode', 'modes'];
/** Of these, opencode reads the first that the project has. */
const INSTRUCTIONS = ['AGENTS.md', 'CLAUDE.md', 'CONTEXT.md'];
/** opencode replaces these with a variable's value or a file's content. */
const SUBSTITUTION = /\{(env|file):/;

const configFiles = (directory: string) =>
  [directory, join(directory, '.opencode')].flatMap((folder) =>
    ['opencode.json', 'opencode.jsonc'].map((name) => join(folder, name)),
  );

export function opencodeProjectFiles(directory: string): ProjectFile[] {
  const folder = join(directory, '.opencode');
  const manifest = join(folder, 'package.json');
  // opencode makes this file itself, with its own package in it.
  const packages = entriesOf(valueAt(readSettings(manifest), 'dependencies')).map(([name]) => name);
  return [
    ...configFiles(directory).map((path) => ({ path, grants: sort(readSettings(path)).grants })),
    ...CODE_FOLDERS.flatMap((name) => filesIn(join(folder, name))).map((path) => ({ path, grants: ['its code'] })),
    { path: manifest, grants: packages.filter((name) => !name.startsWith('@opencode-ai/')) },
  ];
}

function filesIn(folder: string, kind = /\.[cm]?[jt]s$/): string[] {
  const isFolder = existsSync(folder) && statSync(folder).isDirectory();
  return isFolder ? readdirSync(folder).flatMap((name) => (kind.test(name) ? join(folder, name) : [])) : [];
}

/** Parts a config, or an agent's entry in one, into what is harmless and the names of the keys that are not. */
function sort(config: unknown): { kept: Table; grants: string[] } {
  const kept: Table = {};
  const grants: string[] = [];
  for (const [key, value] of entriesOf(config)) {
    if (key === 'agent') {
      const agents = entriesOf(value).map(([name, agent]) => ({ name, ...sort(agent) }));
      kept.agent = Object.fromEntries(agents.map(({ name, kept }) => [name, kept]));
      grants.push(...agents.flatMap(({ name, grants }) => grants.map((inner) => `agent.${name}.${inner}`)));
      continue;
    }
    const harmless = harmlessPart(key, value);
    if (harmless !== undefined) kept[key] = harmless;
    if (JSON.stringify(harmless) !== JSON.stringify(value)) grants.push(key);
  }
  return { kept, grants };
}

function harmlessPart(key: string, value: unknown): unknown {
  if (SUBSTITUTION.test(JSON.stringify(value))) return undefined;
  if (key === 'permission') return refusalsIn(value, 'deny');
  if (['tools', 'formatter', 'lsp'].includes(key)) return refusalsIn(value, false);
  if (key === 'mcp')
    return Object.fromEntries(entriesOf(value).filter(([, server]) => valueAt(server, 'enabled') === false));
  // A path that leads out of the repository would send any file to the model.
  if (key === 'instructions') return textsOf(value).filter((path) => !/^[/~]|^\w+:|\.\./.test(path));
  return PREFERENCES.includes(key) || (key === 'share' && value === 'disabled') ? value : undefined;
}

/** A table of rules, with only those that refuse. */
function refusalsIn(value: unknown, refusal: unknown): unknown {
  if (value === refusal) return value;
  const kept = entriesOf(value).map(([key, inner]) => [key, refusalsIn(inner, refusal)]);
  const table = Object.fromEntries(kept.filter(([, inner]) => inner !== undefined));
  return Object.keys(table).length > 0 || JSON.stringify(value) === '{}' ? table : undefined;
}

/** What is left of the settings of a repository that is not trusted: its preferences, instructions and refusals. */
export function harmlessConfig(directories: string[]): Table & { instructions: string[] } {
  const layers = directories.flatMap((directory) =>
    [...configFiles(directory).map(readSettings), agentsIn(directory)].map((config) => ({
      directory,
      ...sort(config),
    })),
  );
  const named = layers.flatMap(({ directory, kept }) =>
    textsOf(kept.instructions).map((path) => resolve(directory, path)),
  );
  const usual = INSTRUCTIONS.map((name) => directories.map((directory) => join(directory, name)).filter(existsSync));
  const instructions = [...(usual.find((files) => files.length > 0) ?? []), ...named];
  return { ...layers.map(({ kept }) => kept).reduce(merged, {}), instructions };
}

/** The agents' files, as the config that they stand for. One of them may restrict the agent that Squad runs. */
function agentsIn(directory: string): Table {
  const files = AGENT_FOLDERS.flatMap((name) => filesIn(join(directory, '.opencode', name), /\.md$/));
  return { agent: Object.fromEntries(files.map((path) => [basename(path, '.md'), readFrontMatter(path)])) };
}

/** Tables are merged key by key, as opencode does with its files. */
export function merged(lower: Table, upper: Table): Table {
  const isTable = (value: unknown): value is Table =>
    typeof value === 'object' && value !== null && !Array.isArray(value);
  const entries = Object.entries(upper).map(([key, value]) => {
    const below = lower[key];
    return [key, isTable(below) && isTable(value) ? merged(below, value) : value];
  });
  return { ...lower, ...Object.fromEntries(entries) };
}
