/** Turns what a caller asked for into a CLI and options that can run, or says why not. */

import { BUILT_IN_CLIS, findCli, findProfile, isAuto, profileNames, properName } from '../../../adapters/catalog.ts';
import {
  type Cli,
  type CliDefinition,
  type Inspection,
  LEVELS,
  type Level,
  type Place,
} from '../../../adapters/common/adapter.ts';
import { MODEL_KEYS } from '../../../adapters/common/providers.ts';
import { locateCli } from '../../../adapters/process/namesakes.ts';
import { type Environment, SquadError, suggestion } from '../../base/index.ts';
import { providerEnvironment, type SortedEnvironment, sortEnvironment } from '../environment.ts';
import type { Config } from '../schema.ts';
import { cliOf, type Setup } from './setup.ts';

/** Asks a CLI whether it is logged in. Running programs is for `workers/`, which supplies this. */
export interface Inspector {
  inspect(cli: Cli, place: Place): Promise<Inspection>;
}

type Variables = Record<string, string>;

export function sortedFor(env: Environment, config: Config): SortedEnvironment {
  return sortEnvironment(
    env,
    config,
    BUILT_IN_CLIS.flatMap((cli) => cli.mainAgentVariables),
  );
}

export function environmentFor(env: Environment, config: Config): Variables {
  return sortedFor(env, config).shared;
}

/** What this CLI would be started with in `cwd`, on the model that the config gives it. */
export function environmentForCli(env: Environment, config: Config, cli: Cli, cwd: string): Variables {
  const sorted = sortedFor(env, config);
  return { ...sorted.shared, ...providerEnvironment(sorted, cli, { cwd, model: config.subagents[cli.name]?.model }) };
}

/** For listing models, which runs no agent. A CLI lists a service's models only if it sees that service's key. */
export function environmentForListing(env: Environment, config: Config, cli: Cli, cwd: string): Variables {
  const keys = Object.entries(sortedFor(env, config).withheld).filter(([name]) => MODEL_KEYS.includes(name));
  return { ...Object.fromEntries(keys), ...environmentForCli(env, config, cli, cwd) };
}

function definitionOf(config: Config, name: string): CliDefinition {
  const { protocol, command, input_line, writable } = config.subagents[name] ?? {};
  // The paths are read anew for each turn. Only whether a CLI of the user's own has the key is part of what it is.
  return { protocol, command, input_line, writable: protocol && writable && [] };
}

/** The built-in CLIs, then the user's own, then the presets. */
export function knownClis(config: Config): Cli[] {
  const first = BUILT_IN_CLIS.flatMap((cli) => (cli.isPreset ? [] : cli.name));
  const names = new Set([...first, ...Object.keys(config.subagents), ...BUILT_IN_CLIS.map((cli) => cli.name)]);
  return [...names].flatMap((name) => findCli(name, definitionOf(config, name)) ?? []);
}

/** The installed CLIs among which Squad may choose by itself. Never the mock: its answers would pass for real ones. */
export function defaultClis(config: Config, env: Environment): Cli[] {
  const installed = (clis: Cli[]) => clis.filter((cli) => cli.name !== 'mock' && isInstalled(cli, env));
  const known = knownClis(config);
  const usual = installed(known.filter((cli) => !cli.isPreset));
  return usual.length > 0 ? usual : installed(known);
}

export function namedCli(config: Config, name: string): Cli {
  const clis = knownClis(config);
  const wanted = properName(name.trim().toLowerCase());
  const found =
    clis.find((cli) => cli.name === name) ??
    clis.find((cli) => [cli.name, cli.label.replace(/ /g, '-')].some((spelling) => spelling.toLowerCase() === wanted));
  if (found) return found;
  const names = clis.map((cli) => cli.name);
  const near = suggestion(name, names);
  throw new SquadError(
    'unknown_cli_type',
    `Squad knows no CLI called "${name}".`,
    `${near ? `Did you mean ${near}? ` : ''}Use one of ${names.join(', ')}, or add your own under \`subagents\` in the config.`,
  );
}

export function isInstalled(cli: Cli, env: Environment): boolean {
  return locateCli(cli, env) !== undefined;
}

