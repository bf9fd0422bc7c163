/** Where a draft goes: the remote that the user pushes to, and the branch that it asks to be merged into. */

import { SquadError } from '../../engine/base/index.ts';
import type { Git } from '../git/git.ts';

export interface Destination {
  pushTo: string;
  /** The branch, and the commit that the remote has there now. */
  into: { name: string; commit: string };
  /** Set where `pushTo` is a fork: its owner, and the repository that takes the pull request. */
  fork?: { owner: string; of: string };
}

/** `host`, `owner` and `name` of a remote's URL, in either of git's spellings. */
export function projectOf(url: string): { host: string; owner: string; name: string } | undefined {
  const [, host, owner, name] =
    /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+(?=\/[^/]+\/))?[:/]([^/]+)\/([^/]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  return host && owner && name ? { host, owner, name } : undefined;
}

export async function destinationOf(git: Git): Promise<Destination> {
  const remotes = (await git.text(['remote'])).split('\n').filter(Boolean);
  const branch = await git.maybe(['symbolic-ref', '--short', '--quiet', 'HEAD']);
  const setting = (key: string) => git.maybe(['config', key]);
  const ofBranch = (key: string) => (branch ? setting(`branch.${branch}.${key}`) : undefined);
  const first = (...names: (string | undefined)[]) => names.find((name) => name && remotes.includes(name));
  const tracked = await ofBranch('remote');
  const pushTo = first(
    await ofBranch('pushRemote'),
    await setting('remote.pushDefault'),
    'origin',
    tracked,
    remotes[0],
  );
  if (!pushTo)
    throw new SquadError('validation_error', `${git.cwd} has no remote to push to.`, 'Add one with `git remote add`.');

  const target = first('upstream', tracked, 'origin') ?? pushTo;
  const followed = tracked === target ? (await ofBranch('merge'))?.replace('refs/heads/', '') : undefined;
  const into = await firstPublished(git, target, [followed, branch]);
  const [from, to] = await Promise.all(
    [pushTo, target].map(async (remote) => projectOf((await setting(`remote.${remote}.url`)) ?? '')),
  );
  const isFork = from && to && pushTo !== target;
  return { pushTo, into, fork: isFork ? { owner: from.owner, of: `${to.host}/${to.owner}/${to.name}` } : undefined };
}

/** The first of these branches that the remote has, else its default one. What git remembers of a remote may be stale. */
async function firstPublished(git: Git, remote: string, wanted: (string | undefined)[]): Promise<Destination['into']> {
  const names = [...wanted.filter((name) => name !== undefined), 'main', 'master'];
  const listing = await git.text([
    'ls-remote',
    '--symref',
    '--',
    remote,
    'HEAD',
    ...names.map((name) => `refs/heads/${name}`),
  ]);
  const usual = /^ref: refs\/heads\/(.*)\tHEAD$/m.exec(listing)?.[1];
  const commits = new Map(
    [...listing.matchAll(/^(\w+)\t(?:refs\/heads\/)?(.*)$/gm)].map(([, id, name]) => [
      name === 'HEAD' ? usual : name,
      id,
    ]),
  );
  const name = [...wanted, usual, ...names].find((some) => some && commits.has(some));
  const commit = commits.get(name);
  if (!name || !commit) {
    throw new SquadError(
      'validation_error',
      `${remote} has no branch that a pull request could go into. Nothing was pushed.`,
      'Push your own branch first.',
    );
  }
  if (!(await git.commitOf(commit)))
    await git.must(['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--', remote, `refs/heads/${name}`]);
  return { name, commit };
}
