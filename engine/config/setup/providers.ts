/** Works out which of a caller's variables are kept for the CLIs that a subagent, a plan or a host may start. */

import { MODEL_KEYS } from '../../../adapters/common/providers.ts';
import { listed } from '../../../adapters/text/text.ts';
import type { Environment } from '../../base/index.ts';
import { onlyEssential, providerEnvironment, type SortedEnvironment } from '../environment.ts';
import type { KeptEnvironment, ProviderVariables } from '../environments/files.ts';
import type { Config } from '../schema.ts';
import { knownClis, sortedFor } from './clis.ts';
import { cliOf, type Setup } from './setup.ts';

type Use = Pick<Setup, 'cli' | 'definition' | 'model'>;
type Source = { env: Environment; hasNoShell?: boolean };

type User = { setup: Setup; fallback: Setup[]; max_depth: number };

/** For these subagents' CLIs and their fallbacks. One that may delegate can start any CLI, and so keeps them for all. */
export function keptFor({ env, hasNoShell }: Source, config: Config, cwd: string, subagents: User[]): KeptEnvironment {
  const own = subagents.flatMap(({ setup, fallback }) => [setup, ...fallback]);
  const mayDelegate = subagents.some(({ max_depth }) => max_depth > 0);
  // The host's environment also holds what only some provider needs, such as AWS_PROFILE.
  const sorted = hasNoShell ? onlyEssential(sortedFor(env, config), config) : sortedFor(env, config);
  return keep(sorted, cwd, mayDelegate ? [...own, ...everyCli(config)] : own);
}

/** For a caller that has yet to say which CLI it wants. */
export function keptForAnyCli(env: Environment, config: Config, cwd: string): KeptEnvironment {
  return keep(sortedFor(env, config), cwd, everyCli(config));
}

/** For a workflow's run, whose calls may name any CLI and any model. Each step's CLI then gets only what it needs. */
export function keptForRun({ env, hasNoShell }: Source, config: Config, cwd: string): KeptEnvironment {
  const sorted = hasNoShell ? onlyEssential(sortedFor(env, config), config) : sortedFor(env, config);
  const { shared, providers } = keep(sorted, cwd, everyCli(config));
  const modelKeys = Object.entries(sorted.withheld).filter(([name]) => MODEL_KEYS.includes(name));
  return { shared, providers: { ...providers, '*': Object.fromEntries(modelKeys) } };
}

/** For the jobs that come over HTTP or from another host. */
export function keptForHost(env: Environment, config: Config, cwd: string): KeptEnvironment {
  return keep(onlyEssential(sortedFor(env, config), config), cwd, everyCli(config));
}

/** Names the caller's credentials that one of these CLIs does not get, since a tool may then use another account. */
export function withheldNotices(env: Environment, config: Config, kept: KeptEnvironment, clis: string[]): string[] {
  const names = Object.keys(sortedFor(env, config).withheld)
    .filter((name) => clis.some((cli) => kept.providers[cli]?.[name] === undefined))
    .sort();
  if (names.length === 0) return [];
  return [`Credentials were withheld: ${listed(names)}. To pass one on, the user lists it in env.allow.`];
}

function everyCli(config: Config): Use[] {
  return knownClis(config).map(({ name }) => {
    const { protocol, command, model } = config.subagents[name] ?? {};
    return { cli: name, definition: { protocol, command }, model };
  });
}

function keep(sorted: SortedEnvironment, cwd: string, uses: Use[]): KeptEnvironment {
  // The tasks of a large plan mostly share a few setups, whose settings need be read only once.
  const distinct = new Map(uses.map((use) => [JSON.stringify([use.cli, use.definition, use.model]), use]));
  const providers: ProviderVariables = {};
  for (const use of distinct.values()) {
    const needed = providerEnvironment(sorted, cliOf(use), { cwd, model: use.model });
    if (Object.keys(needed).length > 0) providers[use.cli] = { ...providers[use.cli], ...needed };
  }
  return { shared: sorted.shared, providers };
}
