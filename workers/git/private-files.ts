/** The files of a checkout that must reach no commit, diff or reviewer: private ones, and those too large to store. */
import { lstatSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { holdsSecrets } from '../../adapters/secrets/files.ts';
import type { Git } from './git.ts';

/** No key or list of settings is larger. */
const MAX_SECRET_FILE_BYTES = 100_000;

const MAX_UNTRACKED_BYTES = 5_000_000;

export const isGlob = (entry: string) => /[*?[]/.test(entry);

export interface PrivateFiles {
  /** Those that `worktree.copy` names. */
  copied: string[];
  secrets: string[];
  large: string[];
}

/** Among the files that are neither committed nor ignored. `git` is at the checkout's root. */
export async function privateFiles(git: Git, copy: string[]): Promise<PrivateFiles> {
  const patterns = copy.map((entry) => `:(${isGlob(entry) ? 'glob' : 'literal'})${entry}`);
  const [{ untracked, staged }, matching] = await Promise.all([
    newFiles(git, []),
    patterns.length > 0 ? newFiles(git, patterns) : undefined,
  ]);
  const copied = matching ? [...matching.untracked, ...matching.staged] : [];
  const named = new Set(copied);
  const secrets = [...untracked, ...staged].filter((path) => !named.has(path) && isSecret(join(git.cwd, path)));
  const isLarge = (path: string) =>
    (lstatSync(join(git.cwd, path), { throwIfNoEntry: false })?.size ?? 0) > MAX_UNTRACKED_BYTES;
  return {
    copied,
    secrets,
    large: untracked.filter((path) => !named.has(path) && !secrets.includes(path) && isLarge(path)),
  };
}

/** The new files since `commit` that are a copy of one of the `originals` that holds secrets. */
export async function copiesOfSecrets(git: Git, commit: string, originals: string[]): Promise<string[]> {
  const contents = new Set(originals.filter(isSecret).map(read));
  contents.delete('');
  if (contents.size === 0) return [];
  const { untracked, staged } = await newFiles(git, [], commit);
  return [...untracked, ...staged].filter((path) => contents.has(read(join(git.cwd, path))));
}

const isSecret = (file: string) => holdsSecrets(basename(file), () => read(file));

/** One that is staged counts too, since `git add -A` stages whatever it finds. */
async function newFiles(
  git: Git,
  patterns: string[],
  ...since: string[]
): Promise<Record<'untracked' | 'staged', string[]>> {
  const [untracked, staged] = await Promise.all([
    git.list(['ls-files', '-z', '--others', '--exclude-standard', '--', ...patterns]),
    git.list(['diff', '--cached', '-z', '--name-only', '--no-renames', '--diff-filter=A', ...since, '--', ...patterns]),
  ]);
  return { untracked: untracked.filter((path) => !path.endsWith('/')), staged };
}

function read(file: string): string {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_SECRET_FILE_BYTES ? readFileSync(file, 'utf8') : '';
  } catch {
    // Git cannot read it either, and says so better.
    return '';
  }
}
