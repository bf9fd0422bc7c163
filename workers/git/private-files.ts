/** The files of a checkout that must reach no commit, diff or reviewer. */
import { lstatSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { holdsSecrets } from '../../adapters/secrets/files.ts';
import type { Git } from './git.ts';

/** No key or list of settings is larger. */
const MAX_SECRET_FILE_BYTES = 100_000;

export const isGlob = (entry: string) => /[*?[]/.test(entry);

export interface PrivateFiles {
  /** Those that `worktree.copy` names. */
  copied: string[];
  secrets: string[];
}

/** Among the files that are neither committed nor ignored. `git` is at the checkout's root. */
export async function privateFiles(git: Git, copy: string[]): Promise<PrivateFiles> {
  const patterns = copy.map((entry) => `:(${isGlob(entry) ? 'glob' : 'literal'})${entry}`);
  const [all, copied] = await Promise.all([newFiles(git, []), patterns.length > 0 ? newFiles(git, patterns) : []]);
  const named = new Set(copied);
  const secrets = all.filter(
    (path) => !named.has(path) && holdsSecrets(basename(path), () => read(join(git.cwd, path))),
  );
  return { copied, secrets };
}

/** One that is staged counts too, since `git add -A` stages whatever it finds. */
async function newFiles(git: Git, patterns: string[]): Promise<string[]> {
  const lists = await Promise.all([
    git.list(['ls-files', '-z', '--others', '--exclude-standard', '--', ...patterns]),
    git.list(['diff', '--cached', '-z', '--name-only', '--no-renames', '--diff-filter=A', '--', ...patterns]),
  ]);
  return lists.flat().filter((path) => !path.endsWith('/'));
}

function read(file: string): string {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  try {
    return stats?.isFile() && stats.size <= MAX_SECRET_FILE_BYTES ? readFileSync(file, 'utf8') : '';
  } catch {
    // Git cannot read it either, and says so better.
    return '';
  }
}
