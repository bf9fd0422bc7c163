/** The commit that a worktree or a plan starts from. Making it changes neither the user's files nor their index. */

import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { SquadError } from '../../engine/base/index.ts';
import type { Snapshot } from '../../engine/model/index.ts';
import { commitTree, SNAPSHOT_SUBJECT } from '../git/commits.ts';
import type { Git } from '../git/git.ts';
import { privateFiles } from '../git/private-files.ts';
import { workingTree } from '../git/snapshot.ts';

export async function snapshot(inside: Git, copy: string[], wanted?: string): Promise<Snapshot> {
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
  const { copied, secrets, large } = await privateFiles(git, copy);
  const [{ tree }, committed] = await Promise.all([
    workingTree(git, [...copied, ...secrets, ...large]),
    git.treeOf(origin),
  ]);
  const base = tree === committed ? origin : await commitTree(git, tree, [origin], SNAPSHOT_SUBJECT);
  return { ...place, base, ...(secrets.length > 0 && { secrets }), ...(large.length > 0 && { large }) };
}
