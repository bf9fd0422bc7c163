/** What happens in the user's own checkout. Only `apply` changes a file there, and nothing changes its index. */
import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { SquadError } from '../../engine/errors.ts';
import type { GitPorts, Snapshot } from '../../engine/worktrees/worktree.ts';
import { binaryPatch, changedFiles, changesBetween } from '../git/diff.ts';
import { Git } from '../git/git.ts';
import { privateFiles } from '../git/private-files.ts';
import { commitTree, workingTree } from '../git/snapshot.ts';
import { Checkout } from './checkout.ts';
import { openDraft } from './draft.ts';

export const gitPorts: GitPorts = {
  snapshot: (cwd, env, copy, base) => snapshot(new Git(cwd, env), copy, base),
  diff: (repository, env, from, to, maxBytes) => changesBetween(new Git(repository, env), from, to, maxBytes),
  ignores: async (repository, env, path) =>
    (await new Git(repository, env).run(['check-ignore', '--quiet', '--', path])).ok,
  openDraft,

  async currentWork(worktree, subagentId, home, env) {
    const checkout = new Checkout(worktree, home, subagentId, env);
    const { state } = checkout;
    if (state?.busyAt) return { tree: worktree.head ?? state.busyAt, isWhole: true };
    if (state) return checkout.files().then(({ tree, nested }) => ({ tree, isWhole: nested.length === 0 }));
    const tip = await checkout.git.at(worktree.repository).commitOf(checkout.ref);
    return { tree: tip ?? worktree.head ?? worktree.base, isWhole: true };
  },

  async apply(repository, env, { base, applied, to }) {
    const git = new Git(repository, env);
    const present = await workingTree(git);
    const from = applied && (await holdsAnyOf(git, present.tree, base, applied)) ? applied : base;
    const files = await changedFiles(git, from, to);
    const differing = new Set(await changedFiles(git, present.tree, to));
    const due = files.filter((path) => differing.has(path));
    if (due.length === 0) return { files, already: true };
    // A file that is already as it should be would make the whole patch fail.
    const input = await binaryPatch(git, from, to, due.length < files.length ? due : []);
    const { ok, stderr } = await git.run(['apply', '--whitespace=nowarn', '-'], { input });
    if (ok) return { files, already: false };
    throw new SquadError(
      'apply_conflict',
      `Nothing was applied, because ${repository} has changes that it would overwrite:\n${stderr.replace(/^error: /gm, '')}`,
      'Undo or stash your changes to those files and try again, or merge the branch with git.',
    );
  },

  async startBranch(repository, env, branch, commit) {
    await new Git(repository, env).run(['update-ref', `refs/heads/${branch}`, commit, '']);
  },

  async freeBranch(repository, env, branch, commit) {
    const git = new Git(repository, env);
    const existing = await git.commitOf(`refs/heads/${branch}`);
    if (!existing) return checkNameIsFree(git, branch);
    if (existing === commit) return;
    const isEmpty =
      (await git.text(['log', '-1', '--format=%s', existing])) === SNAPSHOT_SUBJECT ||
      (await git.run(['merge-base', '--is-ancestor', existing, commit])).ok;
    if (isEmpty) return void (await git.run(['update-ref', '-d', `refs/heads/${branch}`, existing]));
    throw new SquadError(
      'validation_error',
      `The branch ${branch} exists, and holds work that this plan does not know.`,
      'Give the plan another name, or delete or rename that branch.',
    );
  },
};

/** False once the user has stashed or undone all that was applied, or gone to a branch without it. */
async function holdsAnyOf(git: Git, present: string, base: string, applied: string): Promise<boolean> {
  const [earlier, changed] = await Promise.all([changedFiles(git, base, applied), changedFiles(git, base, present)]);
  const changedNow = new Set(changed);
  return earlier.some((path) => changedNow.has(path));
}

/** git keeps no branch below another: with one called `squad`, there can be no `squad/x`. */
async function checkNameIsFree(git: Git, branch: string): Promise<void> {
  const above = branch.split('/').map((_, index, steps) => steps.slice(0, index).join('/'));
  for (const name of above.filter(Boolean)) {
    if (!(await git.commitOf(`refs/heads/${name}`))) continue;
    throw new SquadError(
      'validation_error',
      `git cannot make the branch ${branch} while there is one called ${name}.`,
      'Rename that one with `git branch -m`.',
    );
  }
}

const SNAPSHOT_SUBJECT = 'Uncommitted work, as Squad found it';

async function snapshot(inside: Git, copy: string[], wanted?: string): Promise<Snapshot> {
  const found = await inside.run(['rev-parse', '--show-toplevel']);
  if (!found.ok) {
    const isPlain = /not a git repository/.test(found.stderr);
    const cause = isPlain ? `${inside.cwd} is not in a git repository` : found.stderr;
    throw new SquadError(
      'validation_error',
      `Worktrees and plans need git: ${cause}.`,
      'Run `git init` there and make a first commit.',
    );
  }
  const repository = realpathSync(found.stdout.toString().replace(/\n$/, ''));
  const git = inside.at(repository);
  const origin = await git.commitOf(wanted ?? 'HEAD');
  if (!origin) {
    throw wanted === undefined
      ? new SquadError(
          'validation_error',
          `The repository ${repository} has no commit yet.`,
          'Make a first commit; `git commit --allow-empty` will do.',
        )
      : new SquadError(
          'validation_error',
          `${repository} has no commit called "${wanted}".`,
          'Give the base as a branch, tag or commit.',
        );
  }
  const place = { repository, prefix: relative(repository, inside.cwd), origin };
  if (wanted !== undefined) return { ...place, base: origin };
  const { copied, secrets } = await privateFiles(git, copy);
  const [{ tree }, committed] = await Promise.all([
    workingTree(git, [...copied, ...secrets]),
    git.text(['rev-parse', `${origin}^{tree}`]),
  ]);
  const base = tree === committed ? origin : await commitTree(git, tree, [origin], SNAPSHOT_SUBJECT);
  return { ...place, base, ...(secrets.length > 0 && { secrets }) };
}
