/** `squad export` and `squad import`. */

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
import { SquadError } from '../../engine/base/errors.ts';
import { openJobIds } from '../../engine/core/open-jobs.ts';
import { refuseSubagent } from '../../engine/model/caller.ts';
import { exportLines } from '../../engine/store/dump.ts';
import { listWorkers } from '../../engine/store/hosts.ts';
import { importLines } from '../../engine/upkeep/import.ts';
import { processCaller } from '../../workers/client.ts';
import { runningStack, stopStack } from '../../workers/stack/stack.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { counted } from '../terminal/format.ts';

const MARK = '{"squad_export"';

export async function exportStore(invocation: Invocation, file: string) {
  const { home, out } = invocation;
  refuseSubagent(processCaller(home), 'export the store');
  refuseDash(file);
  if (existsSync(file) && !isExport(file)) {
    throw new SquadError('validation_error', `${file} exists, and is not an earlier export.`, 'Name another file.');
  }
  // A stopped Squad stays stopped, so that no job moves on between the export and a change of store.
  const wasRunning = (await runningStack(home)) !== undefined;
  const { engine } = await invocation.connect({ allowVolatile: true, workers: wasRunning ? undefined : 0 });
  const draft = `${file}.${process.pid}`;
  try {
    const unfinished = (await openJobIds(engine.store)).length;
    // A worker in the foreground, or another host's, moves jobs on too.
    const stopped = !wasRunning && (await listWorkers(engine.store)).length === 0;
    const ended = async function* () {
      for await (const line of exportLines(engine.store, stopped)) yield `${line}\n`;
    };
    await pipeline(ended, createWriteStream(draft, { mode: 0o600, flags: 'wx', flush: true }));
    renameSync(draft, file);
    out.result({ file, unfinished_jobs: unfinished }, () => {
      out.line(`Exported to ${file}.`);
      if (stopped || unfinished === 0) return;
      out.note(
        `With ${counted(unfinished, 'unfinished job')} going on here, this is a backup: after an import they wait for \`squad jobs retry\`. To move, run \`squad down\` and export again.`,
        'yellow',
      );
    });
  } catch (error) {
    throw fileProblem(error, `${file} cannot be written`);
  } finally {
    rmSync(draft, { force: true });
    if (!wasRunning) await stopStack(home);
  }
}

export async function importStore(invocation: Invocation, file: string) {
  const { out } = invocation;
  refuseDash(file);
  const { engine, caller } = await invocation.connect();
  refuseSubagent(caller, 'import into the store');
  const lines = createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY });
  const result = await importLines(engine, lines, file).catch((error) =>
    Promise.reject(fileProblem(error, `${file} cannot be read`)),
  );
  out.result(result, () => {
    out.line(
      `Imported ${counted(result.sessions, 'session')}, ${counted(result.plans, 'plan')} and ${counted(result.jobs, 'job')}.`,
    );
    const waiting = result.waiting_for_retry;
    if (waiting.length === 0) return;
    out.line(
      `Squad may have gone on after this export was taken, so ${counted(waiting.length, 'unfinished job')} will not run unasked. Retry or cancel each:`,
      'yellow',
    );
    for (const id of waiting) out.line(`  squad jobs retry ${id}`);
  });
}

/** Elsewhere it means the input, so nobody means a file of that name. */
function refuseDash(file: string): void {
  if (file === '-') throw new SquadError('validation_error', 'An export is a file, not a pipe.', 'Give its path.');
}

function isExport(file: string): boolean {
  try {
    // A device reads as empty, and would be replaced. Opening a pipe would block.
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

/** In the system's own words, since Node's message names the draft. */
function fileProblem(error: unknown, what: string): unknown {
  const { syscall, errno = 0 } = error as NodeJS.ErrnoException;
  if (!syscall) return error;
  const [code, cause = syscall] = getSystemErrorMap().get(errno) ?? [];
  const hint = code === 'ENOSPC' ? 'Make room, or name another disk.' : 'Check the path.';
  return new SquadError('validation_error', `${what}: ${cause}.`, hint);
}
