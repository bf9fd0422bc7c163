/** The files by which a repository makes a coding CLI run commands, and whether the user has trusted them. */

import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Cli, Place, ProjectFile } from '../../adapters/common/adapter.ts';
import { directoriesDownTo } from '../../adapters/common/settings.ts';
import { listed } from '../../adapters/text/text.ts';
import {
  digest,
  type Environment,
  type Home,
  isRepositoryRoot,
  isWithin,
  mainCheckoutOf,
  repositoryOf,
  stepTo,
  userHome,
} from '../base/index.ts';
import { type TrustedFile, trustOf } from './trusted/records.ts';

export interface UntrustedSettings {
  /** Where the CLI would look for the project's settings. */
  directories: string[];
  notice: string;
}

/** From the repository's root down to `cwd`. What lies in the user's home itself is theirs, and not a project's. */
function projectDirectories(cwd: string, env: Environment): string[] {
  const root = repositoryOf(cwd);
  const home = existsSync(userHome(env)) ? realpathSync(userHome(env)) : '/';
  return directoriesDownTo(cwd).filter(
    (directory) => !isWithin(home, directory) && (isWithin(directory, root) || !isRepositoryRoot(root)),
  );
}

/** Those that need trust. */
export function cliSettingsFiles(clis: readonly Cli[], cwd: string, env: Environment): (ProjectFile & TrustedFile)[] {
  const files = projectDirectories(cwd, env).flatMap((path) => clis.flatMap((cli) => cli.projectFiles?.(path) ?? []));
  return files
    .filter(({ path, grants }) => grants.length > 0 && statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((file) => ({ ...file, digest: digest(file.trustedPart ?? readFileSync(file.path, 'latin1')) }));
}

/** Undefined where the CLI may take the project's settings as they are. A worktree is as trusted as its checkout. */
export function distrustOf(home: Home, cli: Cli, place: Place): UntrustedSettings | undefined {
  const files = cliSettingsFiles([cli], place.cwd, place.env);
  if (files.length === 0) return undefined;
  const root = repositoryOf(place.cwd);
  const checkout = mainCheckoutOf(root);
  const spellings = (path: string) => [path, join(checkout, relative(root, path))];
  const isTrusted = ({ path, digest }: TrustedFile) =>
    spellings(path).some((each) => trustOf(home, { path: each, digest }) === 'trusted');
  const directories = projectDirectories(place.cwd, place.env);
  if (files.every(isTrusted) || cli.trustsProject?.(place, directories.flatMap(spellings))) return undefined;
  const folders = directories.flatMap((directory) => cli.projectFolders?.map((name) => join(directory, name)) ?? []);
  const leftOut = [
    ...files.map(({ path, grants }) => `${relative(root, path)} (${listed(grants, 6)})`),
    ...folders.filter(existsSync).map((path) => relative(root, path)),
  ];
  const where = isWithin(root, home.root) ? spellings(place.cwd)[1] : place.cwd;
  const step = `the user reads them and runs ${stepTo('trust')} in ${where}`;
  return {
    directories,
    notice: cli.needsTrust
      ? `This repository is not trusted, and ${cli.label} cannot start without ${listed(leftOut, 6)}. To allow them, ${step}.`
      : `This repository is not trusted, so ${cli.label} runs without ${listed(leftOut, 6)}. What those files forbid still holds. To use them, ${step}.`,
  };
}
