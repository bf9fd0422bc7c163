/** Joins some work with whatever the user has changed since, or refuses. It touches no file. */

import { listed } from '../../adapters/text/text.ts';
import { SquadError } from '../../engine/base/index.ts';
import type { WorkRange } from '../../engine/model/index.ts';
import { type Git, nameOf } from '../git/git.ts';
import { changesOf, isSubmodule, mergeTrees, mergeWhatFits } from '../git/trees.ts';
import { committedIn, stillKnown } from '../git/work-range.ts';
import { layOut, presentTree } from './survey.ts';

export const refusal = (cause: string, hint: string) =>
  new SquadError('apply_conflict', `Nothing was applied, because ${cause}.`, hint);

export async function planChange(git: Git, work: WorkRange, syncStep: string) {
  const start = await committedIn(git, 'HEAD', work);
  const applied = (await stillKnown(git, work.applied)) ?? start;
  const touched = (await Promise.all([work.head, applied].map((state) => changesOf(git, start, state)))).flat();
  const submodules = touched.filter(isSubmodule).map(({ path }) => nameOf(path));
  if (submodules.length > 0)
    throw refusal(`the work changes the submodule ${listed(submodules)}`, 'Merge its branch with git instead.');

  const present = await presentTree(git, start, touched);
  // What was applied may have been stashed or undone since, and then comes again. Or the user has gone on from it.
  const again = await mergeWhatFits(git, start, present.tree, applied);
  const isGone = again.held.length === 0 && again.lacked.length > 0;
  const merged = await (isGone
    ? mergeTrees(git, start, present.tree, work.head)
    : mergeTrees(git, applied, again.tree, work.head));
  if ('conflicts' in merged) throw await conflictIn(git, merged.conflicts, syncStep);
  const due = await changesOf(git, present.tree, merged.tree);
  const { obstacles, ...layout } = layOut(git.cwd, due, present.stamps);
  if (obstacles.length > 0) {
    throw refusal(
      `these files of yours are in its way: ${listed(obstacles.map(nameOf), 10)}`,
      'Move them, or have the subagent leave that path alone. Then try again.',
    );
  }
  const edited = isGone ? [] : again.conflicts;
  const notices =
    edited.length > 0
      ? [`You have changed what was applied to these, and your version stays: ${listed(edited, 10)}.`]
      : [];
  return { files: due.map(({ path }) => nameOf(path)), tree: merged.tree, due, notices, ...layout };
}

async function conflictIn(git: Git, paths: string[], syncStep: string): Promise<SquadError> {
  const entries = await git.list(['--literal-pathspecs', 'ls-files', '-z', '-t', '--', ...paths.slice(0, 100)]);
  const sparse = entries.filter((entry) => entry.startsWith('S ')).map((entry) => entry.slice(2));
  if (sparse.length > 0)
    return refusal(
      `your sparse checkout leaves out ${listed(sparse, 10)}`,
      'Bring that in with `git sparse-checkout add`, then try again.',
    );
  return refusal(
    `you have changed the same places in ${listed(paths)}`,
    `Bring the work up to date with ${syncStep}, or undo, stash or move what you changed. Then try again.`,
  );
}
