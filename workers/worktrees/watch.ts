/** Notices when the user's checkout changes during a turn. The subagent may have taken it for its own copy. */
import { type Git, nameOf } from '../git/git.ts';
import { statOf } from '../git/paths.ts';

/** Gives a function that names the files which have changed since this call. `git` is at the checkout's root. */
export async function watchCheckout(git: Git): Promise<() => Promise<string[]>> {
  const before = await look(git);
  return async () => {
    const after = await look(git);
    if (!before || !after) return [];
    const moved = before.head !== after.head && ['diff-tree', '-r', '-z', '--name-only', before.head, after.head];
    const committed = moved ? await git.rawList(moved).catch(() => []) : [];
    const paths = new Set([...before.stamps.keys(), ...after.stamps.keys(), ...committed]);
    // Committing or staging a file leaves it as it was.
    return [...paths].filter((path) => before.stamps.get(path) !== stampOf(git, path)).map(nameOf);
  };
}

/** Undefined if git cannot say, which is no reason to stop a turn. */
async function look(git: Git) {
  const status = [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=normal',
    '--ignore-submodules=dirty',
  ];
  try {
    const [head, lines] = await Promise.all([git.text(['rev-parse', 'HEAD']), git.rawList(status)]);
    return { head, stamps: new Map(lines.map((line) => [line.slice(3), stampOf(git, line.slice(3))])) };
  } catch {
    return undefined;
  }
}

function stampOf(git: Git, path: string): string {
  const stats = statOf(git.cwd, path);
  return `${stats?.size} ${stats?.mtimeMs}`;
}
