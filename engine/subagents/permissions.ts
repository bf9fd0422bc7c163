/** What a subagent may do, as its keeper needs to know it. */
import { realpathSync } from 'node:fs';
import type { Level } from '../../adapters/adapter.ts';
import type { Caller } from '../caller.ts';
import { loadConfig } from '../config/load.ts';
import { SquadError } from '../errors.ts';
import { type Home, userHome } from '../home.ts';
import { isWithin } from '../input/paths.ts';
import { readEnvironment } from './environment.ts';
import type { Subagent } from './subagent.ts';

export interface Permissions {
  level: Level;
  /** The paths that the user has added to what the `workspace` level may write. */
  writable: string[];
  mayDelegate: boolean;
}

/** The paths come from the config as it is now, so that one which the user has just added serves the next turn. */
export function permissionsOf(home: Home, subagent: Subagent): Permissions {
  return { level: subagent.setup.level, writable: addedPaths(home, subagent), mayDelegate: subagent.max_depth > 0 };
}

function addedPaths(home: Home, { id, cwd, worktree, setup }: Subagent): string[] {
  try {
    const { config } = loadConfig(home, worktree?.source ?? cwd, readEnvironment(home, id) ?? {});
    return [...config.sandbox.writable, ...(config.subagents[setup.cli]?.writable ?? [])];
  } catch {
    // A typo made while jobs wait must not stop them, and grants nothing. The commands report it.
    return [];
  }
}

/** A `workspace` subagent may write all of its directory, so a model that chooses the directory could widen the level. */
export function checkDirectory(caller: Caller, cwd: string, level: Level, parent: Subagent | undefined): void {
  if (level !== 'workspace') return;
  const hint = 'Name a folder of the project, or ask for the profile readonly.';
  if (parent && parent.setup.level !== 'full' && !isWithin(cwd, parent.worktree?.path ?? parent.cwd))
    throw new SquadError('validation_error', `You may not write in ${cwd}, so neither may a subagent of yours.`, hint);
  if (!caller.isPerson && cwd !== caller.cwd && isWithin(realpathSync(userHome(caller.env)), cwd))
    throw new SquadError('validation_error', `In ${cwd} the subagent could write the user's whole home.`, hint);
}
