import { randomUUID } from 'node:crypto';
import { chmodSync, renameSync, rmSync, writeFileSync } from 'node:fs';

/**
 * Replaces a file in one step, once the new content is on disk. Only the user can read it, unless `mode` says otherwise.
 * It uses Node's own calls because write-file-atomic and atomically do not notice a short write, and so put a cut file
 * in the place of the old one when the disk fills up.
 */
export function replaceFile(file: string, content: string | Buffer, mode?: number): void {
  const draft = `${file}.${randomUUID()}`;
  try {
    writeFileSync(draft, content, { flag: 'wx', mode: 0o600, flush: true });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
