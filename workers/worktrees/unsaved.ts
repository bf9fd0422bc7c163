/** Finds the work in a worktree that no commit can hold. */
import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from '../../engine/base/index.ts';
import { isDisposable } from '../../engine/model/index.ts';
import { bytesOf, type Git, nameOf, type RawPath, rawOf } from '../git/git.ts';
import { statOf } from '../git/paths.ts';
import type { WorkingTree } from '../git/snapshot.ts';
import { changesOf, isSubmodule, MODES } from '../git/trees.ts';
import { strayGitNames } from './git-names.ts';

/** More folders than this are named as they are, without a look inside. */
const OPENED_FOLDERS = 200;

/** How the worktree stood when Squad's own commands last ended. What differs from that is the subagent's. */
export interface UnsavedBaseline {
  at: number;
  /** Ignored files that were the subagent's by then. */
  ignored: string[];
  /** What the setup left in each submodule. */
  submodules: Record<string, string>;
}

/**
 * A time that parts the files written so far from all later ones. A file system's clock moves in steps, so this reads it
 * by touching `folder`, and waits for its next step.
 */
export async function partingTime(folder: string): Promise<number> {
  const touch = () => {
    utimesSync(folder, new Date(), new Date());
    return statSync(folder).ctimeMs;
  };
  const time = touch();
  while (touch() === time) await sleep(1);
  return time;
}

/** The files that git does not take, or must not, and that were written after the stock was taken. Not dependencies or build output. */
export async function ignoredWork(
  git: Git,
  { at, ignored }: UnsavedBaseline,
  { tree, nested, refused, leftOut }: WorkingTree & { leftOut: string[] },
): Promise<string[]> {
  const listing = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--ignored', '--exclude-standard'];
  const found = (await git.rawList([...listing, '--directory'])).filter((path) => !isDisposable(nameOf(path)));
  // A name that is not UTF-8 cannot be an argument.
  const folders = found.filter((path) => path.endsWith('/') && isUtf8(bytesOf(path))).slice(0, OPENED_FOLDERS);
  const [inside, strays] = await Promise.all([
    folders.length > 0 ? git.rawList([...listing, '--', ...folders.map(nameOf)]) : [],
    strayGitNames(git, tree, [...found.map(nameOf), ...nested, ...leftOut]),
  ]);
  const known = new Set(ignored);
  const isWork = (path: RawPath) => {
    const stats = statOf(git.cwd, path);
    // A link holds no work, and a folder's time changes with whatever is put in it.
    if (!stats || stats.isSymbolicLink() || (stats.isDirectory() && !path.endsWith('/'))) return false;
    return !isDisposable(nameOf(path)) && (known.has(nameOf(path)) || stats.ctimeMs > at);
  };
  const unopened = found.filter((path) => !folders.includes(path));
  return [...new Set([...unopened, ...inside, ...leftOut.map(rawOf), ...refused, ...strays])]
    .filter(isWork)
    .map(nameOf);
}

/** For each submodule that is not simply at the commit which `base` names, a digest of how it stands. */
export async function submoduleStates(git: Git, base: string): Promise<Record<string, string>> {
  if (!existsSync(join(git.cwd, '.gitmodules'))) return {};
  const states: Record<string, string> = {};
  for (const line of await git.list(['ls-tree', '-r', '-d', '-z', base])) {
    const [, mode, commit = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
    const state = mode === MODES.submodule && (await stateOf(git, join(git.cwd, path), commit));
    if (state) states[path] = digest(state, 16);
  }
  return states;
}

async function stateOf(git: Git, folder: string, commit: string): Promise<string> {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return '';
  // git does not look into one that was never filled.
  if (!existsSync(join(folder, '.git'))) return readdirSync(folder).join('\n');
  const inner = git.inOtherRepository(folder);
  const [head, status] = await Promise.all([
    inner.commitOf('HEAD'),
    inner.list(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none']),
  ]);
  const changed = status.filter((line) => !line.startsWith('??') || !isDisposable(line.slice(3)));
  const times = changed.map((line) => lstatSync(join(folder, line.slice(3)), { throwIfNoEntry: false })?.mtimeMs);
  return head === commit && changed.length === 0 ? '' : JSON.stringify([head, changed, times]);
}

/** Those with edits or commits inside, and those that were added, moved or removed. */
export async function changedSubmodules(
  git: Git,
  stock: UnsavedBaseline,
  base: string,
  tree: string,
): Promise<string[]> {
  const [states, changes] = await Promise.all([submoduleStates(git, base), changesOf(git, base, tree)]);
  const inside = Object.keys(states).filter((path) => states[path] !== stock.submodules[path]);
  return [...new Set([...inside, ...changes.filter(isSubmodule).map(({ path }) => nameOf(path))])];
}
