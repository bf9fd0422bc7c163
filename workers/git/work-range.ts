/** Works out which part of some work a branch still lacks. */

import { type CommitWording, forHistory, type WorkRange } from '../../engine/model/index.ts';
import { type CommitStep, stepsBetween, subjectOf } from './commits.ts';
import type { Git } from './git.ts';
import { holds } from './trees.ts';

/** An earlier application is no commit of any branch, so git may have cleared it away. */
export async function stillKnown(git: Git, object: string | undefined): Promise<string | undefined> {
  return object && (await git.run(['cat-file', '-e', object])).ok ? object : undefined;
}

/** The state of the work that Squad has committed on the way to `tip`. What became of it since is the user's own doing. */
export async function committedIn(git: Git, tip: string, { base, committed }: WorkRange): Promise<string> {
  const isThere = committed && (await git.isAncestor(committed.as, tip));
  return (isThere && (await stillKnown(git, committed.head))) || base;
}

/** The state of the work that `onto` has already, because Squad or the user committed it there. */
export async function heldBy(git: Git, onto: string, work: WorkRange): Promise<string> {
  const { head, applied } = work;
  const known = await committedIn(git, onto, work);
  for (const state of [head, await stillKnown(git, applied)])
    if (state && (await holds(git, onto, known, state))) return state;
  return known;
}

/** The steps that lead from what is held to the work as it is. They undo what has been taken out of it since. */
export async function stepsAfter(git: Git, { base, head }: WorkRange, held: string): Promise<CommitStep[]> {
  const [had, wanted] = await Promise.all([stepsBetween(git, base, held), stepsBetween(git, base, head)]);
  // A commit keeps these when its line is made again.
  const keyOf = ({ message, author }: CommitStep) => `${author?.GIT_AUTHOR_DATE} ${message.trim()}`;
  const [hadKeys, wantedKeys] = [new Set(had.map(keyOf)), new Set(wanted.map(keyOf))];
  const undone = had.filter((step) => !wantedKeys.has(keyOf(step))).reverse();
  return [
    ...undone.map((step) => ({ from: step.to, to: step.from, message: `Revert "${subjectOf(step)}"` })),
    ...wanted.filter((step) => !hadKeys.has(keyOf(step))),
  ];
}

/** The steps as they are to stand in the user's history. */
export function worded(
  steps: CommitStep[],
  subjects: Extract<CommitWording, { subjects: unknown }>['subjects'],
): CommitStep[] {
  return steps.map((step) => ({ ...step, message: forHistory(step.message, subjects) }));
}
