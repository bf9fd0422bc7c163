/** Whether the `workspace` level can be enforced on this machine, and which CLIs run outside it. */

import { processCaller } from '../../client/caller.ts';
import type { Environment, Home } from '../../engine/base/index.ts';
import { type Config, knownClis } from '../../engine/config/index.ts';
import { confine } from '../../workers/sandbox/system.ts';
import { about, type Finding } from './finding.ts';

export async function examineSandbox(home: Home, env: Environment, config: Config): Promise<Finding[]> {
  // From inside a subagent's sandbox, another may not start although the machine can run one.
  if (processCaller(home).subagentId) return [];
  const sandbox = about('sandbox');
  const confinement = await confine(home, env, []);
  const file = home.path('config.yml');
  const unconfined = knownClis(config)
    .filter(({ name, commonProfiles }) => !commonProfiles.workspace && !config.subagents[name]?.profile)
    .map(({ name }) =>
      about(name).note(
        'It runs with no sandbox, because its entry does not say where it keeps its state.',
        `List those folders in subagents.${name}.writable, in ${file}.`,
      ),
    );
  if ('wrapper' in confinement) return [sandbox.ok(`${confinement.wrapper[0]} confines subagents.`), ...unconfined];
  const mend = confinement.isMissing
    ? "Install your system's package bubblewrap."
    : 'Let this user make user namespaces; on Ubuntu that takes an AppArmor profile for bwrap.';
  return [
    sandbox.warning(
      `No sandbox can run here (${confinement.lack}), so subagents ask before each command.`,
      `${mend} Or, to run a CLI unasked and unconfined, add \`subagents: { CLI: { profile: full } }\` to ${file}.`,
    ),
    ...unconfined,
  ];
}
