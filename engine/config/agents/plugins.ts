import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseJsonLine } from '../../../adapters/process/lines.ts';
import { type Environment, readTextFile, SquadError, shown } from '../../base/index.ts';
import type { Agent } from './agent.ts';
import { claudeFolder, readAgentFolder } from './files.ts';

/** The agents of the plugins that the user has installed in Claude Code. They are named `PLUGIN:NAME`. */

const MAX_REGISTER_BYTES = 4_000_000;

type Installs = Record<string, { installPath?: string } | { installPath?: string }[]>;

/** Undefined if no installed plugin has an agent of that name. */
export function pluginAgent(name: string, env: Environment): Agent | undefined {
  const [plugin, ...rest] = name.trim().toLowerCase().split(':');
  const wanted = rest.at(-1);
  const register = join(claudeFolder(env), 'plugins', 'installed_plugins.json');
  if (!wanted || !existsSync(register)) return undefined;
  const installs = parseJsonLine<{ plugins?: Installs }>(readTextFile(register, MAX_REGISTER_BYTES))?.plugins ?? {};
  // A plugin is listed as NAME@MARKETPLACE, once for each place that it is installed for.
  const files = Object.entries(installs)
    .filter(([key]) => key.toLowerCase().split('@')[0] === plugin)
    .flatMap(([, places]) => places)
    .flatMap(({ installPath }) => (installPath ? readAgentFolder(join(installPath, 'agents'), 'user') : []));
  const broken = files.find(({ claims }) => claims?.some((claim) => claim.toLowerCase() === wanted));
  if (broken)
    throw new SquadError(
      'agent_not_found',
      `The agent ${shown(name)} cannot be used. ${broken.path} was skipped: ${broken.problem}.`,
      'Update the plugin, or name another agent.',
    );
  return files.find(({ agent }) => agent?.name.toLowerCase() === wanted)?.agent;
}
