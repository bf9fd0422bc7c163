import { closeSync, fstatSync, mkdirSync, openSync, renameSync, statSync, writeSync } from 'node:fs';
import { type Logger, pino } from 'pino';
import type { Home } from '../../engine/base/index.ts';

export type Log = Logger;

const MAX_LOG_BYTES = 5 << 20;

/** A log at `logs/NAME.log`, which any number of processes may share. The one before it is kept as `NAME.log.1`. */
export function openLog(home: Home, name: string): Log {
  mkdirSync(home.path('logs'), { recursive: true, mode: 0o700 });
  const file = home.path('logs', `${name}.log`);
  return pino(
    { base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime, serializers: { err: brief } },
    { write: (line) => append(file, line) },
  );
}

/** An error from Redis carries its command's arguments: a prompt, or for AUTH the password. */
function brief(error: unknown): object {
  const { name, message = String(error), code, stack } = Object(error);
  return { type: name, message, code, stack };
}

/** Opens the file for each line, so that no writer keeps filling one that another has rotated away. */
function append(file: string, line: string): void {
  try {
    const descriptor = openSync(file, 'a', 0o600);
    try {
      writeSync(descriptor, line);
      const { size, ino } = fstatSync(descriptor);
      if (size > MAX_LOG_BYTES && statSync(file).ino === ino) renameSync(file, `${file}.1`);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // A full disk must not end the work that was being logged.
  }
}
