import { realpathSync } from 'node:fs';
import { listed } from '../../../adapters/text/text.ts';
import { isWithin, repositoryOf, SquadError } from '../../base/index.ts';
import type { Config } from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import type { Snapshot } from '../../model/index.ts';

export async function takeSnapshot(
  { ports, home }: Engine,
  cwd: string,
  env: Record<string, string>,
  { worktree }: Config,
  base?: string,
): Promise<Snapshot> {
  const repository = repositoryOf(cwd);
  // Squad's home must stay out of a snapshot, which would then hold its token, its saved keys and every worktree.
  if (
    isWithin(realpathSync(home.root), repository) &&
    !(await ports.git.ignores({ repository, env }, realpathSync(home.root)))
  ) {
    throw new SquadError(
      'validation_error',
      `Squad's home ${home.root} is inside the repository ${repository}.`,
      'Have git ignore it, or set SQUAD_HOME to a directory outside.',
    );
  }
  return ports.git.snapshot(cwd, env, worktree.copy, base);
}

export function snapshotNotices({ secrets, large }: Snapshot): string[] {
  return [
    secrets &&
      `These untracked files seem to hold secrets, so a worktree gets a copy that is never committed: ${listed(secrets)}.`,
    large &&
      `These untracked files are too large to store, so a worktree lacks them unless worktree.copy names them: ${listed(large)}.`,
  ].filter((notice) => notice !== undefined);
}
