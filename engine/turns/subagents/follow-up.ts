/** A follow-up runs with the environment of whoever sent it. The turns that are before it in line keep theirs. */

import { delimiter } from 'node:path';
import { listed } from '../../../adapters/text/text.ts';
import type { Environment, Home } from '../../base/index.ts';
import {
  type Config,
  cliOf,
  isInstalled,
  keptFor,
  namesThatDiffer,
  readCallerEnvironment,
  readEnvironment,
  readKept,
  readSetAside,
  replaceEnvironment,
  setEnvironmentAside,
  variablesFor,
} from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import { addNotice, type Caller, type Subagent, type TurnJob } from '../../model/index.ts';

/** Returns the caller's environment. A subagent's adds to its saved one: Codex gives MCP servers few variables. */
export function environmentOf(home: Home, { subagentId, env }: Caller): Environment {
  return { ...(subagentId && readCallerEnvironment(home, subagentId)), ...env };
}

/** Saves the caller's environment for a job, and returns the name it is saved under. Another host uses its own. */
export function bringEnvironment({ home, host }: Engine, caller: Caller, config: Config, subagent: Subagent) {
  if (subagent.host !== host || subagent.closed_at) return undefined;
  // A caller with no shell reuses the subagent's environment, filtered again as the config may deny more by now.
  const env = caller.hasNoShell ? readCallerEnvironment(home, subagent.id) : environmentOf(home, caller);
  const cwd = subagent.worktree?.source ?? subagent.cwd;
  if (!env) return undefined;
  const kept = keptFor({ env }, config, cwd, [subagent]);
  // The old PATH is added if the sender's lacks the CLI, as in a cron job or after a reboot has removed a link.
  if (!isInstalled(cliOf(subagent.setup), kept.shared)) {
    const entries = [kept.shared, readEnvironment(home, subagent.id)].flatMap(
      (each) => each?.PATH?.split(delimiter) ?? [],
    );
    kept.shared.PATH = [...new Set(entries)].join(delimiter);
  }
  return setEnvironmentAside(home, subagent.id, kept);
}

/** Switches a subagent to the environment that its job brought. The keeper restarts a CLI that has another. */
export function adoptEnvironment(home: Home, subagent: Subagent, job: TurnJob): void {
  const brought = job.environment && readSetAside(home, subagent.id, job.environment);
  const present = readKept(home, subagent.id);
  if (!brought || JSON.stringify(brought) === JSON.stringify(present)) return;
  const { cli } = subagent.setup;
  const changed = present ? namesThatDiffer(variablesFor(present, cli), variablesFor(brought, cli)) : [];
  replaceEnvironment(home, subagent.id, brought);
  if (changed.length > 0)
    addNotice(job, `This turn has its sender's environment, which differs from the last in ${listed(changed)}.`);
}
