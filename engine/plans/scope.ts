import { posix } from 'node:path';
import picomatch from 'picomatch';
import { leavesRepository } from '../base/index.ts';
import type { Findings } from '../model/index.ts';

/** Returns the part of each scope entry before its first wildcard. '' is the whole repository. */
export function rootsOf(scope: string[]): string[] {
  return scope
    .filter((entry) => !entry.startsWith('!'))
    .map((entry) => (entry === '.' ? '' : picomatch.scan(entry).base));
}

const isWithin = (path: string, root: string) => root === '' || path === root || path.startsWith(`${root}/`);

/** Whether two lists of roots may share a file. A false yes only makes a task wait. An empty scope claims nothing. */
export function overlap(some: string[], others: string[]): boolean {
  return some.some((one) => others.some((other) => isWithin(one, other) || isWithin(other, one)));
}

function matcher(entries: string[]): (path: string) => boolean {
  const globs = picomatch(
    entries.flatMap((entry) => [entry, `${entry}/**`]),
    { dot: true, noextglob: true },
  );
  // Entries also match literally, since folders have names such as `[id]` and `(shop)`.
  return (path) => entries.some((entry) => isWithin(path, entry === '.' ? '' : entry)) || globs(path);
}

/** Lists the changes that the scope does not allow, as lines to show. An entry that begins with `!` excludes paths. */
export function outsideScope(scope: string[], changed: Findings['changed']): string[] {
  const included = scope.filter((entry) => !entry.startsWith('!'));
  const isIncluded = included.length > 0 ? matcher(included) : () => true;
  const isExcluded = matcher(scope.filter((entry) => entry.startsWith('!')).map((entry) => entry.slice(1)));
  const isAllowed = (path: string) => isIncluded(path) && !isExcluded(path);
  return changed.flatMap(({ path, link }) => {
    if (!isAllowed(path)) return [path];
    if (link === undefined) return [];
    const target = posix.isAbsolute(link) ? link : posix.join(posix.dirname(path), link);
    return leavesRepository(target) || !isAllowed(target) ? [`${path} (a link to ${link})`] : [];
  });
}
