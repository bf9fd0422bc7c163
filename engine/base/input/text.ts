import { closeSync, openSync, readSync } from 'node:fs';
import { messageOf, SquadError } from '../errors.ts';

const SAMPLE_BYTES = 4096;
const CHUNK_BYTES = 64 * 1024;
const PIPE_RETRY_MS = 10;

const READ_FAILURES: Record<string, [cause: string, hint: string]> = {
  ENOENT: ['does not exist', 'Check the path.'],
  ENOTDIR: ['does not exist', 'Check the path.'],
  EISDIR: ['is a directory, not a file', 'Name a file inside it.'],
  EACCES: ['is not readable by you', 'Check its permissions.'],
};

/** Text from UTF-8 or UTF-16 bytes, without its byte order mark. `source` names the bytes in a refusal. */
export function decodeText(bytes: Buffer, source: string): string {
  const encoding = encodingOf(bytes);
  const text = decodeStrictly(bytes, encoding);
  if (text !== undefined && !text.includes('\0')) return text;
  if (encoding !== 'utf-8' || bytes.includes(0)) {
    throw new SquadError('validation_error', `${source} is binary data, not text.`, 'Give UTF-8 or UTF-16 text.');
  }
  const [valid = ''] = bytes.toString('utf8').split('\ufffd', 1);
  throw new SquadError(
    'validation_error',
    `${source} is not UTF-8 or UTF-16 text: line ${valid.split('\n').length} is binary or in another encoding.`,
    'Save it as UTF-8.',
  );
}

function decodeStrictly(bytes: Buffer, encoding: string): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const sample = bytes.subarray(0, Math.min(SAMPLE_BYTES, bytes.length - (bytes.length % 2)));
  if (!sample.includes(0)) return 'utf-8';
  const [little, big] = [asciiUnits(sample), asciiUnits(Buffer.from(sample).swap16())];
  // In any script, spaces, digits and line ends make up more than the 1 unit in 20 asked for here.
  if (Math.max(little, big) < sample.length / 40) return 'utf-8';
  return little >= big ? 'utf-16le' : 'utf-16be';
}

/** How many characters are ASCII when read as UTF-16LE; none if control characters show that it is not text. */
function asciiUnits(sample: Buffer): number {
  const text = sample.toString('utf16le');
  return /(?![\s\u0080-\u009f])\p{Cc}(?!\[)/u.test(text) ? 0 : text.replace(/[^\t\n\r -~]/g, '').length;
}

/** Reads a file, pipe or device as text, and stops as soon as it is over `maxBytes`. */
export function readTextFile(path: string, maxBytes: number): string {
  const bytes = readBytes(path, maxBytes + 1);
  if (bytes.length > maxBytes) throw tooLarge(path, maxBytes);
  return decodeText(bytes, path);
}

/** No more than `limit` bytes of a file that the user has named. */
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

/** Goes by what it reads, since pipes and devices report no size. */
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

/** On macOS /dev/stdin shares the non-blocking mode of the pipe behind it. */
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
