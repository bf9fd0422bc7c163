/** The part of an apply that adds commits to the user's branch. Their other changes stay as they are, staged or not. */

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { listed } from '../../adapters/text/text.ts';
import { SquadError } from '../../engine/base/index.ts';
import type { CommitWording, WorkRange } from '../../engine/model/index.ts';
import { replay, signsCommits } from '../git/commits.ts';
import type { Git } from '../git/git.ts';
import { heldBy, stepsAfter, worded } from '../git/work-range.ts';
import { refusal } from './plan.ts';

const UNDER_WAY = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};

interface Move {
  from: string;
  to: string;
}

/** Makes the commits on top of HEAD, and moves nothing yet. */
export async function prepareCommits(git: Git, work: WorkRange, wording: CommitWording) {
  await checkNothingUnderWay(git);
  const from = await git.text(['rev-parse', '--verify', 'HEAD']);
  const held = await heldBy(git, from, work);
  const steps =
    'message' in wording
      ? [{ from: held, to: work.head, message: wording.message }]
      : worded(await stepsAfter(git, work, held), wording.subjects);
  const replayed = await replay(git, steps, from, { sign: await signsCommits(git) });
  if ('stuck' in replayed) {
    throw refusal(
      `the work does not fit your last commit in ${listed(replayed.conflicts)}. It builds on changes of yours that are not committed`,
      'Commit your own changes first, or apply it without a commit.',
    );
  }
  const move = { from, to: replayed.head };
  const trial = await git.run(['read-tree', '-m', '-i', '--dry-run', move.from, move.to], { detached: true });
  if (trial.ok) return { ...move, made: replayed.made };
  throw new SquadError(
    'apply_conflict',
    `Nothing was applied, because git's index cannot take the commit: ${trial.stderr}`,
    trial.stderr.includes('index.lock')
      ? 'Let the other git command finish, or remove the lock that it left.'
      : 'Commit or unstage what you have staged in those files, or apply it without a commit.',
  );
}

export async function moveBranch(git: Git, { from, to }: Move): Promise<void> {
  await git.must(['update-ref', '-m', 'squad: apply', 'HEAD', to, from], { detached: true });
}

/** Safe to repeat. */
export async function catchIndexUp(git: Git, { from, to }: Move): Promise<void> {
  if ((await git.commitOf('HEAD')) !== to) return;
  await git.must(['read-tree', '-m', '-i', from, to], { detached: true });
  await git.run(['update-index', '-q', '--refresh'], { detached: true });
}

async function checkNothingUnderWay(git: Git): Promise<void> {
  const directory = resolve(git.cwd, await git.text(['rev-parse', '--git-dir']));
  for (const [name, what] of Object.entries(UNDER_WAY)) {
    // A reftable keeps some of these among its refs.
    const isRef = name.endsWith('_HEAD') && (await git.commitOf(name));
    if (!isRef && !existsSync(resolve(directory, name))) continue;
    throw refusal(`${git.cwd} is in the middle of a ${what}`, `Finish or abort the ${what}, then try again.`);
  }
}
