/** Which of a caller's variables a subagent gets. */

import type { Cli, ModelPlace } from '../../adapters/common/adapter.ts';
import { withRealDirectories } from '../../adapters/process/locate.ts';
import { credentialsAmong } from '../../adapters/secrets/variables.ts';
import { type Environment, matchesGlob } from '../base/index.ts';
import type { Config } from './schema.ts';

type Variables = Record<string, string>;

/** These say who the caller is, or open the store. */
const SQUAD_OWN = ['TREE', 'REDIS_URL', 'SESSION_ID', 'SUBAGENT_ID', 'ALIAS'].flatMap((name) => [
  `SQUAD_${name}`,
  `AGENT_SQUAD_${name}`,
]);

/** Left in place, they would point a subagent's own npm at Squad's checkout. */
const ADDED_BY_NPM = ['npm_*', 'INIT_CWD'];

/** What programs need to run at all: where things are, the language, the way to the network, and the CLIs' settings. */
const ESSENTIAL = [
  ...['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'TMPDIR', 'TZ', 'LANG', 'LANGUAGE', 'LC_*', 'LOCALE_ARCHIVE'],
  ...['XDG_*_DIR', 'XDG_*_DIRS', 'DBUS_SESSION_BUS_ADDRESS', 'LD_LIBRARY_PATH', 'NIX_*'],
  ...['*_PROXY', '*_proxy', 'SSL_CERT_*', '*_CA_BUNDLE', 'NODE_EXTRA_CA_CERTS'],
  ...['*_HOME', 'GOPATH', 'GOROOT', 'DOTNET_ROOT', 'NVM_DIR', '*ENV_ROOT', 'ASDF_*', 'MISE_*'],
  ...['GIT_AUTHOR_*', 'GIT_COMMITTER_*', 'GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'GIT_CONFIG_NOSYSTEM'],
  ...['SQUAD_*', 'AGENT_SQUAD_*', 'SUBAGENT_CONTEXT_*', 'DISABLE_*', 'DO_NOT_TRACK'],
  ...['ANTHROPIC_*', 'CLAUDE_*', 'OPENAI_*', 'CODEX_*', 'OPENCODE_*', 'KIMI_*', 'PI_*', 'GEMINI_*', 'GOOGLE_GE*'],
  ...['QWEN_*', 'COPILOT_*', 'FACTORY_*', 'CURSOR_*', 'GOOSE_*'],
];

export interface SortedEnvironment {
  /** What every CLI gets, and the commands that Squad runs for a subagent. */
  shared: Variables;
  /** A CLI gets those of them that its own provider needs. */
  withheld: Variables;
}

/** `hostVariables` are those by which the CLIs mark a session of their own. */
export function sortEnvironment(env: Environment, config: Config, mainAgentVariables: string[]): SortedEnvironment {
  const isAllowed = (name: string) => matchesAny(name, config.env.allow);
  const ofNpm = env.npm_execpath ? ADDED_BY_NPM : [];
  const usable = notDenied(env, config).filter(
    ([name]) =>
      !matchesAny(name, [...SQUAD_OWN, ...mainAgentVariables]) && (!matchesAny(name, ofNpm) || isAllowed(name)),
  );
  const credentials = credentialsAmong(usable);
  const sorted = split(usable, (name) => !credentials.has(name) || isAllowed(name));
  if (sorted.shared.PATH) sorted.shared.PATH = withRealDirectories(sorted.shared.PATH);
  return sorted;
}

/** For jobs that come without a shell. They should not inherit the targets of whichever shell ran `squad up`. */
export function onlyEssential({ shared, withheld }: SortedEnvironment, config: Config): SortedEnvironment {
  const sorted = split(Object.entries(shared), (name) => matchesAny(name, [...ESSENTIAL, ...config.env.allow]));
  return { shared: sorted.shared, withheld: { ...withheld, ...sorted.withheld } };
}

/** The withheld variables that this CLI's provider needs. */
export function providerEnvironment(
  { shared, withheld }: SortedEnvironment,
  cli: Cli,
  place: Pick<ModelPlace, 'cwd' | 'model'>,
): Variables {
  if (Object.keys(withheld).length === 0) return {};
  const needed = cli.providerVariables?.({ ...place, command: cli.command, env: { ...shared, ...withheld } }) ?? [];
  return Object.fromEntries(Object.entries(withheld).filter(([name]) => matchesAny(name, needed)));
}

function split(variables: [string, string][], isShared: (name: string) => boolean): SortedEnvironment {
  return {
    shared: Object.fromEntries(variables.filter(([name]) => isShared(name))),
    withheld: Object.fromEntries(variables.filter(([name]) => !isShared(name))),
  };
}

function notDenied(env: Environment, config: Config): [string, string][] {
  // A name that the user wrote in another letter case still keeps the secret back.
  const denied = config.env.deny.map((pattern) => pattern.toUpperCase());
  return Object.entries(env).filter(
    (entry): entry is [string, string] => entry[1] !== undefined && !matchesAny(entry[0].toUpperCase(), denied),
  );
}

export function matchesAny(name: string, patterns: string[]): boolean {
  return patterns.some((pattern) => matchesGlob(name, pattern));
}
