/** Where a draft goes: the remote that the user pushes to, and the branch that it asks to be merged into. */
import { SquadError } from '../../engine/errors.ts';
import type { Git } from '../git/git.ts';

export interface Destination {
  pushTo: string;
  /** The branch, and its remote-tracking ref. */
  into: { name: string; ref: string };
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
  const usual = (await git.maybe(['symbolic-ref', '--quiet', `refs/remotes/${target}/HEAD`]))?.replace(
    `refs/remotes/${target}/`,
    '',
  );
  for (const name of [followed, branch, usual, 'main', 'master']) {
    const ref = `refs/remotes/${target}/${name}`;
    if (!name || !(await git.commitOf(ref))) continue;
    const [from, to] = await Promise.all(
      [pushTo, target].map(async (remote) => projectOf((await setting(`remote.${remote}.url`)) ?? '')),
    );
    const fork =
      from && to && pushTo !== target ? { owner: from.owner, of: `${to.host}/${to.owner}/${to.name}` } : undefined;
    return { pushTo, into: { name, ref }, fork };
  }
  throw new SquadError(
    'validation_error',
    `git knows no branch of ${target} that a pull request could go into. Nothing was pushed.`,
    `Run \`git fetch ${target}\`, or push your own branch first.`,
  );
}
