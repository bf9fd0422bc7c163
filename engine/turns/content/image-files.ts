import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import {
  expandTilde,
  MAX_CALL_IMAGE_BYTES,
  MAX_IMAGE_BYTES,
  readBytes,
  SquadError,
  userHome,
} from '../../base/index.ts';
import type { Engine } from '../../core/index.ts';
import { type Caller, checkFitTogether, type RequestImage, totalBytes } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { checkMayRead } from '../subagents/reading.ts';

/** How each kind of file begins, in hexadecimal. */
const SIGNATURES: Record<string, RegExp> = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
};
const SIGNATURE_BYTES = 12;

/** The files that one call has read, by path, so that all the tasks of a batch get the same bytes. */
export type ImageFiles = Map<string, RequestImage>;

/** Reads the image files that a request names. */
export async function readImages(
  { store }: Engine,
  caller: Caller,
  paths: string[],
  files: ImageFiles = new Map(),
): Promise<RequestImage[]> {
  const subagent = caller.subagentId && (await store.require(keys.subagent(caller.subagentId)));
  const images: RequestImage[] = [];
  for (const given of paths) {
    const path = resolve(caller.cwd, expandTilde(given, userHome(caller.env)));
    if (subagent) checkMayRead(subagent, path);
    const image = files.get(path) ?? readImage(path);
    files.set(path, image);
    images.push(image);
    checkFitTogether(images, 'The request has at least', 'Send fewer or smaller images.');
    if (totalBytes([...files.values()]) > MAX_CALL_IMAGE_BYTES) {
      const message = `The batch has more than ${MAX_CALL_IMAGE_BYTES / 1e6} MB of images, which is the limit.`;
      throw new SquadError('input_too_large', message, 'Split it.');
    }
  }
  return images;
}

function readImage(path: string): RequestImage {
  if (isPipeOrDevice(path))
    throw new SquadError('validation_error', `${path} is not an ordinary file.`, 'Save the image to a file first.');
  const bytes = readBytes(path, MAX_IMAGE_BYTES + 1);
  const start = bytes.toString('hex', 0, SIGNATURE_BYTES);
  const [media_type] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  if (!media_type) {
    const hint = `Convert it to one of these. A text goes in the prompt.`;
    throw new SquadError('validation_error', `${path} is not a PNG, JPEG, GIF or WebP image.`, hint);
  }
  if (bytes.length > MAX_IMAGE_BYTES) {
    const message = `${path} is larger than ${MAX_IMAGE_BYTES / 1e6} MB, which is the limit for an image.`;
    throw new SquadError('input_too_large', message, 'Scale it down, or crop it.');
  }
  const digest = createHash('sha256').update(bytes).digest('hex');
  return { digest, name: basename(path), media_type, bytes: bytes.length, base64: bytes.toString('base64') };
}

/** Whether a path is a pipe or a device. Reading one would block a server, or use up the server's own input. */
function isPipeOrDevice(path: string): boolean {
  try {
    const kind = statSync(path);
    return !kind.isFile() && !kind.isDirectory();
  } catch {
    // The read that follows reports what is wrong.
    return false;
  }
}
