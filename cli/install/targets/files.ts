/** Changes to files that are the user's, and may be links into a repository of dotfiles. */
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  statSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { writePrivateFile } from '../../../engine/base/index.ts';

/** In one step, behind any link, and with the mode that the file had. */
export function replaceContent(path: string, content: string): void {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode;
  writePrivateFile(linkTarget(path), content, mode);
}

/** Unlike `realpath`, it also follows a link to a file that is yet to be made. */
export function linkTarget(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return linkTarget(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

/** Never over an earlier backup: the first one is the file as it was before Squad. */
export function backUp(path: string): string {
  const copy = existsSync(`${path}.bak`) ? `${path}.bak-${Date.now()}` : `${path}.bak`;
  copyFileSync(path, copy, constants.COPYFILE_EXCL);
  return copy;
}

export function removeIfEmpty(directory: string): void {
  if (lstatSync(directory).isDirectory() && readdirSync(directory).length === 0) rmdirSync(directory);
}
