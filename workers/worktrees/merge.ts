/** Brings a worktree up to a newer state of what it builds on, and finds the conflicts that are left of that. */

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { listed } from '../../adapters/text/text.ts';
import { SquadError } from '../../engine/base/index.ts';
import {
  CONFLICT_MARKER,
  CONFLICT_NOTE,
  conflictNote,
  isDisposable,
  type Snapshot,
  type Worktree,
} from '../../engine/model/index.ts';
import { commitTree, SQUAD_IDENTITY } from '../git/commits.ts';
import { type Git, nameOf, type RawPath, rawInput } from '../git/git.ts';
import { foldersAbove, onDisk, statOf } from '../git/paths.ts';
import { changedFiles, holds, mergeWhatFits } from '../git/trees.ts';
import { heldBy, stillKnown } from '../git/work-range.ts';
import type { Checkout } from './checkout.ts';

const MERGE_SUBJECT = 'Merge what the work builds on';

/**
 * A bridge is a commit with the files of the new state, and with the old state as a parent. Merging it brings in just
 * what differs between the two, also where the new one has lost commits of the old.
 */
const bridgeMessage = ({ branch }: Worktree) => `The new base of ${branch}.`;

/** The commit from which on the changes up to `head` are the worktree's own. */
export async function baseOf(git: Git, worktree: Worktree, head: string): Promise<string> {
  const { base: recorded, trunk } = worktree;
  if (head === recorded) return head;
  const search = ['log', '-1', '--topo-order', '--format=%H', '--fixed-strings', `--grep=${bridgeMessage(worktree)}`];
  const [bridge, shared] = await Promise.all([
    git.text([...search, `${recorded}..${head}`]),
    trunk && git.maybe(['merge-base', head, `refs/heads/${trunk}`]),
  ]);
  const base = bridge || recorded;
  return shared && (await git.isAncestor(base, shared)) ? shared : base;
}

/**
 * The bridge to a snapshot of the checkout. What the user has committed of the work becomes part of the base. What was
 * only applied is taken out of the snapshot, so that it stays the subagent's own and can still be committed.
 */
export async function bridgeToCheckout(
  git: Git,
  worktree: Worktree,
  head: string,
  { origin, base: snapshot }: Snapshot,
) {
  const held = await heldBy(git, origin, { ...worktree, head });
  const applied = (await stillKnown(git, worktree.applied)) ?? held;
  const isAhead = applied !== held && !(await holds(git, held, worktree.base, applied));
  const tree = isAhead ? (await mergeWhatFits(git, applied, snapshot, held)).tree : await git.treeOf(snapshot);
  // An application that was recorded as a tree cannot be a parent.
  const from = (await git.commitOf(held)) ?? worktree.base;
  const onto = await commitTree(git, tree, [...new Set([from, origin])], bridgeMessage(worktree));
  return { onto, absorbs: (await git.treeOf(held)) !== (await git.treeOf(worktree.base)) };
}

/** The worktree must be busy, at a commit with this `base`. A conflict is committed too, for the subagent to resolve. */
export async function mergeIn(checkout: Checkout, base: string, onto: string) {
  const { git, worktree } = checkout;
  const isReady = worktree.trunk === undefined || (await git.isAncestor(base, onto));
  const other = isReady ? onto : await commitTree(git, await git.treeOf(onto), [base, onto], bridgeMessage(worktree));
  // git merges only with an index that matches the commit, which the subagent or a crash may have left otherwise.
  checkout.clearLocks();
  await git.must(['reset', '--quiet']);
  await checkNothingIgnoredIsReplaced(git, other);
  const options = [
    '--no-ff',
    '--commit',
    '--no-squash',
    '--no-stat',
    '--no-verify-signatures',
    '--no-gpg-sign',
    '--no-autostash',
  ];
  const merge = await git.run(['merge', ...options, '-m', MERGE_SUBJECT, other], { env: SQUAD_IDENTITY });
  if (merge.ok) {
    const [head = '', tree = ''] = (await git.text(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
    return { head, tree, conflicts: [] };
  }
  const conflicts = await unmergedPaths(git);
  if (conflicts.size === 0) throw new SquadError('git_failed', `git merge failed: ${merge.stderr}`, '');
  for (const [path, sides] of conflicts) if (!hasMarkers(git.cwd, path)) leaveNote(git.cwd, path, sides);
  const notes = [...conflicts.keys()].map((path) => path + CONFLICT_NOTE).filter((note) => statOf(git.cwd, note));
  // By name, since git may ignore the place where a note lies.
  if (notes.length > 0) await git.must(['update-index', '--add', '-z', '--stdin'], { input: rawInput(notes) });
  const { head, tree } = await checkout.save(MERGE_SUBJECT, other);
  return { head, tree, conflicts: [...conflicts.keys()].map(nameOf) };
}

/** git would write over an ignored file without a word, and that may be the only copy of the subagent's work. */
async function checkNothingIgnoredIsReplaced(git: Git, other: string): Promise<void> {
  const added = await git.rawList(['diff', '-z', '--name-only', '--no-renames', '--diff-filter=A', `HEAD...${other}`]);
  const present = added.filter((path) => statOf(git.cwd, path)?.isFile()).map(nameOf);
  if (present.length === 0) return;
  const listing = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--ignored', '--exclude-standard'];
  const replaced = (await git.list([...listing, '--', ...present])).filter((path) => !isDisposable(path));
  if (replaced.length > 0)
    throw new Error(
      `the merge would write over these ignored files in ${git.cwd}: ${listed(replaced)}. Move them away`,
    );
}

type Sides = Parameters<typeof conflictNote>[1];

async function unmergedPaths(git: Git): Promise<Map<RawPath, Sides>> {
  const paths = new Map<RawPath, Sides>();
  for (const line of await git.rawList(['ls-files', '-z', '--unmerged'])) {
    const [, blob, stage, path = ''] = /^\d+ (\w+) (\d)\t(.*)$/s.exec(line) ?? [];
    paths.set(path, {
      ...paths.get(path),
      ...(stage === '2' && { yours: blob }),
      ...(stage === '3' && { theirs: blob }),
    });
  }
  return paths;
}

function hasMarkers(root: string, path: RawPath): boolean {
  if (!statOf(root, path)?.isFile()) return false;
  return new RegExp(CONFLICT_MARKER, 'm').test(readFileSync(onDisk(root, path), 'latin1'));
}

function leaveNote(root: string, path: RawPath, sides: Sides): void {
  mkdirSync(onDisk(root, foldersAbove(path).at(-1) ?? '.'), { recursive: true });
  writeFileSync(onDisk(root, path + CONFLICT_NOTE), conflictNote(nameOf(path), sides), { flag: 'wx' });
}

/** The files that have gained conflict markers since `base`, and the notes that are still there. */
export async function unresolvedConflicts(git: Git, base: string, commit: string): Promise<string[]> {
  const search = ['diff', '-z', '--name-only', '--no-renames', '--no-textconv', '--text', `-G${CONFLICT_MARKER}`];
  const [changed, touched] = await Promise.all([changedFiles(git, base, commit), git.list([...search, base, commit])]);
  // A file is also touched by the removal of markers that the base had.
  const grep = ['--literal-pathspecs', 'grep', '-lzaE', CONFLICT_MARKER, commit, '--', ...touched];
  const marked = touched.length > 0 ? await git.maybe(grep) : '';
  return [
    ...touched.filter((path) => marked?.includes(`${commit}:${path}\0`)),
    ...changed.filter((path) => path.endsWith(CONFLICT_NOTE)),
  ];
}
