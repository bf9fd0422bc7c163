/** What a subagent may do, as its keeper needs to know it. */
import type { Home } from '../../base/index.ts';
import { ceilingOf, loadConfig, readEnvironment } from '../../config/index.ts';
import type { Permissions, Subagent } from '../../model/index.ts';

/** The paths come from the config as it is now, so that one which the user has just added serves the next turn. */
export function permissionsOf(home: Home, { id, cwd, worktree, setup, max_depth }: Subagent): Permissions {
  const own = { level: setup.level, mayDelegate: max_depth > 0 };
  try {
    const { config } = loadConfig(home, worktree?.source ?? cwd, readEnvironment(home, id) ?? {});
    const writable = [...config.sandbox.writable, ...(config.subagents[setup.cli]?.writable ?? [])];
    return { ...own, writable, ceiling: setup.is_granted && ceilingOf(config, setup) };
  } catch {
    // A typo made while jobs wait must not stop them, and grants nothing. The commands report it.
    return { ...own, writable: [], ceiling: setup.is_granted && 'workspace' };
  }
}
