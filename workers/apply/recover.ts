/** One apply at a time in a checkout, and an end to any that was cut off. */

import { existsSync, readdirSync } from 'node:fs';
import { digest, type Home, readOwnJson } from '../../engine/base/index.ts';
import { readEnvironment } from '../../engine/config/index.ts';
import { Git } from '../git/git.ts';
import { ifFree, inTurn } from '../processes/claim.ts';
import { catchIndexUp } from './branch.ts';
import { type Journal, Swap } from './swap.ts';

const JOURNALS = 'applying';
const NAME_CHARS = 12;

/** Waits for the checkout's turn, and runs `use` with the file for its journal. */
export function aloneIn<T>(home: Home, repository: string, use: (file: string) => Promise<T>): Promise<T> {
  const name = digest(repository, NAME_CHARS);
  return inTurn(home.socketPath(JOURNALS, name), async () => {
    await endBrokenApply(home, name);
    return use(home.path(JOURNALS, name));
  });
}

/** Leaves each checkout whose apply was killed wholly before it, or wholly after. It passes over one that is in use. */
export async function endBrokenApplies(home: Home): Promise<void> {
  const names = existsSync(home.path(JOURNALS)) ? readdirSync(home.path(JOURNALS)) : [];
  for (const name of names.filter(({ length }) => length === NAME_CHARS))
    await ifFree(home.socketPath(JOURNALS, name), () => endBrokenApply(home, name));
}

async function endBrokenApply(home: Home, name: string): Promise<void> {
  const file = home.path(JOURNALS, name);
  const journal = readOwnJson<Journal>(file);
  if (journal) await conclude(new Swap(file, journal), new Git(journal.repository, readEnvironment(home) ?? {}));
}

/** Ends a swap that did not reach its end. It stands if its commits are on the branch, and is undone otherwise. */
export async function conclude(swap: Swap, git: Git): Promise<void> {
  const { commits, phase, staging } = swap.journal;
  if (phase === 'moving' && existsSync(staging)) {
    if (commits && (await git.isAncestor(commits.to, 'HEAD'))) await catchIndexUp(git, commits);
    else swap.undo();
  }
  swap.close();
}