export function checkCliInstalled(cli: Cli, env: Environment): void {
  if (!isInstalled(cli, env))
    throw new SquadError(
      'adapter_unavailable',
      `${cli.label} is not installed: ${cli.command[0]} is not on the PATH.`,
      cli.installHint,
    );
}

/** Installed, and not known to be logged out. */
export async function isUsable(ports: Inspector, cli: Cli, cwd: string, env: Variables): Promise<boolean> {
  if (!isInstalled(cli, env)) return false;
  const inspection = await ports.inspect(cli, { command: cli.command, cwd, env }).catch(() => undefined);
  return inspection !== undefined && inspection.login !== 'none';
}

export async function firstUsableCli(
  ports: Inspector,
  config: Config,
  cwd: string,
  env: Environment,
  preferred: string[] = [],
): Promise<Cli> {
  const rank = ({ name }: Cli) => [...preferred, name].indexOf(name);
  const installed = defaultClis(config, env).sort((a, b) => rank(a) - rank(b));
  if (installed.length === 0) {
    const real = knownClis(config).filter((cli) => cli.name !== 'mock');
    throw new SquadError(
      'adapter_unavailable',
      `No coding CLI is on the PATH. Squad looked for ${real.map((cli) => cli.command[0]).join(', ')}.`,
      'Install one and log in. To try Squad without one, name the offline `mock` CLI.',
    );
  }
  // With one candidate there is nothing to choose, and its own first turn tells whether it is logged in.
  for (const cli of installed) {
    if (installed.length === 1 || (await isUsable(ports, cli, cwd, environmentForCli(env, config, cli, cwd))))
      return cli;
  }
  throw new SquadError(
    'auth_required',
    `None of ${installed.map((cli) => cli.label).join(', ')} is logged in.`,
    installed.map((cli) => cli.loginHint).join(' '),
  );
}

export function setupOf(
  config: Config,
  cli: Cli,
  wanted: { profile?: string; model?: string; effort?: string },
): Setup {
  const configured = config.subagents[cli.name];
  const named = wanted.profile === undefined || isAuto(wanted.profile) ? configured?.profile : wanted.profile;
  const profile = findProfile(cli, named ?? 'auto');
  if (!profile) throw unknownProfile(cli, named ?? 'auto');
  const setup = {
    cli: cli.name,
    definition: definitionOf(config, cli.name),
    profile: profile.name,
    level: profile.level,
    model: wanted.model ?? configured?.model,
    effort: wanted.effort ?? configured?.effort,
  };
  for (const option of ['model', 'effort'] as const) {
    const value = setup[option];
    if (value === undefined) continue;
    if (!cli.capabilities[option])
      throw new SquadError(
        'validation_error',
        `${cli.label} cannot be given a choice of ${option}.`,
        `Leave the ${option} out.`,
      );
    if (!/^[^-\s\p{C}][^\p{C}]{0,199}$/u.test(value))
      throw new SquadError(
        'validation_error',
        `${JSON.stringify(value.slice(0, 80))} is not a name of any ${option}.`,
        `Give the ${option} as ${cli.label} itself names it.`,
      );
  }
  return setup;
}

function unknownProfile(cli: Cli, name: string): SquadError {
  const isLevel = (LEVELS as readonly string[]).includes(name);
  const mend =
    name === 'workspace' ? ` For workspace, list where it keeps its state in subagents.${cli.name}.writable.` : '';
  return new SquadError(
    'permission_profile_unknown',
    `${cli.label} ${isLevel ? 'cannot enforce the' : 'has no'} profile "${name}".`,
    `Use one of ${profileNames(cli).join(', ')}.${mend}`,
  );
}

export function ceilingOf(config: Config, setup: Setup): Level {
  return findProfile(cliOf(setup), config.subagents[setup.cli]?.profile ?? 'auto')?.level ?? 'readonly';
}

/** Whether the user lets commands write unasked: the config names no profile, or one that is `workspace` or wider. */
export function allowsCommands(config: Config): boolean {
  const levels = knownClis(config).flatMap((cli) => {
    const profile = config.subagents[cli.name]?.profile;
    return profile ? (findProfile(cli, profile)?.level ?? 'readonly') : [];
  });
  return levels.length === 0 || levels.some((level) => level === 'workspace' || level === 'full');
}
