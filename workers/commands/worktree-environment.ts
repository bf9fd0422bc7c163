/** A shell that was set up for the user's checkout would have a worktree's commands run the checkout's code. */

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, relative } from 'node:path';
import { isWithin, userHome } from '../../engine/base/index.ts';
import { isDisposable, type Worktree } from '../../engine/model/index.ts';
import { resolvedPath } from '../sandbox/rules.ts';

type Variables = Record<string, string>;
type Purpose = 'cli' | 'check' | 'setup';

const SEARCH_PATHS = /PATH$|^(RUBYLIB|PERL5LIB)$/;
const PYTHON_ENVIRONMENTS = ['VIRTUAL_ENV', 'CONDA_PREFIX', 'UV_PROJECT_ENVIRONMENT'];
const NOT_OF_THE_PROJECT = /^(HOME|TMPDIR|OLDPWD|_|(SQUAD|GIT|XDG)_.*)$/;

/** The variables, with what they name in the checkout replaced by its counterpart in the worktree. */
export function pointedAtWorktree(env: Variables, { repository, path: root }: Worktree, purpose: Purpose): Variables {
  // In a repository of dotfiles, what the variables name are the user's tools.
  if (isWithin(userHome(env), repository)) return env;
  const counterpart = (path: string) => {
    const real = isAbsolute(path) ? resolvedPath(path) : '';
    return real && isWithin(real, repository) && !isWithin(real, root)
      ? join(root, relative(repository, real))
      : undefined;
  };
  const searched = (entry: string): string[] => {
    const own = counterpart(entry);
    if (!own) return [entry];
    // The CLI itself may be installed in the checkout.
    if (purpose === 'cli') return [own, entry];
    // Its packages serve a check. A setup would install into it.
    if (isPythonEnvironment(dirname(entry))) return purpose === 'setup' || existsSync(own) ? [own] : [entry];
    return existsSync(own) || isDisposable(relative(root, own)) ? [own] : [own, entry];
  };
  const pointed = (name: string, value: string): string => {
    if (NOT_OF_THE_PROJECT.test(name)) return value;
    if (SEARCH_PATHS.test(name)) return value.split(delimiter).flatMap(searched).join(delimiter);
    const isPython = PYTHON_ENVIRONMENTS.includes(name);
    // A CLI's own variables may lead to its login, which no worktree has.
    const own = purpose === 'cli' && !isPython ? undefined : counterpart(value);
    return own && (existsSync(own) || (isPython && purpose === 'setup')) ? own : value;
  };
  const result = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, pointed(name, value)]));
  const prefixes = [
    ...(result.PATH ?? '').split(delimiter).map(dirname),
    join(userHome(env), '.local'),
    join(root, '.venv'),
  ];
  const sources = [...new Set(prefixes)].flatMap(editableSources).flatMap((source) => counterpart(source) ?? []);
  // Python looks there before it looks at what is installed.
  if (sources.length > 0) result.PYTHONPATH = [...new Set(sources), result.PYTHONPATH ?? []].flat().join(delimiter);
  return result;
}

function isPythonEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((name) => existsSync(join(folder, name)));
}

/** The folders from which an installation of Python imports packages that were installed as editable. */
function editableSources(prefix: string): string[] {
  const folders = namesIn(join(prefix, 'lib'), /^python\d/).flatMap((python) =>
    namesIn(python, /^(site|dist)-packages$/),
  );
  return folders
    .flatMap((folder) => namesIn(folder, /\.(pth|egg-link)$|^__editable__.*\.py$/))
    .flatMap((file) => {
      const text = textOf(file);
      if (!file.endsWith('.py')) return text.split(/\r?\n/).filter(isAbsolute);
      // setuptools maps each package's name to its own folder.
      const mapping = /^MAPPING\b.*$/m.exec(text)?.[0] ?? '';
      return [...mapping.matchAll(/: '(\/[^']+)'/g)].map(([, path = '']) => dirname(path));
    });
}

function namesIn(folder: string, pattern: RegExp): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
  } catch {
    return [];
  }
}

/** Python passes over a file that it may not read, too. */
function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
