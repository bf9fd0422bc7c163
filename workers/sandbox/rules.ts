/** Where a sandboxed process may write. Reading and the network are left as they are. */
import { existsSync, mkdirSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { PathRule } from '../../adapters/adapter.ts';
import { findProjectFile } from '../../engine/config/files.ts';
import { type Home, userHome } from '../../engine/home.ts';
import { isWithin } from '../../engine/input/paths.ts';
import { repositoryOf } from '../../engine/repository.ts';
import { Git } from '../git/git.ts';
import { cacheRules } from './caches.ts';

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

const writable = (path: string): PathRule => ({ path, isWritable: true });
const readOnly = (path: string): PathRule => ({ path, isWritable: false });

/**
 * The rules for the paths that exist, with links resolved. Of those that cover a file the last one decides, and a file
 * that none covers is read-only. A deeper path comes later; among rules for one path, the order below holds.
 */
export async function rulesOf({ home, env, directory, mayChangeDirectory, source, state, added }: Grant) {
  const projectFile = findProjectFile(source ?? directory);
  const rules = [
    ...temporaryFolders(env).map(writable),
    // Both homes are read-only anyway, unless they lie in a temporary folder or in the directory.
    readOnly(userHome(env)),
    ...cacheRules(env),
    ...state,
    ...(source ? [readOnly(repositoryOf(source))] : []),
    { path: directory, isWritable: mayChangeDirectory },
    ...(await gitRules(directory, source, env, mayChangeDirectory)),
    ...[home.root, home.socketPath(), ...(projectFile ? [projectFile] : [])].map(readOnly),
    ...added.map(writable),
  ];
  const depthOf = ({ path }: PathRule) => path.split(sep).filter(Boolean).length;
  return rules
    .filter(({ path }) => existsSync(path))
    .map(({ path, isWritable }) => ({ path: realpathSync(path), isWritable }))
    .sort((a, b) => depthOf(a) - depthOf(b));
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

/** A subagent may commit. It may not change the hooks or the config, whose commands would later run as the user. */
async function gitRules(directory: string, source: string | undefined, env: Grant['env'], mayCommit: boolean) {
  const git = new Git(source ?? directory, env);
  const asked = ['rev-parse', '--git-common-dir', '--git-dir', '--git-path', 'hooks'];
  // With `hooks`, git answers where the user's hooks are, not where Squad's own git would look.
  const { ok, stdout } = await git.run(asked, { hooks: true });
  if (!ok) return [];
  const [common = '', own = '', hooks = ''] = `${stdout}`.split('\n').map((path) => resolve(git.cwd, path));
  const guarded = [common, own, ...submoduleDirectories(common)].flatMap((folder) =>
    ['hooks', 'config', 'config.worktree'].map((name) => join(folder, name)),
  );
  // A missing folder cannot be made read-only, and git lets a repository lack this one.
  if (mayCommit) mkdirSync(join(common, 'hooks'), { recursive: true });
  const inRepository = [hooks].filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  // Codex's own sandbox keeps a worktree's git directory read-only unless a rule names it.
  const ofWorktree = source ? await new Git(directory, env).run(['rev-parse', '--absolute-git-dir']) : undefined;
  const ofDirectory = ofWorktree?.ok ? `${ofWorktree.stdout}`.trim() : own;
  const committing = [common, ...(isWithin(resolvedPath(ofDirectory), resolvedPath(common)) ? [ofDirectory] : [])];
  return [
    ...[...new Set(committing)].map((path) => ({ path, isWritable: mayCommit })),
    ...[...guarded, ...inRepository].map(readOnly),
  ];
}

/** The git directories of submodules, which lie below `modules` by their paths, and may have submodules themselves. */
function submoduleDirectories(gitDirectory: string): string[] {
  const search = (folder: string): string[] => {
    if (existsSync(join(folder, 'HEAD'))) return [folder, ...submoduleDirectories(folder)];
    const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    return entries.filter((entry) => entry.isDirectory()).flatMap(({ name }) => search(join(folder, name)));
  };
  return search(join(gitDirectory, 'modules'));
}
