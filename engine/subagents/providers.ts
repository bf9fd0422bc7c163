/** Works out which of a caller's withheld variables are kept for the CLIs that a subagent, a plan or a host may start. */

import { providerEnvironment } from '../config/environment.ts';
import type { Config } from '../config/schema.ts';
import type { Environment } from '../home.ts';
import type { Casting } from './casting.ts';
import type { ProviderVariables } from './environment.ts';
import { environmentFor, knownClis } from './setup.ts';
import { cliOf, type Setup } from './subagent.ts';

type Use = Pick<Setup, 'cli' | 'definition' | 'model'>;

/** For these subagents' CLIs and their fallbacks. One that may delegate can start any CLI, and so keeps them for all. */
export function providersFor(
  env: Environment,
  config: Config,
  cwd: string,
  subagents: Pick<Casting, 'setup' | 'fallback' | 'max_depth'>[],
): ProviderVariables {
  const own = subagents.flatMap(({ setup, fallback }) => [setup, ...fallback]);
  const mayDelegate = subagents.some(({ max_depth }) => max_depth > 0);
  return collect(env, config, cwd, mayDelegate ? [...own, ...everyCli(config)] : own);
}

/** For a caller that has yet to say which CLI it wants. */
export function providersForAnyCli(env: Environment, config: Config, cwd: string): ProviderVariables {
  return collect(env, config, cwd, everyCli(config));
}

function everyCli(config: Config): Use[] {
  return knownClis(config).map(({ name }) => {
    const { protocol, command, model } = config.subagents[name] ?? {};
    return { cli: name, definition: { protocol, command }, model };
  });
}

function collect(env: Environment, config: Config, cwd: string, uses: Use[]): ProviderVariables {
  const shared = environmentFor(env, config);
  // The tasks of a large plan mostly share a few setups, whose settings need be read only once.
  const distinct = new Map(uses.map((use) => [JSON.stringify([use.cli, use.definition, use.model]), use]));
  const providers: ProviderVariables = {};
  for (const use of distinct.values()) {
    const needed = providerEnvironment(env, config, cliOf(use), { cwd, env: shared, model: use.model });
    if (Object.keys(needed).length > 0) providers[use.cli] = { ...providers[use.cli], ...needed };
  }
  return providers;
}
