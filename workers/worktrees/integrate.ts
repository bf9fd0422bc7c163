/** Merges an accepted task into its plan's result. */

import { acceptedTrailer, type Integration, type WorktreeCommand } from '../../engine/model/index.ts';
import { commitTree } from '../git/commits.ts';
import { checkNotCheckedOut, placeBranch } from '../results/branch.ts';
import { runChecks } from './check.ts';
import { mergeIn } from './merge.ts';
import type { Workspace } from './workspace.ts';

type Merge = Extract<WorktreeCommand, { type: 'integrate' }>;

/**
 * The result is merged into the task's own worktree, which is set up already, and where its subagent finds the
 * combination if it has to mend it. Only a combination that passes becomes the result's next commit.
 */
export async function integrate(workspace: Workspace, merge: Merge): Promise<Integration> {
  const { checkout, worktree } = workspace;
  const { git } = checkout;
  const tip = await trunkTip(workspace, merge);
  // It names the commit, so an attempt that died after the merge does not merge twice.
  const trailer = acceptedTrailer(merge.commit, worktree.branch);
  const search = ['log', '-1', '--format=%H', '--fixed-strings', `--grep=${trailer}`, `${merge.onto}..${tip}`];
  if (tip !== merge.onto && (await git.text(search))) return { outcome: 'merged', head: tip, runs: [] };
  const own = await workspace.save();
  if (own.head !== merge.commit || own.unsaved?.submodules.length) return { outcome: 'changed' };

  checkout.beginBusy(own.head, own.unsaved);
  const combined = own.base === tip ? { ...own, conflicts: [] } : await mergeIn(checkout, own.base, tip);
  const handBack = async (result: Integration) => {
    await checkout.endBusy(combined.head, true);
    await workspace.save();
    return result;
  };
  if (combined.conflicts.length > 0) return handBack({ outcome: 'conflict', files: combined.conflicts });
  const commands = [...new Set([...merge.commands, ...(combined.tree === own.tree ? [] : merge.ownCommands)])];
  const failedSetup = await workspace.refreshSetup(combined.head);
  const runs = failedSetup ? [failedSetup] : await runChecks(workspace, commands, merge.commandMs, combined.head, tip);
  if (runs.some(({ result }) => result !== 'pass')) return handBack({ outcome: 'checks_failed', runs });
  // Nothing follows that could fail and so deny a merge that has happened. The worktree is about to go.
  const head = await advanceTrunk(workspace, tip, combined.tree, `${merge.message}\n\n${trailer}\n`);
  return { outcome: 'merged', head, runs };
}

/** The result branch may have been added to, but must hold all that was accepted. */
async function trunkTip({ checkout, worktree: { trunk = '' } }: Workspace, { onto, replaced }: Merge): Promise<string> {
  const { git } = checkout;
  checkout.clearLocks(`refs/heads/${trunk}`);
  const tip = await placeBranch(git, { branch: trunk, head: onto, replaced });
  if (await git.isAncestor(onto, tip)) return tip;
  throw new Error(
    `${trunk} was moved, and lacks work that was accepted. Put it back with \`git branch -f ${trunk} ${onto}\`.`,
  );
}

async function advanceTrunk(workspace: Workspace, tip: string, tree: string, message: string): Promise<string> {
  const { git } = workspace.checkout;
  const { trunk = '' } = workspace.worktree;
  if ((await git.treeOf(tip)) === tree) return tip;
  await checkNotCheckedOut(git, trunk);
  const head = await commitTree(git, tree, [tip], message);
  workspace.runner.signal.throwIfAborted();
  await git.must(['update-ref', `refs/heads/${trunk}`, head, tip]).catch(async (error) => {
    // A cancel may kill git between its write and its exit.
    if ((await git.commitOf(`refs/heads/${trunk}`)) !== head) throw error;
  });
  return head;
}
