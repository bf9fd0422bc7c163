/** A plan's result branch: the one branch of Squad's that stands among the user's own. */

import { SquadError } from '../../engine/base/index.ts';
import type { ResultBranch } from '../../engine/model/index.ts';
import { SNAPSHOT_SUBJECT } from '../git/commits.ts';
import type { Git } from '../git/git.ts';
import { foldersAbove } from '../git/paths.ts';

type Recorded = Pick<ResultBranch, 'branch' | 'head' | 'replaced'>;

/** Where the branch is, or is about to be put. */
export async function tipOf(git: Git, { branch, head, replaced }: Recorded): Promise<string> {
  const tip = await git.commitOf(`refs/heads/${branch}`);
  return !tip || tip === replaced ? head : tip;
}

/** Makes a branch that is missing, and moves one whose rewriting has been recorded. Gives its tip. */
export async function placeBranch(git: Git, { branch, head, replaced }: Recorded): Promise<string> {
  const ref = `refs/heads/${branch}`;
  const tip = await git.commitOf(ref);
  if (tip && tip !== replaced) return tip;
  if (tip) await checkNotCheckedOut(git, branch);
  await git.must(['update-ref', ref, head, tip ?? '']).catch(async (error) => {
    // Another process has done the same.
    if ((await git.commitOf(ref)) === tip) throw error;
  });
  return (await git.commitOf(ref)) ?? head;
}

const placeOf = (git: Git, branch: string) =>
  git.text(['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`]);

export async function checkNotCheckedOut(git: Git, branch: string): Promise<void> {
  const place = await placeOf(git, branch);
  if (!place) return;
  throw new SquadError(
    'git_failed',
    `${branch} is checked out in ${place}, so Squad cannot move it. Switch to another branch there.`,
    'Then try again.',
  );
}

export async function removeBranch(git: Git, branch: string, tip: string): Promise<boolean> {
  if (!(await git.commitOf(`refs/heads/${branch}`))) return true;
  if (await placeOf(git, branch)) return false;
  return (await git.run(['update-ref', '-d', `refs/heads/${branch}`, tip], { detached: true })).ok;
}

export async function freeBranch(git: Git, branch: string, commit: string): Promise<void> {
  const existing = await git.commitOf(`refs/heads/${branch}`);
  if (!existing) return checkNameIsFree(git, branch);
  if (existing === commit) return;
  const isEmpty =
    (await git.text(['log', '-1', '--format=%s', existing])) === SNAPSHOT_SUBJECT ||
    (await git.isAncestor(existing, commit));
  if (isEmpty && (await removeBranch(git, branch, existing))) return;
  throw new SquadError(
    'validation_error',
    `The branch ${branch} exists, and holds work that this plan does not know.`,
    'Give the plan another name, or delete or rename that branch.',
  );
}

/** git keeps no branch below another: with one called `squad`, there can be no `squad/x`. */
async function checkNameIsFree(git: Git, branch: string): Promise<void> {
  for (const name of foldersAbove(branch)) {
    if (!(await git.commitOf(`refs/heads/${name}`))) continue;
    throw new SquadError(
      'validation_error',
      `git cannot make the branch ${branch} while there is one called ${name}.`,
      'Rename that one with `git branch -m`.',
    );
  }
}

const keptFor = (owner: string) => `refs/squad/earlier/${owner}/`;

export async function keepCommit(git: Git, owner: string, commit: string): Promise<void> {
  await git.must(['update-ref', `${keptFor(owner)}${commit.slice(0, 12)}`, commit]);
}

export async function forgetCommits(git: Git, owner: string): Promise<void> {
  const input = await git.maybe(['for-each-ref', '--format=delete %(refname)', keptFor(owner)]);
  if (input) await git.run(['update-ref', '--stdin'], { input: `${input}\n`, detached: true });
}
