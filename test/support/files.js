// Looks through directories that a running stack writes in, where a file can go between being listed and being read.

import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function unlessGone(read) {
  try {
    return read();
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
  }
}

/** Everything under a directory, each as `{ path, stats }`. Links are not followed. */
export function entriesBelow(directory) {
  return readdirSync(directory).flatMap((name) => {
    const path = join(directory, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    const inside = stats.isDirectory() ? unlessGone(() => entriesBelow(path)) : undefined;
    return [{ path, stats }, ...(inside ?? [])];
  });
}

export const pathsBelow = (directory) => entriesBelow(directory).map(({ path }) => path);

/** The paths of the files under a directory that hold a text. */
export const holders = (directory, text) =>
  entriesBelow(directory)
    .filter(({ path, stats }) => stats.isFile() && unlessGone(() => readFileSync(path))?.includes(text))
    .map(({ path }) => path);
