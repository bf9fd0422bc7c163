/** Gathers a task's evidence, and merges it into its plan's result. Neither takes the subagent's word for anything. */

import { SquadError } from '../../engine/errors.ts';
import { outdatesSetup } from '../../engine/plans/manifests.ts';
import type { Chore, CommandRun, Findings, Integration } from '../../engine/worktrees/worktree.ts';
import { changedFiles } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import { commitTree, SQUAD_IDENTITY } from '../git/snapshot.ts';
import type { Workspace } from './workspace.ts';

const LINK_MODE = '120000';

export function doChore(workspace: Workspace, chore: Chore): Promise<Findings | Integration> {
  return chore.type === 'check' ? check(workspace, chore) : integrate(workspace, chore);
}

async function check(workspace: Workspace, { commands, commandMs }: Chore): Promise<Findings> {
  const { git } = workspace.checkout;
  const { head: commit, tree, base, nested } = await workspace.save();
  const [changed, unresolved] = await Promise.all([
    changedPaths(git, base, commit),
    git.list(['diff', '-z', '--name-only', '--no-renames', '--no-textconv', '-G^<{7} HEAD$', base, commit]),
  ]);
  const marked =
    unresolved.length > 0
      ? await git.maybe(['--literal-pathspecs', 'grep', '-lzE', '^<{7} HEAD$', commit, '--', ...unresolved])
      : '';
  const conflicted = unresolved.filter((path) => marked?.includes(`${commit}:${path}\0`));
  const runs = await runAll(workspace, commit, commands, commandMs, conflicted.length === 0);
  return {
    commit,
    tree,
    base,
    changed,
    nested,
    runs,
    unresolved: conflicted,
  };
}

/** Without rename detection, so that a move shows both of its ends. */
async function changedPaths(git: Git, base: string, commit: string): Promise<Findings['changed']> {
  const fields = await git.list(['diff-tree', '-r', '-z', '--raw', '--no-renames', base, commit]);
  const changed: Findings['changed'] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [, mode, , blob = ''] = fields[at]?.split(' ') ?? [];
    changed.push({
      path: fields[at + 1] ?? '',
      link: mode === LINK_MODE ? await git.text(['cat-file', 'blob', blob]) : undefined,
    });
  }
  return changed;
}

async function runAll(
  workspace: Workspace,
  commit: string,
  commands: string[],
  limitMs: number,
  canSetUp: boolean,
): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  if (commands.length === 0) return runs;
  workspace.checkout.beginBusy(commit);
  if (canSetUp) await workspace.checkout.refreshSetup(() => workspace.setUp());
  for (const command of commands) runs.push(await workspace.run(command, limitMs, commit));
  await workspace.checkout.endBusy(commit);
  return runs;
}

/**
 * The result is merged into the task's own worktree, which is set up already, and where its subagent finds the
 * combination if it has to mend it. Only a combination that passes becomes the result's next commit.
 */
async function integrate(workspace: Workspace, chore: Extract<Chore, { type: 'integrate' }>): Promise<Integration> {
  const { checkout, worktree } = workspace;
  const { git } = checkout;
  const tip = await trunkTip(workspace, chore.onto);
  // It names the commit, so an attempt that died after the merge does not merge twice.
  const trailer = `Squad-Accepted: ${chore.commit} ${worktree.branch}`;
  const search = ['log', '-1', '--format=%H', '--fixed-strings', `--grep=${trailer}`, `${chore.onto}..${tip}`];
  if (tip !== chore.onto && (await git.text(search))) return { outcome: 'merged', head: tip, runs: [] };
  const own = await workspace.save();
  if (own.head !== chore.commit) return { outcome: 'changed' };

  checkout.beginBusy(own.head);
  let combined: { head: string; tree: string } = own;
  if (own.base !== tip) {
    const { conflicts, ...merged } = await mergeIn(workspace, tip);
    combined = merged;
    // After a conflict, setup has to wait until the subagent has resolved it.
    if (worktree.setup && outdatesSetup(await changedFiles(git, own.head, combined.head))) checkout.markSetupStale();
    if (conflicts.length > 0) {
      await checkout.endBusy(combined.head);
      return { outcome: 'conflict', files: conflicts };
    }
  }
  await checkout.refreshSetup(() => workspace.setUp());
  const runs: CommandRun[] = [];
  for (const command of new Set([...chore.commands, ...(combined.tree === own.tree ? [] : chore.ownCommands)])) {
    runs.push(await workspace.run(command, chore.commandMs, combined.head));
  }
  if (runs.some(({ result }) => result !== 'pass')) {
    await checkout.endBusy(combined.head);
    return { outcome: 'checks_failed', runs };
  }
  // Nothing follows that could fail and so deny a merge that has happened. The worktree is about to go.
  const head = await advanceTrunk(workspace, tip, combined.tree, `${chore.message}\n\n${trailer}\n`);
  return { outcome: 'merged', head, runs };
}

/** A conflict is committed too, with its markers, for the subagent to resolve. */
async function mergeIn({ checkout, worktree }: Workspace, tip: string) {
  const { git } = checkout;
  const message = `Merge ${worktree.trunk}`;
  // git merges only with an index that matches the commit, which the subagent or a crash may have left otherwise.
  checkout.clearLocks();
  await git.must(['reset', '--quiet']);
  const options = ['--no-ff', '--no-stat', '--no-verify-signatures', '--no-autostash', '-m', message];
  const merge = await git.run(['merge', ...options, tip], { env: SQUAD_IDENTITY });
  if (merge.ok) {
    const [head = '', tree = ''] = (await git.text(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
    return { head, tree, conflicts: [] };
  }
  const conflicts = await git.list(['diff', '-z', '--name-only', '--diff-filter=U']);
  if (conflicts.length === 0) throw new SquadError('git_failed', `git merge failed: ${merge.stderr}`, '');
  return { ...(await checkout.save(message, tip)), conflicts };
}

/** The result branch may have been added to, but must hold all that was accepted. One that is gone is made again. */
async function trunkTip({ checkout, worktree }: Workspace, recorded: string): Promise<string> {
  const { git } = checkout;
  const trunk = `refs/heads/${worktree.trunk}`;
  const tip = await git.commitOf(trunk);
  if (!tip) {
    checkout.clearLocks(trunk);
    await git.must(['update-ref', trunk, recorded, '']);
    return recorded;
  }
  if (tip === recorded || (await git.run(['merge-base', '--is-ancestor', recorded, tip])).ok) return tip;
  throw new Error(
    `${worktree.trunk} was moved, and lacks work that was accepted. Put it back with \`git branch -f ${worktree.trunk} ${recorded}\`.`,
  );
}

async function advanceTrunk(
  { checkout, worktree, signal }: Workspace,
  tip: string,
  tree: string,
  message: string,
): Promise<string> {
  const { git } = checkout;
  const trunk = `refs/heads/${worktree.trunk}`;
  const [tipTree, place] = (await git.text(['for-each-ref', '--format=%(tree)%00%(worktreepath)', trunk])).split('\0');
  if (tipTree === tree) return tip;
  if (place) {
    throw new SquadError(
      'git_failed',
      `${worktree.trunk} is checked out in ${place}, which a merge would put out of step. Switch to another branch there`,
      '',
    );
  }
  const head = await commitTree(git, tree, [tip], message);
  signal.throwIfAborted();
  checkout.clearLocks(trunk);
  await git.must(['update-ref', trunk, head, tip]).catch(async (error) => {
    // A cancel may kill git between its write and its exit.
    if ((await git.commitOf(trunk)) !== head) throw error;
  });
  return head;
}
