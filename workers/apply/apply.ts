/** Brings work into the user's checkout: all of it, or nothing. */
import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { listed } from '../../adapters/text.ts';
import { messageOf, SquadError } from '../../engine/errors.ts';
import type { Home } from '../../engine/home.ts';
import type { Applied, Shipment, Wording } from '../../engine/worktrees/ports.ts';
import { type Git, nameOf, rawInput } from '../git/git.ts';
import { onDisk, statOf } from '../git/paths.ts';
import { withOwnIndex } from '../git/scratch.ts';
import { stillKnown } from '../git/shipment.ts';
import { type Change, changesOf, holdsAnyOf, isPresent, isSubmodule, MODES, mergeTrees } from '../git/trees.ts';
import { catchIndexUp, moveBranch, prepareCommits } from './branch.ts';
import { aloneIn, conclude } from './recover.ts';
import { layOut, presentTree } from './survey.ts';
import { ChangedMeanwhile, Swap } from './swap.ts';

const refusal = (cause: string, hint: string) =>
  new SquadError('apply_conflict', `Nothing was applied, because ${cause}.`, hint);

/** With `wording` it is also committed. `syncCommand` is what a refusal advises. */
export function applyWork(
  home: Home,
  git: Git,
  work: Shipment,
  syncCommand: string,
  wording?: Wording,
): Promise<Applied> {
  const repository = git.cwd;
  return aloneIn(home, repository, async (file) => {
    const { files, tree, due, outgoing, incoming } = await planChange(git, work, syncCommand);
    const prepared = wording && (await prepareCommits(git, work, wording));
    const commits = prepared?.made.length ? { from: prepared.from, to: prepared.to } : undefined;
    const result = { files, already: due.length === 0 && !commits, commits: prepared?.made, tip: prepared?.to };
    if (result.already) return result;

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
    return result;
  });
}

/** Joins the work with whatever the user has changed since, or refuses. It touches no file. */
async function planChange(git: Git, { base, head, applied: recorded }: Shipment, syncCommand: string) {
  const applied = await stillKnown(git, recorded);
  const touched = (await Promise.all([head, applied ?? base].map((state) => changesOf(git, base, state)))).flat();
  const submodules = touched.filter(isSubmodule).map(({ path }) => nameOf(path));
  if (submodules.length > 0)
    throw refusal(`the work changes the submodule ${listed(submodules)}`, 'Merge its branch with git instead.');

  const present = await presentTree(git, base, touched);
  const from = applied && (await holdsAnyOf(git, present.tree, base, applied)) ? applied : base;
  const merged = await mergeTrees(git, from, present.tree, head);
  if ('conflicts' in merged) {
    throw refusal(
      `${git.cwd} has changes that it would overwrite, in ${listed(merged.conflicts)}`,
      `Undo or stash those, or bring the work up to date with \`${syncCommand}\`. Then try again.`,
    );
  }
  const due = await changesOf(git, present.tree, merged.tree);
  const { obstacles, ...layout } = layOut(git.cwd, due, present.stamps);
  if (obstacles.length > 0) {
    throw refusal(
      `these files of yours are in its way: ${listed(obstacles.map(nameOf), 10)}`,
      'Move them, or have the subagent leave that path alone. Then try again.',
    );
  }
  const files = (await changesOf(git, from, head)).map(({ path }) => nameOf(path));
  return { files, tree: merged.tree, due, ...layout };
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
