import {
  closeSync,
  existsSync,
  fdatasync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { digest, type Home } from '../../base/index.ts';
import type { Step, WorkflowJob } from '../../model/index.ts';

/**
 * The results of a run's quick `step`s on their way to Redis. Each is synced to this file before the script has it, and
 * they are committed together a moment later. The file is written over and never grows, so a sync has no size to store
 * and takes half as long as one of Redis's. Each processor has a file of its own, and the run's record names the one that counts.
 */

const JOURNAL_BYTES = 256 * 1024;
const CHECKSUM_CHARS = 12;

export interface QuickResult {
  step: Step;
  json?: string;
}

const fileOf = (home: Home, runId: string, name: string) =>
  join(home.subagentDirectory(runId), `steps-${basename(name)}`);

export class StepJournal {
  private descriptor?: number;
  private offset = 0;

  constructor(
    private readonly home: Home,
    private readonly runId: string,
    readonly name: string,
  ) {}

  /** Returns once the result is on the disk. Gives false if there is no room for it. */
  async add(result: QuickResult): Promise<boolean> {
    const json = JSON.stringify(result);
    const line = Buffer.from(`${digest(json, CHECKSUM_CHARS)}${json}\n`);
    if (this.offset + line.length > JOURNAL_BYTES) return false;
    this.descriptor ??= this.create();
    this.offset += writeSync(this.descriptor, line, 0, line.length, this.offset);
    await promisify(fdatasync)(this.descriptor);
    return true;
  }

  /** All that it holds is in Redis, and may be written over. */
  rewind(): void {
    this.offset = 0;
  }

  /** The file stays if it has results that Redis lacks, for the run's next processor. */
  close(): void {
    if (this.descriptor === undefined) return;
    closeSync(this.descriptor);
    if (this.offset === 0) removeJournal(this.home, this.runId, this.name);
  }

  private create(): number {
    const file = fileOf(this.home, this.runId, this.name);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, Buffer.alloc(JOURNAL_BYTES), { mode: 0o600, flush: true });
    const folder = openSync(dirname(file), 'r');
    fsyncSync(folder);
    closeSync(folder);
    return openSync(file, 'r+');
  }
}

/** The results that a run's last processor had in its journal and not in Redis. What follows them is older, or torn. */
export function unstoredResults(home: Home, { id, journal, counts }: WorkflowJob): QuickResult[] {
  const file = journal && fileOf(home, id, journal);
  const results: QuickResult[] = [];
  for (const line of file && existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []) {
    const json = line.slice(CHECKSUM_CHARS);
    const result = line.startsWith(digest(json, CHECKSUM_CHARS)) ? (JSON.parse(json) as QuickResult) : undefined;
    if (result?.step.order !== counts.results + results.length + 1) break;
    results.push(result);
  }
  return results;
}

export function removeJournal(home: Home, runId: string, name: string): void {
  rmSync(fileOf(home, runId, name), { force: true });
}
