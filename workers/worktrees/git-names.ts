/** git passes over anything called `.git` that is no repository, such as a test's fixture, and none of its listings shows it. */
import { readdirSync } from 'node:fs';
import { isDisposable } from '../../engine/model/index.ts';
import { type Git, nameOf, type RawPath } from '../git/git.ts';
import { onDisk, statOf } from '../git/paths.ts';
import { MODES } from '../git/trees.ts';

/** Looks in each folder of `tree`, and all through the untracked folders that are not `passedOver`. */
export async function strayGitNames(git: Git, tree: string, passedOver: string[]): Promise<RawPath[]> {
  const skipped = new Set(passedOver.map((path) => path.replace(/\/$/, '')));
  const withAllBelow = (folder: RawPath): RawPath[] =>
    skipped.has(nameOf(folder)) || isDisposable(`${nameOf(folder)}/`)
      ? []
      : [folder, ...foldersIn(git.cwd, folder).flatMap(withAllBelow)];
  const [entries, others] = await Promise.all([
    git.rawList(['ls-tree', '-r', '-d', '-z', tree]),
    git.rawList(['ls-files', '-z', '--others', '--directory', '--exclude-standard']),
  ]);
  const tracked = entries
    .filter((line) => !line.startsWith(MODES.submodule))
    .map((line) => line.slice(line.indexOf('\t') + 1));
  const untracked = others.filter((path) => path.endsWith('/')).flatMap((path) => withAllBelow(path.slice(0, -1)));
  return [...new Set([...tracked, ...untracked])].flatMap((folder) => {
    const stats = statOf(git.cwd, `${folder}/.git`);
    return stats ? `${folder}/.git${stats.isDirectory() ? '/' : ''}` : [];
  });
}

function foldersIn(root: string, folder: RawPath): RawPath[] {
  try {
    return readdirSync(onDisk(root, folder), { encoding: 'latin1', withFileTypes: true })
      .filter((entry) => entry.isDirectory() && entry.name !== '.git')
      .map(({ name }) => `${folder}/${name}`);
  } catch {
    // A subagent that is at work may have removed it just now.
    return [];
  }
}
