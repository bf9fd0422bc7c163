/** What a command does when its output can no longer be written. */
import { EXIT } from './exit-codes.ts';

/** A pipe whose reader has left gives the first code. A socket that was closed with text unread may give the second. */
const READER_LEFT = ['EPIPE', 'ECONNRESET'];

const failed = new Set<NodeJS.WriteStream>();
const closed = new AbortController();

/** Aborts once a write to stdout has failed. A command that does nothing but print what it follows stops then. */
export const stdoutClosed = closed.signal;

/**
 * Lets the command run to its end and keep its own exit code when a reader such as `head` has seen enough. Output that
 * is lost in any other way, as on a full disk, turns a success into a failure.
 */
export function handleWriteErrors(): void {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => failed.add(stream));
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (stdoutClosed.aborted) return;
    closed.abort();
    if (READER_LEFT.includes(error.code ?? '')) return;
    process.stderr.write(`squad: The output could not be written: ${error.message}\n`);
    process.once('exit', (code) => {
      if (code === EXIT.done) process.exitCode = EXIT.failed;
    });
  });
}

/** Whether all that has been written to the stream so far was taken. */
export async function wasTaken(stream: NodeJS.WriteStream): Promise<boolean> {
  await new Promise((resolve) => stream.write('', () => setImmediate(resolve)));
  return !failed.has(stream);
}
