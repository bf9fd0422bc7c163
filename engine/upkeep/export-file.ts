/** Writes and reads export files. A write never leaves half a file behind. */

import { randomUUID } from 'node:crypto';
import {
  closeSync,
  createReadStream,
  createWriteStream,
  existsSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { getSystemErrorMap } from 'node:util';
import { SquadError } from '../base/index.ts';
import { type Engine, openJobIds } from '../core/index.ts';
import { exportLines, listWorkers } from '../store/index.ts';
import { importLines } from './import.ts';

const MARK = '{"squad_export"';

/** Refuses a path that an export must not replace. */
function checkExportPath(file: string): void {
  if (existsSync(file) && !isExport(file))
    throw new SquadError('validation_error', `${file} exists, and is not an earlier export.`, 'Name another file.');
}

/** Writes an export. `isMove` says that the caller has stopped Squad, so an import may let unfinished jobs go on. */
export async function exportToFile({ store }: Engine, file: string, isMove: boolean) {
  checkExportPath(file);
  const draft = `${file}.${randomUUID()}`;
  try {
    const unfinished_jobs = (await openJobIds(store)).length;
    // Squad counts as stopped only with no worker left: one in the foreground, or on another host, moves jobs on too.
    const stopped = isMove && (await listWorkers(store)).length === 0;
    const ended = async function* () {
      for await (const line of exportLines(store, stopped)) yield `${line}\n`;
    };
    await pipeline(ended, createWriteStream(draft, { mode: 0o600, flags: 'wx', flush: true }));
    renameSync(draft, file);
    return { unfinished_jobs, is_backup: !stopped };
  } catch (error) {
    throw fileProblem(error, `${file} cannot be written`);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function importFromFile(engine: Engine, file: string) {
  const lines = createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY });
  return importLines(engine, lines, file).catch((error) =>
    Promise.reject(fileProblem(error, `${file} cannot be read`)),
  );
}

function isExport(file: string): boolean {
  try {
    // Only a regular file counts. A device reads as empty and would be replaced, and opening a pipe would block.
    if (!statSync(file).isFile()) return false;
    const descriptor = openSync(file, 'r');
    const start = Buffer.alloc(MARK.length);
    const bytes = readSync(descriptor, start);
    closeSync(descriptor);
    return bytes === 0 || start.toString() === MARK;
  } catch {
    return false;
  }
}

/** Rewords a file error in the system's own words, since Node's message names the temporary file. */
function fileProblem(error: unknown, what: string): unknown {
  const { syscall, errno = 0 } = error as NodeJS.ErrnoException;
  if (!syscall) return error;
  const [code, cause = syscall] = getSystemErrorMap().get(errno) ?? [];
  const hint = code === 'ENOSPC' ? 'Make room, or name another disk.' : 'Check the path.';
  return new SquadError('validation_error', `${what}: ${cause}.`, hint);
}
