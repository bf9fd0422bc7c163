/** What the user would not expect of a checkout after an apply. */

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { listed } from '../../adapters/text/text.ts';
import type { WorkRange } from '../../engine/model/index.ts';
import { type Git, nameOf } from '../git/git.ts';
import type { Change } from '../git/trees.ts';

/** Set where some of the work was committed on a branch that the user has since left. */
export async function missingPart(git: Git, { absorbed = [] }: WorkRange): Promise<string | undefined> {
  for (const commit of absorbed.toReversed()) {
    if (await git.isAncestor(commit, 'HEAD')) continue;
    const id = commit.slice(0, 12);
    return `Part of the work was committed earlier, up to ${id}, and this branch does not have that commit. Unless you have brought it over in another way, \`git merge ${id}\` does.`;
  }
  return undefined;
}

export async function stagedNotices(git: Git, due: Change[]): Promise<string[]> {
  const staged = new Set(await git.rawList(['diff', '--cached', '-z', '--name-only', '--no-renames']).catch(() => []));
  const stale = due.filter(({ path }) => staged.has(path)).map(({ path }) => nameOf(path));
  if (stale.length === 0) return [];
  return [
    `You have staged an earlier state of these, which \`git commit\` would take. \`git add\` brings it up to date: ${listed(stale, 10)}.`,
  ];
}

export async function hookNotices(git: Git): Promise<string[]> {
  const folder = await git.maybe(['rev-parse', '--git-path', 'hooks'], { hooks: true });
  const hooks = ['pre-commit', 'commit-msg'].filter((name) => folder && existsSync(resolve(git.cwd, folder, name)));
  return hooks.length > 0
    ? [`Your ${hooks.join(' and ')} ${hooks.length > 1 ? 'hooks were' : 'hook was'} not run.`]
    : [];
}
