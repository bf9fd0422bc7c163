/** Looks at the paths of a checkout that an apply would touch, and works out the renames that carry it out. */
import { readdirSync } from 'node:fs';
import { type Git, nameOf, type RawPath, rawInput } from '../git/git.ts';
import { foldersAbove, onDisk, statOf } from '../git/paths.ts';
import { withOwnIndex } from '../git/scratch.ts';
import { type Change, isPresent } from '../git/trees.ts';

/** An entry that a rename moves whole, with its stamp from before it was read. */
export interface Piece {
  path: RawPath;
  stamp: string;
}

/** Differs once the entry, or anything below it, has been written or replaced. A rename keeps it. */
export function stampOf(root: string, path: RawPath): string {
  const stats = statOf(root, path);
  if (!stats) return '';
  if (!stats.isDirectory()) return [stats.ino, stats.mode, stats.size, stats.mtimeMs].join();
  return `[${entriesOf(root, path).map((entry) => `${entry} ${stampOf(root, entry)}`)}]`;
}

function entriesOf(root: string, folder: RawPath): RawPath[] {
  return readdirSync(onDisk(root, folder), 'latin1')
    .sort()
    .map((name) => `${folder}/${name}`);
}

/** The entry itself unless it is a folder, else all such below it. */
export function filesAt(root: string, path: RawPath): RawPath[] {
  return statOf(root, path)?.isDirectory() ? entriesOf(root, path).flatMap((entry) => filesAt(root, entry)) : [path];
}

/** What is there without following a link on the way. */
function entryAt(root: string, path: RawPath) {
  return foldersAbove(path).every((folder) => statOf(root, folder)?.isDirectory()) ? statOf(root, path) : undefined;
}

/**
 * `base`, with each of `changes`' paths as the checkout has it now, whether git tracks, ignores or has never seen it.
 * `stamps` are those of the files that were read.
 */
export function presentTree(git: Git, base: string, changes: Change[]) {
  const root = git.cwd;
  const paths = [...new Set(changes.map(({ path }) => path))];
  const found = new Set(paths.filter((path) => entryAt(root, path)?.isDirectory() === false));
  for (const path of otherSpellings(root, changes)) found.delete(path);
  const stamps = new Map([...found].map((path) => [path, stampOf(root, path)]));
  return withOwnIndex(git, async (own) => {
    await own.must(['read-tree', base]);
    await own.must(['update-index', '--force-remove', '-z', '--stdin'], {
      input: rawInput(paths.filter((path) => !found.has(path))),
    });
    await own.must(['update-index', '--add', '--replace', '-z', '--stdin'], { input: rawInput([...found]) });
    return { tree: await own.text(['write-tree']), stamps };
  });
}

/** Where letter case does not count, both ends of a rename from `a` to `A` seem to be there. Only one is. */
function otherSpellings(root: string, changes: Change[]): RawPath[] {
  const spellings = new Map<string, Set<RawPath>>();
  for (const { path } of changes) {
    const plain = nameOf(path).toLowerCase();
    spellings.set(plain, (spellings.get(plain) ?? new Set<RawPath>()).add(path));
  }
  const isListed = (path: RawPath) =>
    [...foldersAbove(path), path].every((step) => {
      const above = foldersAbove(step).at(-1);
      return entriesOf(root, above ?? '.').includes(above ? step : `./${step}`);
    });
  return [...spellings.values()]
    .flatMap((paths) => (paths.size > 1 ? [...paths] : []))
    .filter((path) => entryAt(root, path) && !isListed(path));
}

export interface Layout {
  /** What moves out of the checkout. */
  outgoing: Piece[];
  /** What moves into it: files, and the topmost of the folders that are new. */
  incoming: RawPath[];
  /** Files of the user's that stand where the work needs a folder, or lie in a folder that it replaces. */
  obstacles: RawPath[];
}

/** `changes` lead from the checkout as it is to what it is to become. */
export function layOut(root: string, changes: Change[], stamps: Map<RawPath, string>): Layout {
  const leaving = new Set(changes.filter(({ before }) => isPresent(before)).map(({ path }) => path));
  const [folders, incoming, obstacles] = [[] as Piece[], new Set<RawPath>(), new Set<RawPath>()];
  const inFolders = new Set<RawPath>();
  for (const { path } of changes.filter(({ after }) => isPresent(after))) {
    const missing = foldersAbove(path).find((folder) => !statOf(root, folder)?.isDirectory());
    incoming.add(missing ?? path);
    if (missing) {
      if (statOf(root, missing) && !leaving.has(missing)) obstacles.add(missing);
    } else if (statOf(root, path)?.isDirectory()) {
      folders.push({ path, stamp: stampOf(root, path) });
      for (const file of filesAt(root, path)) {
        inFolders.add(file);
        if (!leaving.has(file) || stamps.get(file) !== stampOf(root, file)) obstacles.add(file);
      }
    }
  }
  const files = [...leaving].filter((path) => !inFolders.has(path));
  return {
    outgoing: [...files.map((path) => ({ path, stamp: stamps.get(path) ?? '' })), ...folders],
    incoming: [...incoming],
    obstacles: [...obstacles],
  };
}
