import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/** The root of the git repository that holds a directory, or the directory itself. */
export function repositoryOf(directory: string): string {
  for (let at = directory; ; at = dirname(at)) {
    if (isRepositoryRoot(at)) return at;
    if (dirname(at) === at) return directory;
  }
}

/** What makes a folder the root of several packages, whose tools install and build there. */
const MONOREPO_SIGNS: Record<string, RegExp> = {
  'package.json': /"workspaces"\s*:/,
  'pnpm-workspace.yaml': /^packages:/m,
  'Cargo.toml': /^\[workspace[.\]]/m,
  'pyproject.toml': /^\[tool\.uv\.workspace\]/m,
  'go.work': /^use\b/m,
  'settings.gradle': /^\s*include\b/m,
  'settings.gradle.kts': /^\s*include\b/m,
};

/** The root of the monorepo that a directory is a part of, or the directory itself. */
export function projectAround(directory: string): string {
  const root = repositoryOf(directory);
  const shows = (file: string, sign: RegExp) =>
    statSync(file, { throwIfNoEntry: false })?.isFile() && sign.test(readFileSync(file, 'utf8'));
  for (let at = directory; ; at = dirname(at)) {
    if (Object.entries(MONOREPO_SIGNS).some(([name, sign]) => shows(join(at, name), sign))) return at;
    if (at === root) return directory;
  }
}

/** An empty `.git` does not count: Codex's sandbox puts one in each directory that it may write, while a command runs. */
export function isRepositoryRoot(directory: string): boolean {
  const stats = (...path: string[]) => statSync(join(directory, '.git', ...path), { throwIfNoEntry: false });
  try {
    const git = stats();
    return git?.isDirectory() ? stats('HEAD') !== undefined : Boolean(git?.size);
  } catch {
    return false;
  }
}

/** For the root of a linked worktree, the checkout that it was made from. Any other root is its own. */
export function mainCheckoutOf(root: string): string {
  try {
    const own = resolve(root, readFileSync(join(root, '.git'), 'utf8').replace(/^gitdir: |\n$/g, ''));
    const pointedAt = (name: string) => resolve(own, readFileSync(join(own, name), 'utf8').trimEnd());
    // Anyone can write a `.git` file, so the repository has to point back at it.
    const isLinked = pointedAt('gitdir') === join(root, '.git') && basename(pointedAt('commondir')) === '.git';
    return isLinked ? dirname(pointedAt('commondir')) : root;
  } catch {
    return root;
  }
}
