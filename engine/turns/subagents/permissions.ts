import type { Home } from '../../base/index.ts';
import { ceilingOf, loadConfig, readEnvironment } from '../../config/index.ts';
import type { Permissions, Subagent } from '../../model/index.ts';

/** Says what a subagent may do, for its keeper. The config is read anew, so a path just added serves the next turn. */
export function permissionsOf(home: Home, { id, cwd, worktree, setup, max_depth }: Subagent): Permissions {
  const own = { level: setup.level, mayDelegate: max_depth > 0 };
  try {
    const { config } = loadConfig(home, worktree?.source ?? cwd, readEnvironment(home, id) ?? {});
    const writable = [...config.sandbox.writable, ...(config.subagents[setup.cli]?.writable ?? [])];
    return { ...own, writable, ceiling: setup.is_granted && ceilingOf(config, setup) };
  } catch {
    // A broken config must not stop waiting jobs, and grants nothing. Squad's commands report the mistake.
    return { ...own, writable: [], ceiling: setup.is_granted && 'workspace' };
  }
}
