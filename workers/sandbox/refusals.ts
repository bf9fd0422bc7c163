/** Finds a write that the sandbox refused in what a tool reported, and names the setting that would allow it. */

import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { PathRule } from '../../adapters/common/adapter.ts';
import { oneLine } from '../../adapters/text/text.ts';
import { type Home, isWithin } from '../../engine/base/index.ts';
import { allowsWrite, resolvedPath } from './rules.ts';

const READ_ONLY = /read-only file system/i;
/** Node reports a folder that cannot be made as missing. */
const MAYBE_REFUSED = /operation not permitted|resource busy|ENOENT.*\bmkdir\b/i;
/** A path in quotes, or a word with a slash in it. */
const PATH = /['"‘`]([^'"’`]+)['"’`]|([^\s'":,]*\/[^\s'":,]+)/g;
/** A shell's complaint about a redirection, which begins with the shell's own path. */
const OF_SHELL = /^\S+: (?:line )?\d+: (?:cannot create )?(.+): read-only file system/i;
const IS_READ_ONLY = ' Its profile is readonly.';
/** Claude Code writes a file beside its place first. */
const DRAFT_ENDING = /\.tmp\.\d+\.\w+$/;
const LONGEST_ERROR_LINE = 1000;

interface Place {
  home: Home;
  userHome: string;
  cwd: string;
  rules: PathRule[];
  /** No setting lets a read-only command write more. */
  isReadOnly: boolean;
}

/** `failedEdit` says what a CLI's own tool was to write. Most of them do not say why they could not. */
export function explainRefusal(place: Place, output: string, failedEdit = ''): string | undefined {
  const lines = output
    .split('\n')
    .filter((line) => line.length <= LONGEST_ERROR_LINE && (READ_ONLY.test(line) || MAYBE_REFUSED.test(line)));
  const refused = [
    ...pathsIn(failedEdit),
    ...lines.flatMap((line) => OF_SHELL.exec(line)?.[1] ?? pathsIn(line).slice(-1)),
  ]
    .map((path) => resolve(place.cwd, path.replace(DRAFT_ENDING, '')))
    .find((path) => !allowsWrite(place.rules, path));
  if (refused) return `The sandbox refused a write to ${refused}.${wayToAllow(place, refused)}`;
  // The command may have gone to another directory first.
  const unplaced = lines.find((line) => READ_ONLY.test(line));
  const wayOut = ` To allow it, the user adds its folder to sandbox.writable in ${place.home.path('config.yml')}.`;
  return (
    unplaced && `The sandbox refused a write (${oneLine(unplaced, 200)}).${place.isReadOnly ? IS_READ_ONLY : wayOut}`
  );
}

function pathsIn(text: string): string[] {
  return [...text.matchAll(PATH)].flatMap(([, quoted, bare]) => quoted ?? bare ?? []);
}

function wayToAllow({ home, userHome, isReadOnly }: Place, path: string): string {
  if (isReadOnly) return IS_READ_ONLY;
  // Its config is not for a subagent to change, and a worktree there is read-only by its subagent's level.
  if (isWithin(resolvedPath(path), resolvedPath(home.root))) return '';
  // The folder of a new file, unless that would open the whole home.
  const isNewInHome = !existsSync(path) && dirname(path) === userHome;
  const setting = `sandbox: { writable: [${JSON.stringify(existsSync(path) || isNewInHome ? path : dirname(path))}] }`;
  return ` To allow it, the user ${isNewInHome ? 'creates it and ' : ''}adds \`${setting}\` to ${home.path('config.yml')}.`;
}
