/** The files that git does not know, and that a worktree needs all the same. */

import { cpSync, existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readTextFile } from '../../engine/base/index.ts';
import type { Worktree } from '../../engine/model/index.ts';
import type { Git } from '../git/git.ts';
import { foldersAbove } from '../git/paths.ts';
import { isGlob } from '../git/private-files.ts';

/** Patterns as in `.gitignore`. */
const INCLUDE_FILE = '.worktreeinclude';
const MAX_INCLUDE_BYTES = 100_000;
const INSTRUCTIONS = /^(CLAUDE(\.local)?|AGENTS(\.override|\.local)?|GEMINI)\.md$/;
const INSTRUCTIONS_IN_FOLDERS = ['.claude/CLAUDE.md', '.claude/rules', '.kimi/AGENTS.md', '.agent/rules'];

/** Copies them from the checkout, which `origin` is at. Gives what it made. */
export async function copyLocalFiles(origin: Git, { repository, path, copy }: Worktree): Promise<string[]> {
  const made: string[] = [];
  const patterns = copy.filter(isGlob).map((pattern) => `:(glob)${pattern}`);
  const [matched, local] = await Promise.all([
    patterns.length > 0 ? origin.list(['ls-files', '-z', '--others', '--', ...patterns]) : [],
    ignoredButWanted(origin),
  ]);
  for (const entry of [...copy, ...matched, ...local]) {
    const [from, to] = [join(repository, entry), join(path, entry)];
    if (passesLink(repository, dirname(entry)) || passesLink(path, entry)) continue;
    if (lstatSync(from, { throwIfNoEntry: false })) {
      if (!existsSync(to)) made.push(entry);
      cpSync(from, to, { recursive: true, force: false, verbatimSymlinks: true });
    }
  }
  return made;
}

/** Any that git does not ignore is in the snapshot already. */
async function ignoredButWanted(origin: Git): Promise<string[]> {
  const listing = ['ls-files', '-z', '--others', '--ignored', '--directory'];
  const file = join(origin.cwd, INCLUDE_FILE);
  const lines = lstatSync(file, { throwIfNoEntry: false })?.isFile()
    ? readTextFile(file, MAX_INCLUDE_BYTES).split(/\r?\n/)
    : [];
  const patterns = lines.map((line) => line.trim()).filter((line) => line && !line.startsWith('#'));
  const [ignored, included] = await Promise.all([
    origin.list([...listing, '--exclude-standard']),
    // `--directory` would not look inside a folder that is untracked as a whole.
    patterns.length > 0
      ? origin.list([...listing.slice(0, -1), ...patterns.map((pattern) => `--exclude=${pattern}`)])
      : [],
  ]);
  const ignoredPaths = new Set(ignored.map((entry) => entry.replace(/\/$/, '')));
  const isIgnored = (entry: string): boolean => entry !== '.' && (ignoredPaths.has(entry) || isIgnored(dirname(entry)));
  // `.env` is not meant for the one that some package ships.
  const mayBeInPackages = patterns.some((pattern) => pattern.includes('node_modules'));
  return [
    ...ignored.filter((entry) => INSTRUCTIONS.test(basename(entry))),
    ...INSTRUCTIONS_IN_FOLDERS.filter(isIgnored),
    ...included.filter((entry) => isIgnored(entry) && (mayBeInPackages || !entry.split('/').includes('node_modules'))),
  ];
}

/** A link that the repository holds could lead a copy out of the checkout or the worktree. */
function passesLink(root: string, path: string): boolean {
  return [...foldersAbove(path), path].some((step) =>
    lstatSync(join(root, step), { throwIfNoEntry: false })?.isSymbolicLink(),
  );
}
