/** The room that is left on the disk of a home, which holds the journals, the worktrees and the private Redis. */
import { statfsSync } from 'node:fs';
import { SquadError } from './errors.ts';
import type { Home } from './home.ts';

/** New work is refused this early, so that what was accepted has room to finish. */
const RESERVE_BYTES = 32 << 20;
/** With less, any write may fail. Redis exits when one does, and a CLI would spend its attempts. */
const FULL_BYTES = 256 << 10;

export function checkRoomForWork(home: Home): void {
  const problem = roomProblem(home, RESERVE_BYTES, 'so Squad takes no new work');
  if (problem) throw problem;
}

export function checkNotFull(home: Home): void {
  const problem = fullDiskProblem(home);
  if (problem) throw problem;
}

export function fullDiskProblem(home: Home): SquadError | undefined {
  return roomProblem(home, FULL_BYTES, 'so Squad has paused');
}

function roomProblem(home: Home, neededBytes: number, consequence: string): SquadError | undefined {
  const free = freeBytes(home.root);
  if (free >= neededBytes) return undefined;
  return new SquadError(
    'store_unavailable',
    `The disk that holds ${home.root} is full (${Math.floor(free / 2 ** 20)} MiB left), ${consequence}.`,
    `Free at least ${RESERVE_BYTES >> 20} MiB, then try again. The jobs that were accepted are kept, and go on.`,
  );
}

/** Endless where the file system does not tell. */
function freeBytes(path: string): number {
  try {
    const { blocks, bavail, bfree, bsize } = statfsSync(path);
    // The blocks that a file system holds back are root's.
    return blocks > 0 ? (process.getuid?.() === 0 ? bfree : bavail) * bsize : Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}
