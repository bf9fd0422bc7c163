/** Reads the files that a user names, and turns their bytes into text. */
import { closeSync, openSync, readSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { messageOf, SquadError } from '../errors.ts';

const CHUNK_BYTES = 64 * 1024;
const PIPE_RETRY_MS = 10;

const READ_FAILURES: Record<string, [cause: string, hint: string]> = {
  ENOENT: ['does not exist', 'Check the path.'],
  ENOTDIR: ['does not exist', 'Check the path.'],
  EISDIR: ['is a directory, not a file', 'Name a file inside it.'],
  EACCES: ['is not readable by you', 'Check its permissions.'],
};

/** Decodes UTF-8, or UTF-16 if a byte order mark says so. `source` names the bytes in a refusal. */
export function decodeText(bytes: Buffer, source: string): string {
  const refusal = () =>
    new SquadError(
      'validation_error',
      `${source} is binary data, or text that is neither UTF-8 nor UTF-16 with a byte order mark.`,
      'Save it as UTF-8.',
    );
  let text: string;
  try {
    text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw refusal();
  }
  // UTF-16 without its mark can be valid UTF-8, with a NUL beside each letter.
  if (text.includes('\0')) throw refusal();
  return text;
}

/** Reads a file, pipe or device as text, and stops as soon as it is over `maxBytes`. */
export function readTextFile(path: string, maxBytes: number): string {
  const bytes = readBytes(path, maxBytes + 1);
  if (bytes.length > maxBytes) throw tooLarge(path, maxBytes);
  return decodeText(bytes, path);
}

/** Reads at most `limit` bytes of a file that the user has named. */
export function readBytes(path: string, limit: number): Buffer {
  try {
    return readAtMost(path, limit);
  } catch (error) {
    const known = READ_FAILURES[(error as NodeJS.ErrnoException).code ?? ''];
    const [cause, hint] = known ?? [`cannot be read: ${messageOf(error)}`, 'Check the path.'];
    throw new SquadError('validation_error', `${path} ${cause}.`, hint);
  }
}

export function tooLarge(source: string, maxBytes: number): SquadError {
  return new SquadError(
    'input_too_large',
    `${source} is over the limit of ${maxBytes.toLocaleString('en-US')} bytes.`,
    'Check that it is the right file, or shorten it.',
  );
}

/** Counts the bytes as it reads them, since pipes and devices report no size. */
function readAtMost(path: string, limit: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const scratch = Buffer.allocUnsafe(CHUNK_BYTES);
    const chunks: Buffer[] = [];
    for (let total = 0; total < limit; ) {
      const size = readWhenReady(descriptor, scratch.subarray(0, limit - total));
      if (size === 0) break;
      chunks.push(Buffer.from(scratch.subarray(0, size)));
      total += size;
    }
    return Buffer.concat(chunks);
  } finally {
    closeSync(descriptor);
  }
}

/** Waits until there is something to read. On macOS, /dev/stdin is non-blocking if the pipe behind it is. */
function readWhenReady(descriptor: number, into: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, into);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PIPE_RETRY_MS);
    }
  }
}
