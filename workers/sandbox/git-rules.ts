/** A subagent may commit. It may not change git's hooks or config, whose commands would later run as the user. */

import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { PathRule } from '../../adapters/common/adapter.ts';
import { isRepositoryRoot, isWithin } from '../../engine/base/index.ts';
import { Git } from '../git/git.ts';
import { makeIfPossible } from './caches.ts';
import { readOnly } from './path-rule.ts';

/** How far below a folder of projects their repositories are looked for, and in how many of its folders. */
const SEARCHED = { depth: 2, folders: 500 };

const guardedIn = (gitDirectory: string) =>
  ['hooks', 'config', 'config.worktree'].map((name) => join(gitDirectory, name));

/** `source` is the user's own checkout, where `directory` is a worktree of it. */
export async function gitRules(
  directory: string,
  source: string | undefined,
  env: Record<string, string>,
  mayCommit: boolean,
): Promise<PathRule[]> {
  const git = new Git(source ?? directory, env);
  // With `hooks`, git answers where the user's hooks are, not where Squad's own git would look.
  const answer = await git.maybe(['rev-parse', '--git-common-dir', '--git-dir', '--git-path', 'hooks'], {
    hooks: true,
  });
  if (answer === undefined)
    return repositoriesBelow(directory).flatMap((root) => guardedIn(join(root, '.git')).map(readOnly));
  const [common = '', own = '', hooks = ''] = answer.split('\n').map((path) => resolve(git.cwd, path));
  // A missing folder cannot be made read-only.
  if (mayCommit)
    for (const folder of [join(common, 'hooks'), ...[hooks].filter((path) => isWithin(path, directory))])
      makeIfPossible(folder);
  // Codex's own sandbox keeps a worktree's git directory read-only unless a rule names it.
  const ofDirectory = (source && (await new Git(directory, env).maybe(['rev-parse', '--absolute-git-dir']))) || own;
  const committing = [common, ...(isWithin(realpathSync(ofDirectory), realpathSync(common)) ? [ofDirectory] : [])];
  return [
    ...[...new Set(committing)].map((path) => ({ path, isWritable: mayCommit })),
    ...[...[common, own, ...submoduleDirectories(common)].flatMap(guardedIn), ...hookPaths(hooks)].map(readOnly),
  ];
}

/** A hook may be a link to a script elsewhere. Husky's hooks run the scripts in the folder above them. */
function hookPaths(hooks: string): string[] {
  // That is how hooks are turned off.
  if (hooks === '/dev/null') return [];
  const links = entriesOf(hooks)
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => join(hooks, name));
  return [basename(dirname(hooks)) === '.husky' ? dirname(hooks) : hooks, ...links];
}

/** The git directories of submodules, which lie below `modules` by their paths, and may have submodules themselves. */
function submoduleDirectories(gitDirectory: string): string[] {
  const search = (folder: string): string[] =>
    existsSync(join(folder, 'HEAD')) ? [folder, ...submoduleDirectories(folder)] : foldersIn(folder).flatMap(search);
  return search(join(gitDirectory, 'modules'));
}

function repositoriesBelow(folder: string, depth = SEARCHED.depth): string[] {
  if (isRepositoryRoot(folder)) return [folder];
  const below = depth > 0 ? foldersIn(folder).filter((path) => !/^(\.|node_modules$)/.test(basename(path))) : [];
  return below.slice(0, SEARCHED.folders).flatMap((path) => repositoriesBelow(path, depth - 1));
}

function foldersIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));
}

/** None for a folder that is missing or closed to the user. */
function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
