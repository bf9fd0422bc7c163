import { posix } from 'node:path';
import { z } from 'zod';

export function leavesRepository(path: string): boolean {
  return /^(\/|~|[A-Za-z]:)/.test(path) || /^\.\.(\/|$)/.test(posix.normalize(path));
}

/** A path or glob from a repository's root, however it was spelt: `./src/`, `src\\api`. */
export const repositoryPath = z
  .string()
  .trim()
  .min(1)
  .max(500)
  .overwrite((path) => posix.normalize(path.replace(/\\(?![[\](){}*?])/g, '/')).replace(/(.)\/$/, '$1'))
  .refine(
    (path) => !leavesRepository(path) && !/(^|[/{,])\.\.([/},]|$)/.test(path),
    'leaves the repository; give a path from its root',
  )
  .refine((path) => !/(^|\/)\.git(\/|$)/i.test(path), "is inside git's own directory");

/** For two absolute paths. A folder is within itself. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}
