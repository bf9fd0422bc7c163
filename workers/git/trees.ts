/** Compares and merges trees among git's objects, with no checkout. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Git, nameOf, type RawPath, rawInput } from './git.ts';
import { foldersAbove } from './paths.ts';
import { inScratchFolder, withOwnIndex } from './scratch.ts';

export const MODES = { absent: '000000', executable: '100755', link: '120000', submodule: '160000' };

export interface Entry {
  mode: string;
  id: string;
}

export interface Change {
  path: RawPath;
  before: Entry;
  after: Entry;
}

export const isPresent = ({ mode }: Entry) => mode !== MODES.absent;
export const isSubmodule = ({ before, after }: Change) => [before.mode, after.mode].includes(MODES.submodule);
const isFile = ({ mode }: Entry) => mode.startsWith('100');
const isSame = (one: Entry, other: Entry) => one.mode === other.mode && one.id === other.id;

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
  const [wanted, own] = await Promise.all([changesOf(git, base, theirs), changesOf(git, base, ours)]);
  const ourSide = new Map(own.map(({ path, after }) => [path, after]));
  const taken = new Map<RawPath, Entry>();
  const conflicts: RawPath[] = [];
  for (const { path, before, after } of wanted) {
    const our = ourSide.get(path);
    if (our && isSame(our, after)) continue;
    const merged = our ? await mergeFile(git, before, our, after) : after;
    if (merged) taken.set(path, merged);
    else conflicts.push(path);
  }
  conflicts.push(...filesAgainstFolders(new Map([...ourSide, ...taken])));
  if (conflicts.length > 0) return { conflicts: [...new Set(conflicts)].map(nameOf) };
  if (taken.size === 0) return { tree: await git.treeOf(ours) };
  if (own.length === 0) return { tree: await git.treeOf(theirs) };
  return withOwnIndex(git, async (index) => {
    await index.must(['read-tree', ours]);
    // Deletions first, since a file may take the name of a folder that goes.
    const entries = [...taken].sort(([, a], [, b]) => Number(isPresent(a)) - Number(isPresent(b)));
    const input = rawInput(entries.map(([path, { mode, id }]) => `${mode} ${id}\t${path}`));
    await index.must(['update-index', '-z', '--index-info'], { input });
    return { tree: await index.text(['write-tree']) };
  });
}

/** Whether `tree` has all that changed from `base` to `work`. */
export async function holds(git: Git, tree: string, base: string, work: string): Promise<boolean> {
  const merged = await mergeTrees(git, base, tree, work);
  return 'tree' in merged && merged.tree === (await git.treeOf(tree));
}

/** False once the user has stashed or undone all that was applied, or gone to a branch without it. */
export async function holdsAnyOf(git: Git, tree: string, base: string, applied: string): Promise<boolean> {
  const [earlier, now] = await Promise.all([changesOf(git, base, applied), changesOf(git, base, tree)]);
  const changedNow = new Set(now.map(({ path }) => path));
  return earlier.some(({ path }) => changedNow.has(path));
}

/** Paths that one side makes a file, and the other a folder. */
function filesAgainstFolders(changed: Map<RawPath, Entry>): RawPath[] {
  const files = new Set([...changed].filter(([, entry]) => isPresent(entry)).map(([path]) => path));
  return [...files].flatMap((path) => foldersAbove(path).filter((folder) => files.has(folder)));
}

/** Undefined where the two cannot be joined: the same lines, a binary file, a link, or a change against a deletion. */
async function mergeFile(git: Git, base: Entry, ours: Entry, theirs: Entry): Promise<Entry | undefined> {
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
