import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';

/** Where a program is. Relative PATH entries are skipped: they would let a repository supply the program. */
export function locate(program: string, path: string | undefined): string | undefined {
  const directories = (path ?? '').split(delimiter).filter(isAbsolute);
  const candidates = isAbsolute(program) ? [program] : directories.map((directory) => join(directory, program));
  return candidates.find(isExecutable);
}

/**
 * A PATH that outlasts its links: each entry that leads through one is followed by the directory that it leads to.
 * fnm, for one, gives each shell a link that a logout or a reboot removes. The link stays in front, since others, such
 * as Homebrew's and Nix's, outlast the version that they point to.
 */
export function withRealDirectories(path: string): string {
  const entries = path.split(delimiter);
  const lasting: string[] = [];
  for (const [index, entry] of entries.entries()) {
    lasting.push(entry);
    const real = isAbsolute(entry) ? realDirectory(entry) : undefined;
    const isThere = !real || real === resolve(entry) || lasting.includes(real) || entries[index + 1] === real;
    if (!isThere && !real.includes(delimiter)) lasting.push(real);
  }
  return lasting.join(delimiter);
}

export function realDirectory(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function isExecutable(file: string): boolean {
  try {
    // Most candidates are absent, and an exception for each would be slow.
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
