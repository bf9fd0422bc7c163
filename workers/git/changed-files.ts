/** Which files have changed in a working directory, for a conversation that takes the work over. */
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Git } from './git.ts';

/** Outside a repository the directory may be a whole home, so the search stops after this many entries. */
const SEARCHED_ENTRIES = 20_000;
const NOT_SEARCHED = /^(\.|node_modules$)/;

/** In a repository the paths start at its root. Commits count too, since an agent may have committed its work. */
export async function filesChangedSince(git: Git, since: { commit: string } | { time: number }): Promise<string[]> {
  const status = await git
    .list(['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'])
    .catch(() => undefined);
  if (!status) return 'time' in since ? modifiedSince(git.cwd, since.time) : [];
  const commits =
    'commit' in since
      ? ['diff-tree', '-r', since.commit, 'HEAD']
      : ['log', '--format=', '--no-show-signature', '--no-relative', `--since=${new Date(since.time).toISOString()}`];
  // A repository without a commit has no HEAD.
  const committed = await git.list([...commits, '--name-only', '--no-renames', '-z']).catch(() => []);
  return [...status.map((line) => line.slice(3)), ...committed];
}

async function modifiedSince(root: string, time: number): Promise<string[]> {
  const modified: string[] = [];
  const paths = ['.'];
  for (let index = 0; index < Math.min(paths.length, SEARCHED_ENTRIES); index++) {
    const path = paths[index] as string;
    const stats = await lstat(join(root, path)).catch(() => undefined);
    if (stats?.isDirectory()) {
      const names = await readdir(join(root, path)).catch(() => []);
      for (const name of names) if (!NOT_SEARCHED.test(name)) paths.push(join(path, name));
    } else if (stats && stats.mtimeMs >= time) modified.push(path);
  }
  return modified;
}
