/** Ways to use git that leave nothing behind in the user's repository. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Git } from './git.ts';

export async function inScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'squad-git-'));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs `use` with a git that has an index of its own, so that the checkout's is never touched. */
export function withOwnIndex<T>(git: Git, use: (own: Git, file: string) => Promise<T>): Promise<T> {
  return inScratchFolder((folder) => {
    const file = join(folder, 'index');
    return use(git.with({ GIT_INDEX_FILE: file }), file);
  });
}

/** Runs `use` with a git that reads the repository's objects, and whose own are gone afterwards. */
export async function onlyLooking<T>(git: Git, use: (looking: Git) => Promise<T>): Promise<T> {
  const objects = resolve(git.cwd, await git.text(['rev-parse', '--git-path', 'objects']));
  // Quoted, since the variable is a list and a path may hold its separator.
  const alternates = `"${objects.replace(/["\\]/g, '\\$&')}"`;
  return inScratchFolder((folder) =>
    use(
      git.with(
        { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates },
        `lfs.storage=${join(folder, 'lfs')}`,
      ),
    ),
  );
}
