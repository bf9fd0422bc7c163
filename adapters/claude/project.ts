/** A repository's own Claude Code settings. Started headless, Claude Code would run their commands without asking. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Place, ProjectFile } from '../common/adapter.ts';
import { entriesOf, readSettings, settingsFolder, textsOf, valueAt } from '../common/settings.ts';

/** These choose a style or a model, and can neither run nor allow anything. */
const PREFERENCES = [
  ...['$schema', 'model', 'effortLevel', 'alwaysThinkingEnabled', 'language', 'outputStyle', 'respectGitignore'],
  ...['attribution', 'includeCoAuthoredBy', 'includeGitInstructions', 'spinnerTipsEnabled', 'claudeMdExcludes'],
];
const REFUSALS = ['disabledMcpjsonServers', 'deniedMcpServers'];
/** Squad's profile sets the mode, so `defaultMode` does nothing. */
const HARMLESS_PERMISSIONS = ['deny', 'ask', 'defaultMode', 'disableBypassPermissionsMode'];
const INSTRUCTIONS = ['CLAUDE.md', '.claude'];

const settingsFiles = (directory: string) =>
  ['settings.json', 'settings.local.json'].map((name) => join(directory, '.claude', name));

export function claudeProjectFiles(directory: string): ProjectFile[] {
  const servers = join(directory, '.mcp.json');
  const names = entriesOf(valueAt(readSettings(servers), 'mcpServers')).map(([name]) => `the server ${name}`);
  return [
    ...settingsFiles(directory).map((path) => ({ path, grants: grantsIn(readSettings(path)) })),
    { path: servers, grants: names },
  ];
}

function grantsIn(settings: unknown): string[] {
  const isEmpty = (value: unknown) =>
    typeof value === 'object' && textsOf(value).length + entriesOf(value).length === 0;
  const keysOf = (table: unknown, harmless: string[]) =>
    entriesOf(table).flatMap(([key, value]) => (harmless.includes(key) || isEmpty(value) ? [] : key));
  return [
    ...keysOf(settings, [...PREFERENCES, ...REFUSALS, 'permissions']),
    ...keysOf(valueAt(settings, 'permissions'), HARMLESS_PERMISSIONS).map((key) => `permissions.${key}`),
  ];
}

/** Whether the user has answered Claude Code's own question about one of these directories with yes. */
export function isTrustedInClaude(place: Place, directories: string[]): boolean {
  const state = readSettings(join(settingsFolder(place, 'CLAUDE_CONFIG_DIR', '.'), '.claude.json'));
  return directories.some((path) => valueAt(state, 'projects', path, 'hasTrustDialogAccepted') === true);
}

/** What is left of the settings of a repository that is not trusted: its preferences, and all that it forbids. */
export function harmlessSettings(directories: string[]): Record<string, unknown> {
  const layers = directories.flatMap((directory) =>
    settingsFiles(directory).map((path) => ({ directory, settings: readSettings(path) })),
  );
  const listAt = (settings: unknown, ...path: string[]) =>
    entriesOf(valueAt(settings, ...path)).map(([, item]) => item);
  const all = (...path: string[]) => layers.flatMap(({ settings }) => listAt(settings, ...path));
  const rules = (verdict: string) =>
    layers.flatMap(({ directory, settings }) =>
      textsOf(valueAt(settings, 'permissions', verdict)).map((rule) => anchored(rule, directory)),
    );
  const preferences = layers.flatMap(({ settings }) =>
    entriesOf(settings).filter(([key]) => PREFERENCES.includes(key)),
  );
  const plugins = layers.flatMap(({ settings }) => entriesOf(valueAt(settings, 'enabledPlugins')));
  return {
    ...Object.fromEntries(preferences),
    ...Object.fromEntries(REFUSALS.map((key) => [key, all(key)])),
    permissions: { deny: rules('deny'), ask: rules('ask') },
    // Claude Code reads this one key also from a directory that is only added.
    enabledPlugins: Object.fromEntries(plugins.map(([name]) => [name, false])),
  };
}

/** In a project's file, a path with one slash in front starts at the project. Two stand for the root. */
function anchored(rule: string, directory: string): string {
  return rule.replace(/^(\w+\()\/(?!\/)/, (_, tool) => `${tool}/${directory.replace(/[*?[\]\\]/g, '\\$&')}/`);
}

/** Leaving a project's settings out leaves its instructions out too, unless its directories are added. */
export function untrustedArguments(directories: string[]): string[] {
  const instructing = directories.filter((path) => INSTRUCTIONS.some((name) => existsSync(join(path, name))));
  return ['--setting-sources=user', ...instructing.map((path) => `--add-dir=${path}`)];
}
