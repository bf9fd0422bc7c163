/** Brings work into the user's checkout: all of it, or nothing. */

import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { type Home, messageOf } from '../../engine/base/index.ts';
import type { Applied, CommitWording, WorkRange } from '../../engine/model/index.ts';
import { type Git, rawInput } from '../git/git.ts';
import { onDisk, statOf } from '../git/paths.ts';
import { withOwnIndex } from '../git/scratch.ts';
import { type Change, isPresent, MODES } from '../git/trees.ts';
import { catchIndexUp, moveBranch, prepareCommits } from './branch.ts';
import { hookNotices, missingPart, stagedNotices } from './notices.ts';
import { planChange, refusal } from './plan.ts';
import { aloneIn, conclude } from './recover.ts';
import { ChangedMeanwhile, Swap } from './swap.ts';

/** With `wording` it is also committed. `syncStep` is what a refusal advises. */
export function applyWork(
  home: Home,
  git: Git,
  work: WorkRange,
  syncStep: string,
  wording?: CommitWording,
): Promise<Applied> {
  const repository = git.cwd;
  return aloneIn(home, repository, async (file) => {
    const { files, tree, due, outgoing, incoming, notices } = await planChange(git, work, syncStep);
    const prepared = wording && (await prepareCommits(git, work, wording));
    const commits = prepared?.made.length ? { from: prepared.from, to: prepared.to } : undefined;
    const already = due.length === 0 && !commits;
    const missing = await missingPart(git, work);
    if (missing && already) throw refusal('there is nothing new', missing);
    const result = {
      files,
      already,
      commits: prepared?.made,
      tip: prepared?.to,
      notices: [...notices, ...(missing ? [missing] : [])],
    };
    if (already) return result;

    const staging = join(repository, `.squad-apply-${randomBytes(4).toString('hex')}`);
    const swap = new Swap(file, { repository, staging, phase: 'staging', outgoing: [], incoming: [], commits });
    try {
      swap.open();
      await stage(git, tree, due, swap.arriving);
      swap.move(outgoing, incoming);
      if (commits) await moveBranch(git, commits);
    } catch (error) {
      await conclude(swap, git);
      throw error instanceof ChangedMeanwhile
        ? refusal(`${error.message} changed at that very moment`, 'Try again.')
        : refusal(`the checkout could not be changed: ${messageOf(error)}`, 'Mend that, then try again.');
    }
    if (commits) await catchIndexUp(git, commits);
    swap.close();
    result.notices.push(...(await stagedNotices(git, due)), ...(commits ? await hookNotices(git) : []));
    return result;
  });
}

/** git writes the files, so that line endings and filters are those of any checkout. */
async function stage(git: Git, tree: string, due: Change[], folder: string): Promise<void> {
  const written = due.filter(({ after }) => isPresent(after));
  await withOwnIndex(git, async (own) => {
    await own.must(['read-tree', tree]);
    const input = rawInput(written.map(({ path }) => path));
    await own.must(['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'], { input });
  });
  // A file that only its owner could read stays so.
  for (const { path, before, after } of written) {
    const old = isPresent(before) ? statOf(git.cwd, path) : undefined;
    if (!old?.isFile() || after.mode === MODES.link) continue;
    const plain = old.mode & 0o666;
    const changed = after.mode === MODES.executable ? plain | ((plain & 0o444) >> 2) : plain;
    chmodSync(onDisk(folder, path), before.mode === after.mode ? old.mode & 0o777 : changed);
  }
}
