/** One apply at a time in a checkout, and an end to any that was cut off. */

import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { digest, type Home, readOwnJson } from '../../engine/base/index.ts';
import { readEnvironment } from '../../engine/config/index.ts';
import { Git } from '../git/git.ts';
import { claim, connectToOwner } from '../processes/claim.ts';
import { catchIndexUp } from './branch.ts';
import { type Journal, Swap } from './swap.ts';

const JOURNALS = 'applying';
const NAME_CHARS = 12;

/** Waits for the checkout's turn, and runs `use` with the file for its journal. */
export async function aloneIn<T>(home: Home, repository: string, use: (file: string) => Promise<T>): Promise<T> {
  const name = digest(repository, NAME_CHARS);
  for (;;) {
    const held = await holding(home, name, use);
    if (held) return held.value;
    const owner = await connectToOwner(home.socketPath(JOURNALS, name));
    if (owner) await once(owner.resume(), 'close').catch(() => {});
  }
}

/** Leaves each checkout whose apply was killed wholly before it, or wholly after. */
export async function endBrokenApplies(home: Home): Promise<void> {
  const names = existsSync(home.path(JOURNALS)) ? readdirSync(home.path(JOURNALS)) : [];
  for (const name of names.filter(({ length }) => length === NAME_CHARS)) await holding(home, name, async () => {});
}

/** Undefined if a live process has the checkout. */
async function holding<T>(home: Home, name: string, use: (file: string) => Promise<T>) {
  const waiting = new Set<Socket>();
  const claimed = await claim(home.socketPath(JOURNALS, name), (socket) => waiting.add(socket));
  if (!claimed) return undefined;
  try {
    const file = home.path(JOURNALS, name);
    const journal = readOwnJson<Journal>(file);
    if (journal) await conclude(new Swap(file, journal), new Git(journal.repository, readEnvironment(home) ?? {}));
    return { value: await use(file) };
  } finally {
    claimed.server.close();
    for (const socket of waiting) socket.destroy();
  }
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
