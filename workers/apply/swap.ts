/**
 * Changes a checkout by renames alone. The new files wait in a staging folder inside it, and the old ones move there, so
 * each step can be taken back. A journal in Squad's home lets whoever comes after a crash do that.
 */

import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivateFile } from '../../engine/base/index.ts';
import { nameOf, type RawPath } from '../git/git.ts';
import { foldersAbove, onDisk, statOf } from '../git/paths.ts';
import { filesAt, type Piece, stampOf } from './survey.ts';

/** What a file is called that cannot have its place back, because the user has since written there. */
const SET_ASIDE = '.before-squad';

export interface Journal {
  repository: string;
  staging: string;
  /** Only while `moving` may the checkout be between its two states. */
  phase: 'staging' | 'moving' | 'over';
  outgoing: Piece[];
  incoming: Piece[];
  /** With these, it is moving the branch that makes the change final. */
  commits?: { from: string; to: string };
}

export class ChangedMeanwhile extends Error {}

export class Swap {
  /** Has the new files, by their paths. */
  readonly arriving: string;
  /** Has the old ones, by their numbers. */
  private readonly leaving: string;

  constructor(
    private readonly file: string,
    readonly journal: Journal,
  ) {
    this.arriving = join(journal.staging, 'new');
    this.leaving = join(journal.staging, 'old');
  }

  open(): void {
    this.note({});
    mkdirSync(this.journal.staging, { mode: 0o700 });
    writeFileSync(join(this.journal.staging, '.gitignore'), '*\n');
    for (const folder of [this.arriving, this.leaving]) mkdirSync(folder);
  }

  /** Has no pause in which this process could do anything else, and takes milliseconds. */
  move(outgoing: Piece[], paths: RawPath[]): void {
    const { repository } = this.journal;
    for (const path of paths.flatMap((top) => filesAt(this.arriving, top))) flush(this.arriving, path);
    const incoming = paths.map((path) => ({ path, stamp: stampOf(this.arriving, path) }));
    this.note({ phase: 'moving', outgoing, incoming });
    for (const [number, { path, stamp }] of outgoing.entries()) {
      if (stampOf(repository, path) !== stamp) throw new ChangedMeanwhile(nameOf(path));
      renameSync(onDisk(repository, path), join(this.leaving, String(number)));
    }
    for (const { path } of incoming) {
      if (statOf(repository, path)) throw new ChangedMeanwhile(nameOf(path));
      renameSync(onDisk(this.arriving, path), onDisk(repository, path));
    }
  }

  /** Safe to repeat. What the user has written since stays where it is. */
  undo(): void {
    const { repository, phase, incoming, outgoing } = this.journal;
    if (phase !== 'moving') return;
    for (const { path, stamp } of incoming) {
      if (!statOf(this.arriving, path) && stampOf(repository, path) === stamp)
        renameSync(onDisk(repository, path), onDisk(this.arriving, path));
    }
    for (const [number, { path }] of outgoing.entries()) {
      if (!statOf(this.leaving, String(number))) continue;
      let place = path;
      while (statOf(repository, place)) place += SET_ASIDE;
      mkdirSync(onDisk(repository, foldersAbove(path).at(-1) ?? '.'), { recursive: true });
      renameSync(join(this.leaving, String(number)), onDisk(repository, place));
    }
    this.note({ phase: 'over', outgoing: [] });
  }

  /** Keeps the checkout as it now is, and clears up. Safe to repeat. */
  close(): void {
    const { repository, staging, phase, outgoing } = this.journal;
    if (phase === 'moving') this.note({ phase: 'over' });
    // As git does, it leaves no folder behind whose last file has gone.
    for (const folder of [...new Set(outgoing.flatMap(({ path }) => foldersAbove(path)))].sort().reverse()) {
      try {
        rmdirSync(onDisk(repository, folder));
      } catch {
        // It still has something in it.
      }
    }
    rmSync(staging, { recursive: true, force: true });
    rmSync(this.file, { force: true });
  }

  private note(change: Partial<Journal>): void {
    writePrivateFile(this.file, JSON.stringify({ ...this.journal, ...change }));
    Object.assign(this.journal, change);
  }
}

/** Or a power cut could leave the new name with no content, and the old content deleted. */
function flush(root: string, path: RawPath): void {
  if (!statOf(root, path)?.isFile()) return;
  const descriptor = openSync(onDisk(root, path), 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
