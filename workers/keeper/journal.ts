/**
 * One file per run, which the keeper appends to and workers read at their own pace. So a slow or dead worker never
 * stalls the CLI, and what happened is still there after the keeper has died.
 */

import {
  appendFileSync,
  closeSync,
  existsSync,
  fdatasyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  statSync,
  truncateSync,
  unlink,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LineSplitter, parseJsonLine } from '../../adapters/process/lines.ts';
import { type Home, isDiskFull } from '../../engine/base/index.ts';
import type { JournalEntry, RunOutcome } from '../../engine/model/index.ts';

const FULL_DISK_RETRY_MS = 250;
const READ_BYTES = 64 * 1024;
/** Keeps one transaction short however far behind its worker is. */
const BATCH_BYTES = 2 * 1024 * 1024;

/** A subagent's journals. The newest is always kept: its name is the proof that its run has had its one start. */
export class Journals {
  private readonly directory: string;

  constructor(home: Home, subagentId: string) {
    this.directory = join(home.subagentDirectory(subagentId), 'journal');
  }

  has(run: number): boolean {
    return existsSync(this.file(run));
  }

  /** The newest run, and when its journal was last written. */
  latest(): { run: number; at: number } | undefined {
    const run = Math.max(0, ...(existsSync(this.directory) ? readdirSync(this.directory).map(Number) : []));
    const stats = statSync(this.file(run), { throwIfNoEntry: false });
    return stats && { run, at: stats.mtimeMs };
  }

  /** True if a reader once got further than the journal now goes: a power cut took its end, or a later run its place. */
  endsBefore(run: number, cursor: number): boolean {
    return (statSync(this.file(run), { throwIfNoEntry: false })?.size ?? 0) < cursor;
  }

  /** Undefined if this run, or a later one, has been started before. */
  begin(run: number): JournalWriter | undefined {
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    const earlier = readdirSync(this.directory).map(Number);
    if (earlier.some((other) => other >= run)) return undefined;
    const writer = new JournalWriter(openSync(this.file(run), 'ax', 0o600));
    // In the background, since the prompt need not wait for it. What stays goes with the next run.
    for (const other of earlier) unlink(this.file(other), () => {});
    return writer;
  }

  /** Ends a run that no keeper has. Readers stop at the first ending, so one that is there already stands. */
  abandon(run: number, outcome: RunOutcome): void {
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    // The line break first, in case a crash tore the last line.
    appendFileSync(this.file(run), `\n${JSON.stringify({ type: 'ended', outcome, worked: 0 })}\n`, { mode: 0o600 });
  }

  /** For a run that is recorded to its end. */
  empty(run: number): void {
    if (this.has(run)) truncateSync(this.file(run));
  }

  /** The whole entries from a byte offset on, and the offset after them. `more` if it stopped short of the end. */
  read(run: number, from: number): { entries: JournalEntry[]; cursor: number; more: boolean } {
    const batch = { entries: [] as JournalEntry[], cursor: from, more: false };
    if (!this.has(run)) return batch;
    const splitter = new LineSplitter((line) => {
      const entry = parseJsonLine<JournalEntry>(line);
      if (entry) batch.entries.push(entry);
    });
    const descriptor = openSync(this.file(run), 'r');
    try {
      for (let position = from; !batch.more; ) {
        const buffer = Buffer.allocUnsafe(READ_BYTES);
        const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, READ_BYTES, position));
        if (chunk.length === 0) break;
        splitter.push(chunk);
        const lastBreak = chunk.lastIndexOf(10);
        if (lastBreak !== -1) batch.cursor = position + lastBreak + 1;
        position += chunk.length;
        batch.more = batch.cursor - from >= BATCH_BYTES;
      }
    } finally {
      closeSync(descriptor);
    }
    return batch;
  }

  private file(run: number): string {
    return join(this.directory, String(run));
  }
}

/** What a full disk will not take waits in memory, in order, so that the CLI goes on and nothing of it is lost. */
export class JournalWriter {
  /** Set while entries wait for room. */
  catchingUp?: Promise<void>;
  onCaughtUp = () => {};
  private readonly unwritten: Buffer[] = [];
  private needsSync = false;

  constructor(private readonly descriptor: number) {}

  append(entry: JournalEntry): void {
    this.unwritten.push(Buffer.from(`${JSON.stringify(entry)}\n`));
    // After a power cut this entry decides between "continue" and the prompt again.
    this.needsSync ||= entry.type === 'delivery';
    if (!this.catchingUp && !this.flush()) this.catchingUp = this.catchUp();
  }

  async close(): Promise<void> {
    await this.catchingUp;
    closeSync(this.descriptor);
  }

  private async catchUp(): Promise<void> {
    do await sleep(FULL_DISK_RETRY_MS);
    while (!this.flush());
    this.catchingUp = undefined;
    this.onCaughtUp();
  }

  /** False if the disk is full. */
  private flush(): boolean {
    try {
      for (let next = this.unwritten[0]; next; next = this.unwritten[0]) {
        const written = writeSync(this.descriptor, next);
        if (written < next.length) this.unwritten[0] = next.subarray(written);
        else this.unwritten.shift();
      }
      if (this.needsSync) fdatasyncSync(this.descriptor);
      this.needsSync = false;
      return true;
    } catch (error) {
      if (isDiskFull(error)) return false;
      throw error;
    }
  }
}
