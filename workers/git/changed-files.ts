/** Which files have changed in a working directory, for a conversation that takes the work over. */
import { lstat, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Git } from './git.ts';

/** Outside a repository the directory may be a whole home, so the search stops after this many entries. */
const SEARCHED_ENTRIES = 20_000;
const NOT_SEARCHED = /^(\.|node_modules$)/;
/** The reflog counts in whole seconds. */
const REFLOG_STEP_MS = 1000;

/** In a repository the paths start at its root. Commits count too, since an agent may have committed its work. */
export async function filesChangedSince(git: Git, since: { commit: string } | { time: number }): Promise<string[]> {
  const root = await git.maybe(['rev-parse', '--show-toplevel']);
  if (root === undefined) return 'time' in since ? modifiedSince(git.cwd, since.time) : [];
  // A repository without a commit has no HEAD, and one without a reflog no earlier one.
  const list = (...args: string[]) =>
    git
      .at(root)
      .list(args)
      .catch((): string[] => []);
  const status = await list('status', '--porcelain', '-z', '--no-renames', '--untracked-files=all');
  const start = 'commit' in since ? since.commit : `HEAD@{${new Date(since.time - REFLOG_STEP_MS).toISOString()}}`;
  const committed = await list('diff-tree', '-r', '--name-only', '--no-renames', '-z', start, 'HEAD');
  const differing = [...status.map((line) => line.slice(3)), ...committed];
  if ('commit' in since) return differing;

  // The checkout is shared, and a commit can carry any date, so only the files themselves can say when they changed.
  const paths = [...new Set([...differing, ...(await list('ls-files', '-z'))])];
  const times = await Promise.all(paths.map((path) => changedAt(join(root, path))));
  return paths.filter((_, index) => (times[index] as number) >= since.time);
}

/** For a file that has been deleted, the time is that of the nearest directory which is still there. */
function changedAt(path: string): Promise<number> {
  return lstat(path).then(
    ({ ctimeMs }) => ctimeMs,
    () => changedAt(dirname(path)),
  );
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
    } else if (stats && stats.ctimeMs >= time) modified.push(path);
  }
  return modified;
}
