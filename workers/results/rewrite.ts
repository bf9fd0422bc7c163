/** Makes a plan's result again: without some of its tasks, or on a newer commit of the user's. */
import { SquadError } from '../../engine/errors.ts';
import { taskOfCommit } from '../../engine/worktrees/messages.ts';
import type { ResultBranch, Rewritten } from '../../engine/worktrees/ports.ts';
import { commitTree, replay, SNAPSHOT_SUBJECT, type Step, stepsBetween, subjectOf } from '../git/commits.ts';
import type { Git } from '../git/git.ts';
import { heldBy, stepsAfter, stillKnown } from '../git/shipment.ts';
import { mergeTrees } from '../git/trees.ts';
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

export async function rewrite(git: Git, result: ResultBranch, without: string[], ontoHead = false): Promise<Rewritten> {
  const { origin, base, applied, committed } = result;
  const tip = await soundTip(git, result);
  const steps = await stepsBetween(git, base, tip);
  const isUnwanted = ({ message }: Step) => without.includes(taskOfCommit(message) ?? '');
  const removed = [...new Set(steps.filter(isUnwanted).flatMap(({ message }) => taskOfCommit(message) ?? []))];
  const wasMovedBack = !(await git.isAncestor(result.head, tip));
  const same = { origin, base, head: tip, applied, committed, tip, wasMovedBack, removed };
  const first = steps.findIndex(isUnwanted);
  const newOrigin = ontoHead ? await git.text(['rev-parse', '--verify', 'HEAD']) : origin;
  if (first < 0 && newOrigin === origin) return same;
  await checkNotCheckedOut(git, result.branch);

  const later = steps.slice(first + 1).filter((step) => !isUnwanted(step));
  const thinned = first < 0 ? { head: tip } : await replay(git, later, steps[first]?.from ?? base);
  if ('stuck' in thinned) return stuckAt(thinned);
  const rest = { ...same, head: thinned.head };
  if (newOrigin === origin) return rest;

  const newBase = await carryUncommitted(git, origin, base, newOrigin);
  const moved = await replay(git, await stepsAfter(git, rest, await heldBy(git, newOrigin, rest)), newBase);
  if ('stuck' in moved) return stuckAt(moved);
  const stillApplied = applied && (moved.reached.get(applied) ?? (await carryApplied(git, base, applied, newBase)));
  return { ...rest, origin: newOrigin, base: newBase, head: moved.head, applied: stillApplied, committed: undefined };
}

function stuckAt({ stuck, conflicts }: { stuck: Step; conflicts: string[] }): Rewritten {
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
