/** Makes a plan's result again: without some of its tasks, or on a newer commit of the user's. */

import { SquadError } from '../../engine/base/index.ts';
import { type ResultBranch, type ResultChange, type Rewritten, taskOfCommit } from '../../engine/model/index.ts';
import { type CommitStep, commitTree, replay, SNAPSHOT_SUBJECT, stepsBetween, subjectOf } from '../git/commits.ts';
import type { Git } from '../git/git.ts';
import { mergeTrees, mergeWhatFits } from '../git/trees.ts';
import { heldBy, stepsAfter, stillKnown } from '../git/work-range.ts';
import { checkNotCheckedOut, tipOf } from './branch.ts';

/** The tip, if what follows the plan's base there is the plan's work. */
export async function soundTip(git: Git, result: ResultBranch): Promise<string> {
  const { branch, base, head } = result;
  const tip = await tipOf(git, result);
  if (tip === head || (await git.isAncestor(base, tip))) return tip;
  throw new SquadError(
    'apply_conflict',
    `${branch} was moved off the commit that the plan builds on, so Squad cannot tell the plan's work from yours.`,
    `Merge that branch with git, or put it back with \`git branch -f ${branch} ${head}\`.`,
  );
}

export async function rewrite(git: Git, result: ResultBranch, change: ResultChange): Promise<Rewritten> {
  const { origin, base, applied, committed, absorbed } = result;
  const tip = await soundTip(git, result);
  const thinned = await takeOut(git, base, tip, change);
  if ('stuck' in thinned) return thinned;
  const wasMovedBack = !(await git.isAncestor(result.head, tip));
  const rest = { origin, base, applied, committed, absorbed, tip, wasMovedBack, ...thinned };
  const newOrigin = change.ontoHead ? await git.text(['rev-parse', '--verify', 'HEAD']) : origin;
  if (rest.head !== tip || newOrigin !== origin) await checkNotCheckedOut(git, result.branch);
  if (newOrigin === origin) return rest;

  const newBase = await carryUncommitted(git, origin, base, newOrigin);
  const held = await heldBy(git, newOrigin, rest);
  const steps = await stepsAfter(git, rest, held);
  const moved = await replay(git, steps, newBase, { keepsMerges: true });
  if ('stuck' in moved) return stuckAt(moved);
  const absorbs = (held !== base || moved.made.length < steps.length) && rest.head !== base;
  return {
    ...rest,
    origin: newOrigin,
    base: newBase,
    head: moved.head,
    applied: applied && (moved.reached.get(applied) ?? (await carryApplied(git, base, applied, newBase))),
    committed: undefined,
    absorbed: absorbs ? [...(absorbed ?? []), newOrigin] : absorbed,
  };
}

async function takeOut(git: Git, base: string, tip: string, { without, dropped, kept }: ResultChange) {
  const steps = without.length > 0 ? await stepsBetween(git, base, tip) : [];
  const isUnwanted = ({ message }: CommitStep) => without.includes(taskOfCommit(message) ?? '');
  const removed = [...new Set(steps.filter(isUnwanted).flatMap(({ message }) => taskOfCommit(message) ?? []))];
  const first = steps.findIndex(isUnwanted);
  const later = first < 0 ? [] : steps.slice(first + 1).filter((step) => !isUnwanted(step));
  const undone = dropped && !removed.includes(dropped.task) ? dropped : undefined;
  if (undone) later.push({ from: undone.to, to: undone.from, message: `Revert "${undone.subject}"` });
  const made = await replay(git, later, steps[first]?.from ?? tip, { keepsMerges: true });
  if ('stuck' in made) return stuckAt(made);
  if (made.head === tip) return { head: tip, removed };

  // Where two tasks made the same change, only the first one's commit has it.
  for (const { task, from, to, subject } of kept) {
    const { lacked } = await mergeWhatFits(git, from, made.head, to);
    const before = lacked.length > 0 ? (await mergeWhatFits(git, from, tip, to)).lacked : [];
    const conflicts = lacked.filter((path) => !before.includes(path));
    if (conflicts.length > 0) return { stuck: subject, task, conflicts };
  }
  return { head: made.head, removed: undone ? [...removed, undone.task] : removed };
}

function stuckAt({ stuck, conflicts }: { stuck: CommitStep; conflicts: string[] }) {
  return { stuck: subjectOf(stuck), task: taskOfCommit(stuck.message), conflicts };
}

/** The tasks may build on what was uncommitted when the plan began. Where that no longer fits, the user has gone on from it. */
async function carryUncommitted(git: Git, origin: string, base: string, onto: string): Promise<string> {
  const carried = await replay(git, [{ from: origin, to: base, message: SNAPSHOT_SUBJECT }], onto);
  return 'stuck' in carried ? onto : carried.head;
}

/** What the checkout was given before a task was dropped, which the next apply has to take back. */
async function carryApplied(git: Git, base: string, applied: string, onto: string): Promise<string | undefined> {
  const merged = (await stillKnown(git, applied)) && (await mergeTrees(git, base, onto, applied));
  if (!merged || 'conflicts' in merged) return undefined;
  return merged.tree === (await git.treeOf(onto))
    ? onto
    : commitTree(git, merged.tree, [onto], 'What was applied earlier');
}
