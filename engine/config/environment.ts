import type { Cli, ModelPlace } from '../../adapters/adapter.ts';
import { withRealDirectories } from '../../adapters/process/locate.ts';
import type { Environment } from '../home.ts';
import { matchesGlob } from '../input/glob.ts';
import type { Config } from './schema.ts';

/** Credentials that a CLI gets only if its own provider needs them, or `env.allow` names them. */
const DENIED_BY_DEFAULT = [
  'GH_TOKEN',
  'GITHUB_TOKEN',
  'GITLAB_TOKEN',
  'NPM_TOKEN',
  'DATABASE_URL',
  'REDIS_URL',
  'GOOGLE_APPLICATION_CREDENTIALS',
  'AWS_*',
  'AZURE_*',
  'CLOUDSDK_*',
];

/** These say who the caller is, or open the store. */
const SQUAD_OWN = ['TREE', 'REDIS_URL', 'SESSION_ID', 'SUBAGENT_ID', 'ALIAS'].flatMap((name) => [
  `SQUAD_${name}`,
  `AGENT_SQUAD_${name}`,
]);

/** Left in place, they would point a subagent's own npm at Squad's checkout. */
const ADDED_BY_NPM = ['npm_*', 'INIT_CWD'];

/** The part of the caller's environment that every CLI gets, and the commands that Squad runs for a subagent. */
export function captureEnvironment(env: Environment, config: Config, hostVariables: string[]): Record<string, string> {
  const never = [...SQUAD_OWN, ...hostVariables];
  const unlessAllowed = [...DENIED_BY_DEFAULT, ...ADDED_BY_NPM];
  const captured = Object.fromEntries(
    notDenied(env, config).filter(
      ([name]) => !matchesAny(name, never) && (!matchesAny(name, unlessAllowed) || matchesAny(name, config.env.allow)),
    ),
  );
  if (captured.PATH) captured.PATH = withRealDirectories(captured.PATH);
  return captured;
}

/** The credentials that `place.env` lacks because they were withheld, and that this CLI's provider needs. */
export function providerEnvironment(
  env: Environment,
  config: Config,
  cli: Cli,
  place: Omit<ModelPlace, 'command'>,
): Record<string, string> {
  const withheld = notDenied(env, config).filter(
    ([name]) => matchesAny(name, DENIED_BY_DEFAULT) && !(name in place.env),
  );
  if (withheld.length === 0) return {};
  const needed = cli.providerVariables?.({ ...place, command: cli.command }) ?? [];
  return Object.fromEntries(withheld.filter(([name]) => matchesAny(name, needed)));
}

function notDenied(env: Environment, config: Config): [string, string][] {
  // A name that the user wrote in another letter case still keeps the secret back.
  const denied = config.env.deny.map((pattern) => pattern.toUpperCase());
  return Object.entries(env).filter(
    (entry): entry is [string, string] => entry[1] !== undefined && !matchesAny(entry[0].toUpperCase(), denied),
  );
}

function matchesAny(name: string, patterns: string[]): boolean {
  return patterns.some((pattern) => matchesGlob(name, pattern));
}
