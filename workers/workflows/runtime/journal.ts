import {
  closeSync,
  existsSync,
  fdatasyncSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { digest, type Home } from '../../../engine/base/index.ts';
import type { OwnResult } from '../../../engine/model/index.ts';

/**
 * A run's journal holds the results of `step`s on their way to Redis. The script's process syncs one here and goes on at
 * once, and the run commits them together a moment later. The file is written over and never grows, so a sync has no
 * new size to store, and takes half as long as one of Redis's.
 */

const JOURNAL_BYTES = 256 * 1024;
const CHECKSUM_CHARS = 12;

const fileOf = (home: Home, runId: string) => join(home.subagentDirectory(runId), 'steps.journal');

/** Gives the descriptor for the script's process, whose sandbox would not let it open the file. */
export function openStepJournal(home: Home, runId: string): number {
  const file = fileOf(home, runId);
  if (statSync(file, { throwIfNoEntry: false })?.size !== JOURNAL_BYTES) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, Buffer.alloc(JOURNAL_BYTES), { mode: 0o600, flush: true });
    const folder = openSync(dirname(file), 'r');
    fsyncSync(folder);
    closeSync(folder);
  }
  return openSync(file, 'r+');
}

export class StepJournal {
  private offset = 0;

  constructor(private readonly descriptor: number) {}

  /** Returns once the result is on the disk. Gives false if there is no room for it, or the disk refuses it. */
  add(result: OwnResult): boolean {
    const json = JSON.stringify(result);
    const line = Buffer.from(`${digest(json, CHECKSUM_CHARS)}${json}\n`);
    if (this.offset + line.length > JOURNAL_BYTES) return false;
    try {
      if (writeSync(this.descriptor, line, 0, line.length, this.offset) < line.length) return false;
      fdatasyncSync(this.descriptor);
    } catch {
      return false;
    }
    this.offset += line.length;
    return true;
  }

  /** All that it holds is in Redis, and may be written over. */
  rewind(): void {
    this.offset = 0;
  }
}

/** The results in the order written, up to the first line that is torn or partly written over. Redis may have any of them. */
export function readStepJournal(home: Home, runId: string): OwnResult[] {
  const file = fileOf(home, runId);
  const results: OwnResult[] = [];
  for (const line of existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []) {
    const json = line.slice(CHECKSUM_CHARS);
    if (!line.startsWith(digest(json, CHECKSUM_CHARS))) break;
    results.push(JSON.parse(json));
  }
  return results;
}

export function removeStepJournal(home: Home, runId: string): void {
  rmSync(fileOf(home, runId), { force: true });
}
