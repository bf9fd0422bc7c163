/** Whether a project is still as it was at some time. Git cannot tell, since it overlooks what it does not track. */

import { lstat, readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Git } from './git.ts';

/** A project with more entries than this counts as changed. */
const SEARCHED_ENTRIES = 200_000;

/** A deleted file shows in the time of its directory, and a commit in that of the reflog. */
export async function hasChangedSince(git: Git, time: number): Promise<boolean> {
  const root = (await git.maybe(['rev-parse', '--show-toplevel'])) ?? git.cwd;
  const reflog = await git.maybe(['rev-parse', '--git-path', 'logs/HEAD']);
  const areNewer = async (paths: string[]) => {
    const stats = await Promise.all(paths.map((path) => lstat(path).catch(() => undefined)));
    return stats.some((entry) => entry !== undefined && entry.ctimeMs >= time);
  };
  if (await areNewer(reflog ? [root, resolve(git.cwd, reflog)] : [root])) return true;

  const directories = [root];
  let searched = 0;
  for (const directory of directories) {
    const all = await readdir(directory, { withFileTypes: true }).catch(() => []);
    const entries = all.filter(({ name }) => name !== '.git');
    searched += entries.length;
    if (searched > SEARCHED_ENTRIES || (await areNewer(entries.map(({ name }) => join(directory, name))))) return true;
    // An install shows in the time of node_modules itself.
    for (const entry of entries)
      if (entry.isDirectory() && entry.name !== 'node_modules') directories.push(join(directory, entry.name));
  }
  return false;
}
