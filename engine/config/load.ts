/** Lays the home's file, the project's file and the environment over the defaults. */

import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  type Environment,
  type Home,
  listFaults,
  pathName,
  SquadError,
  stepTo,
  userHome,
  validate,
} from '../base/index.ts';
import { nameFault, profileFault } from './clis.ts';
import { type ConfigFile, findHomeFile, findProjectFile, readConfigFile } from './files.ts';
import { type Config, configSchema } from './schema.ts';
import { listSettings, type OwningCli, type Setting, setValueAt, valueAt } from './setting.ts';
import { trustOf } from './trusted/records.ts';

const MAX_KEYS_NAMED = 20;
const VARIABLES = listSettings(configSchema, {}).filter(({ rule }) => rule.variable);

export interface LoadedConfig {
  /** Shared between callers, so it is frozen. */
  config: Config;
  /** What was ignored in the project's file, and what to do about it. */
  notices: string[];
  /** The files that were read, the later winning. */
  files: string[];
}

/** The configuration of Squad's own processes, which belong to no project. */
export function loadHomeConfig(home: Home, env: Environment): Config {
  return load(home, undefined, env).config;
}

export function loadConfig(home: Home, cwd: string, env: Environment): LoadedConfig {
  return load(home, findProjectFile(cwd), env);
}

/** Every send and every job asks for the config, and it is seldom another than the last time. */
let latest: { sources: unknown[]; loaded: LoadedConfig } | undefined;

function load(home: Home, projectPath: string | undefined, env: Environment): LoadedConfig {
  const [own, project] = [findHomeFile(home, env), projectPath].map((path) =>
    path ? readConfigFile(path) : undefined,
  );
  const trust = project && trustOf(home, project);
  const sources = [
    home.root,
    userHome(env),
    own?.path,
    own?.digest,
    project?.path,
    project?.digest,
    trust,
    ...VARIABLES.map(({ rule }) => env[rule.variable ?? '']),
  ];
  if (!latest?.sources.every((source, index) => source === sources[index])) {
    const config = configSchema.parse({});
    if (own) apply(config, own, own.settings, env);
    const notices = project ? applyProject(config, project, home, env) : [];
    applyVariables(config, env);
    latest = {
      sources,
      loaded: { config: frozen(config), notices, files: [own, project].flatMap((file) => file?.path ?? []) },
    };
  }
  return { ...latest.loaded, notices: [...latest.loaded.notices] };
}

function frozen<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(frozen);
  return Object.freeze(value);
}

function apply(config: Config, file: ConfigFile, settings: Setting[], env: Environment): void {
  const origin = { directory: dirname(file.path), userHome: userHome(env) };
  for (const { path, rule, value } of settings) {
    // A copy, because the file's values are cached.
    const next = structuredClone(value) as object;
    setValueAt(config, path, rule.merge ? rule.merge(next, valueAt(config, path), origin) : next);
  }
  checkClis(config, file);
}

/** Checks ignored keys too: a misspelt "readonly" must not leave a wider profile in force. */
function checkClis(config: Config, file: ConfigFile): void {
  const settings = file.settings.filter(({ path }) => path[0] === 'subagents');
  const defined = new Set(settings.filter(({ path }) => path[2] === 'protocol').map(({ path }) => path[1]));
  for (const { path, value } of settings) {
    const cli = owningCli(config, path);
    const misnamed = !defined.has(cli.name) && nameFault(cli);
    if (misnamed) throw file.refusal([{ path: path.slice(0, 2), message: misnamed }]);
    const message = path[2] === 'profile' && profileFault(value as string, cli);
    if (message) throw file.refusal([{ path, message }]);
  }
}

function owningCli(config: Config, [, name = '']: string[]): OwningCli {
  return { name, definition: valueAt(config.subagents, [name]) as OwningCli['definition'] };
}

function applyProject(config: Config, file: ConfigFile, home: Home, env: Environment): string[] {
  const trust = trustOf(home, file);
  const allowed: Setting[] = [];
  const homeOnly: Setting[] = [];
  const needTrust: Setting[] = [];
  for (const given of file.settings) {
    const { project } = given.rule;
    const current = valueAt(config, given.path);
    if (isDeepStrictEqual(given.value, current)) continue;
    const narrows =
      typeof project === 'function' && project(given.value as object, current, owningCli(config, given.path));
    if (project === 'never') homeOnly.push(given);
    else if (project === 'always' || narrows || trust === 'trusted') allowed.push(given);
    else needTrust.push(given);
  }
  apply(config, file, allowed, env);

  const notices: string[] = [];
  if (needTrust.length > 0) {
    const why = trust === 'changed' ? 'has changed since you trusted it' : 'is not trusted';
    notices.push(
      `${file.path} ${why}, so Squad ignored ${named(needTrust)}. Read it, then run ${stepTo('trust')} there.`,
    );
  }
  if (homeOnly.length > 0) {
    notices.push(`Squad ignored ${named(homeOnly)} in ${file.path}: only ${home.path('config.yml')} can set that.`);
  }
  return notices;
}

function named(settings: Setting[]): string {
  const names = settings.slice(0, MAX_KEYS_NAMED).map(({ path }) => pathName(path));
  return names.join(', ') + (settings.length > names.length ? ` and ${settings.length - names.length} more` : '');
}

function applyVariables(config: Config, env: Environment): void {
  for (const { path, schema, rule } of VARIABLES) {
    const text = rule.variable && env[rule.variable]?.trim();
    if (!text) continue;
    const result = validate(schema, text);
    if (result.faults) {
      const message = listFaults(result.faults, () => `${rule.variable}: `);
      throw new SquadError('config_invalid', message, `Correct or unset ${rule.variable}.`);
    }
    setValueAt(config, path, result.value);
  }
}
