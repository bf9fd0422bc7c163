/** Where a sandboxed process may write. Reading and the network are left as they are. */

import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { PathRule } from '../../adapters/common/adapter.ts';
import { type Home, isWithin, repositoryOf, userHome } from '../../engine/base/index.ts';
import { findProjectFile } from '../../engine/config/index.ts';
import { cacheRules } from './caches.ts';
import { gitRules } from './git-rules.ts';
import { readOnly, writable } from './path-rule.ts';

/** One subagent's share of the machine. */
export interface Grant {
  home: Home;
  env: Record<string, string>;
  /** Its working directory, or the root of its worktree. */
  directory: string;
  /** False for the commands of a read-only subagent, which get only the temporary folders and caches. */
  mayChangeDirectory: boolean;
  /** The user's own checkout, where that is not `directory`. */
  source?: string;
  /** What its CLI keeps for itself. */
  state: PathRule[];
  /** The paths that the user has added in the config. */
  added: string[];
}

/**
 * The rules for the paths that exist, with links resolved. Of those that cover a file the last one decides, and a file
 * that none covers is read-only. A deeper path comes later; among rules for one path, the order below holds.
 */
export async function rulesOf({ home, env, directory, mayChangeDirectory, source, state, added }: Grant) {
  const projectFile = findProjectFile(source ?? directory);
  const usual = resolved([
    ...temporaryFolders(env).map(writable),
    // Both homes are read-only anyway, unless they lie in a temporary folder or in the directory.
    readOnly(userHome(env)),
    ...settingsIn(userHome(env), directory).map(readOnly),
    ...cacheRules(env),
    ...state,
    ...(source ? [readOnly(repositoryOf(source))] : []),
    { path: directory, isWritable: mayChangeDirectory },
    ...(await gitRules(directory, source, env, mayChangeDirectory)),
    ...[home.root, home.socketPath(), ...(projectFile ? [projectFile] : [])].map(readOnly),
  ]);
  const granted = resolved(added.map(writable));
  const kept = usual.filter(({ path }) => !granted.some((rule) => rule.path === path));
  // A file with a rule of its own cannot be replaced, which is how most programs save one.
  return resolved([...kept, ...granted.filter(({ path }) => !allowsWrite(kept, path))]);
}

function resolved(rules: PathRule[]): PathRule[] {
  const depthOf = ({ path }: PathRule) => path.split(sep).filter(Boolean).length;
  return rules
    .filter(({ path }) => existsSync(path))
    .map(({ path, isWritable }) => ({ path: realpathSync(path), isWritable }))
    .sort((a, b) => depthOf(a) - depthOf(b));
}

/** The hidden files and folders of a home that lies in the directory. */
function settingsIn(home: string, directory: string): string[] {
  if (!existsSync(home) || !isWithin(realpathSync(home), directory)) return [];
  return readdirSync(home).flatMap((name) => (name.startsWith('.') ? join(home, name) : []));
}

/** Whether the rules let a process write at this path, which need not exist yet. */
export function allowsWrite(rules: PathRule[], path: string): boolean {
  const real = resolvedPath(path);
  return rules.findLast((rule) => isWithin(real, rule.path))?.isWritable ?? false;
}

/** A path with the links resolved in as much of it as exists. */
export function resolvedPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(resolvedPath(dirname(path)), basename(path));
}

function temporaryFolders({ TMPDIR, XDG_RUNTIME_DIR }: Record<string, string>): string[] {
  const ofSystem = process.platform === 'darwin' ? ['/private/var/folders'] : [];
  return ['/tmp', '/var/tmp', ...ofSystem, TMPDIR, XDG_RUNTIME_DIR].filter(
    (path) => path !== undefined && path !== '',
  ) as string[];
}
