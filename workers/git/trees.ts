/** Compares and merges trees among git's objects, with no checkout. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Git, nameOf, type RawPath, rawInput } from './git.ts';
import { foldersAbove } from './paths.ts';
import { inScratchFolder, withOwnIndex } from './scratch.ts';

export const MODES = { absent: '000000', executable: '100755', link: '120000', submodule: '160000' };

export interface TreeEntry {
  mode: string;
  id: string;
}

export interface Change {
  path: RawPath;
  before: TreeEntry;
  after: TreeEntry;
}

export const isPresent = ({ mode }: TreeEntry) => mode !== MODES.absent;
export const isSubmodule = ({ before, after }: Change) => [before.mode, after.mode].includes(MODES.submodule);
const isFile = ({ mode }: TreeEntry) => mode.startsWith('100');
const isSame = (one: TreeEntry, other: TreeEntry) => one.mode === other.mode && one.id === other.id;

/** Without rename detection, so that a move shows both of its ends. */
export async function changesOf(git: Git, from: string, to: string): Promise<Change[]> {
  const fields = await git.rawList([
    'diff-tree',
    '-r',
    '-z',
    '--raw',
    '--no-renames',
    '--ignore-submodules=none',
    from,
    to,
  ]);
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode = '', mode = '', oldId = '', id = ''] = fields[at]?.slice(1).split(' ') ?? [];
    changes.push({ path: fields[at + 1] ?? '', before: { mode: oldMode, id: oldId }, after: { mode, id } });
  }
  return changes;
}

export async function changedFiles(git: Git, from: string, to: string): Promise<string[]> {
  return (await changesOf(git, from, to)).map(({ path }) => nameOf(path));
}

export type Merged = { tree: string } | { conflicts: string[] };

/** `ours`, with what changed from `base` to `theirs`. Each is a tree or a commit. */
export async function mergeTrees(git: Git, base: string, ours: string, theirs: string): Promise<Merged> {
  const { taken, conflicts } = await compare(git, base, ours, theirs);
  return conflicts.length > 0 ? { conflicts: conflicts.map(nameOf) } : { tree: await withEntries(git, ours, taken) };
}

/** The same, but a path that conflicts stays as `ours` has it. `lacked` are those that it changed, `held` those that were right already. */
export async function mergeWhatFits(git: Git, base: string, ours: string, theirs: string) {
  const { taken, conflicts, held } = await compare(git, base, ours, theirs);
  const names = (paths: Iterable<RawPath>) => [...paths].map(nameOf);
  return {
    tree: await withEntries(git, ours, taken),
    lacked: names(taken.keys()),
    held: names(held),
    conflicts: names(conflicts),
  };
}

/** Whether `tree` has all that changed from `base` to `work`. */
export async function holds(git: Git, tree: string, base: string, work: string): Promise<boolean> {
  const { taken, conflicts } = await compare(git, base, tree, work);
  return taken.size + conflicts.length === 0;
}

async function compare(git: Git, base: string, ours: string, theirs: string) {
  const [wanted, own] = await Promise.all([changesOf(git, base, theirs), changesOf(git, base, ours)]);
  const ourSide = new Map(own.map(({ path, after }) => [path, after]));
  const [taken, held, conflicts] = [new Map<RawPath, TreeEntry>(), new Set<RawPath>(), new Set<RawPath>()];
  for (const { path, before, after } of wanted) {
    const our = ourSide.get(path);
    const merged = !our || isSame(our, after) ? after : await mergeFile(git, before, our, after);
    if (!merged) conflicts.add(path);
    else if (our && isSame(our, merged)) held.add(path);
    else taken.set(path, merged);
  }
  for (const folder of filesAgainstFolders(new Map([...ourSide, ...taken]))) {
    conflicts.add(folder);
    for (const path of taken.keys()) if (path === folder || path.startsWith(`${folder}/`)) taken.delete(path);
  }
  return { taken, held, conflicts: [...conflicts] };
}

function withEntries(git: Git, tree: string, entries: Map<RawPath, TreeEntry>): Promise<string> {
  if (entries.size === 0) return git.treeOf(tree);
  return withOwnIndex(git, async (index) => {
    await index.must(['read-tree', tree]);
    // Deletions first, since a file may take the name of a folder that goes.
    const ordered = [...entries].sort(([, a], [, b]) => Number(isPresent(a)) - Number(isPresent(b)));
    const input = rawInput(ordered.map(([path, { mode, id }]) => `${mode} ${id}\t${path}`));
    await index.must(['update-index', '-z', '--index-info'], { input });
    return index.text(['write-tree']);
  });
}

/** Paths that one side makes a file, and the other a folder. */
function filesAgainstFolders(changed: Map<RawPath, TreeEntry>): RawPath[] {
  const files = new Set([...changed].filter(([, entry]) => isPresent(entry)).map(([path]) => path));
  return [...files].flatMap((path) => foldersAbove(path).filter((folder) => files.has(folder)));
}

/** Undefined where the two cannot be joined: the same lines, a binary file, a link, or a change against a deletion. */
async function mergeFile(
  git: Git,
  base: TreeEntry,
  ours: TreeEntry,
  theirs: TreeEntry,
): Promise<TreeEntry | undefined> {
  if (![base, ours, theirs].every(isFile)) return undefined;
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  if (ours.id === base.id) return { mode, id: theirs.id };
  if (theirs.id === base.id || theirs.id === ours.id) return { mode, id: ours.id };
  return inScratchFolder(async (folder) => {
    const sides = Object.entries({ ours, base, theirs });
    for (const [name, { id }] of sides)
      writeFileSync(join(folder, name), (await git.must(['cat-file', 'blob', id])).stdout);
    const { ok, stdout } = await git.run(['merge-file', '--stdout', ...sides.map(([name]) => join(folder, name))]);
    return ok ? { mode, id: await git.text(['hash-object', '-w', '--stdin'], { input: stdout }) } : undefined;
  });
}
