/** A worktree's files as they are now, for a front. A person may have worked there since the last turn. */
import type { GitPorts, Unsaved } from '../../engine/model/index.ts';
import { commitTree } from '../git/commits.ts';
import { diffText } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import { onlyLooking } from '../git/scratch.ts';
import { changedFiles } from '../git/trees.ts';
import { Checkout, SAVED_SUBJECT } from './checkout.ts';
import { unresolvedConflicts } from './merge.ts';

export const lookAtWork: GitPorts['lookAtWork'] = (site, since) => {
  const checkout = new Checkout(site);
  return onlyLooking(checkout.git.at(site.worktree.repository), async (git) => {
    const { tree, unsaved } = await present(checkout, git);
    const [files, diff] = await Promise.all([changedFiles(git, since, tree), diffText(git, since, tree)]);
    return { tree, files, diff, unsaved };
  });
};

export const takeWork: GitPorts['takeWork'] = async (site) => {
  const { repository, base, head: recorded = base, committed, onto, save_error } = site.worktree;
  const checkout = new Checkout(site);
  const git = checkout.git.at(repository);
  // A save that failed is made up for, so that the branch has the work too.
  const isOwed = save_error && checkout.state && !checkout.state.busyAt;
  const saved = isOwed ? (await checkout.save()).head : recorded;
  const { tree, unsaved } = await present(checkout, git);
  const head = tree === (await git.treeOf(saved)) ? saved : await commitTree(git, tree, [saved], SAVED_SUBJECT);
  const earlier = [base, committed?.head ?? [], onto ?? []].flat();
  const [unresolved, messages] = await Promise.all([
    unresolvedConflicts(git, base, head),
    git.list(['log', '-z', '--reverse', '--no-merges', '--ignore-missing', '--format=%B', head, '--not', ...earlier]),
  ]);
  return { head, tree, unsaved, unresolved, messages: messages.filter((message) => message.trim() !== SAVED_SUBJECT) };
};

/** `git` is at the user's checkout, since the worktree's directory may be gone. */
async function present(checkout: Checkout, git: Git): Promise<{ tree: string; unsaved?: Unsaved }> {
  const { state, worktree } = checkout;
  if (state?.busyAt) return { tree: await git.treeOf(worktree.head ?? state.busyAt), unsaved: worktree.unsaved };
  if (!state) return { tree: await git.treeOf((await git.commitOf(checkout.ref)) ?? worktree.head ?? worktree.base) };
  const inside = git.at(worktree.path);
  const files = await checkout.files(inside);
  return { tree: files.tree, unsaved: await checkout.unsaved(files, worktree.base, inside) };
}
