/** Lets a process that runs until it is stopped notice that its home was deleted, after which nobody could stop it. */

import { existsSync } from 'node:fs';
import { type Home, readOwnJson } from '../../engine/base/index.ts';
import { identityFile } from '../../engine/store/index.ts';

export const HOME_CHECK_MS = 2000;

/**
 * Gives a function that tells whether the home, as it is now, has been deleted since. It goes by the home's id, because
 * the next command makes a new home at the same path.
 */
export function homeDeletion(home: Home): () => boolean {
  const readId = () => readOwnJson<{ id: string }>(identityFile(home))?.id;
  const id = readId();
  return () => {
    try {
      return id === undefined || readId() !== id;
    } catch {
      // A file that cannot be read at the moment has not been deleted.
      return !existsSync(identityFile(home));
    }
  };
}

/** Calls back once the home has been deleted. It keeps no process alive. */
export function onHomeDeleted(home: Home, leave: () => void): void {
  const isDeleted = homeDeletion(home);
  const timer = setInterval(() => {
    if (!isDeleted()) return;
    clearInterval(timer);
    leave();
  }, HOME_CHECK_MS).unref();
}
