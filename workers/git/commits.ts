/** Makes commits, and makes a line of them again on another. */
import type { Git } from './git.ts';
import { mergeTrees } from './trees.ts';

type Variables = Record<string, string>;

/** For a user who has not told git who they are. */
export const SQUAD_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Squad'],
    [`GIT_${role}_EMAIL`, 'squad@localhost'],
  ]),
);

export const SNAPSHOT_SUBJECT = 'Uncommitted work, as Squad found it';

/** A change with its message: a commit, or one that is yet to be made. */
export interface CommitStep {
  from: string;
  to: string;
  message: string;
  /** Who wrote it and when, as git's variables. */
  author?: Variables;
  /** For a merge, the commit that it brought in. */
  merged?: string;
}

export async function commitTree(
  git: Git,
  tree: string,
  parents: string[],
  message: string,
  { env = {}, sign = false }: { env?: Variables; sign?: boolean } = {},
): Promise<string> {
  const args = [
    'commit-tree',
    sign ? '--gpg-sign' : '--no-gpg-sign',
    tree,
    ...parents.flatMap((parent) => ['-p', parent]),
  ];
  // A signer may ask for a passphrase, so it is not started on a try that is bound to fail.
  const isKnown = sign && (await git.run(['var', 'GIT_COMMITTER_IDENT'])).ok;
  if (isKnown) return git.text(args, { input: message, env });
  const made = sign ? undefined : await git.maybe(args, { input: message, env });
  return made ?? git.text(args, { input: message, env: { ...SQUAD_IDENTITY, ...env } });
}

/** Whether the user's own commits are signed. */
export async function signsCommits(git: Git): Promise<boolean> {
  return (await git.maybe(['config', '--type=bool', 'commit.gpgSign'])) === 'true';
}

/** The commits after `base` up to `head`, the oldest first. A merge counts as the change to its first parent. */
export async function stepsBetween(git: Git, base: string, head: string): Promise<CommitStep[]> {
  const format = '--format=%H%n%P%n%an%n%ae%n%ad%n%B';
  const commits = await git.list([
    'log',
    '-z',
    '--reverse',
    '--first-parent',
    '--date=raw',
    format,
    `${base}..${head}`,
  ]);
  return commits.map((commit) => {
    const [to = '', parents = '', name = '', email = '', date = '', ...lines] = commit.split('\n');
    const who =
      email === SQUAD_IDENTITY.GIT_AUTHOR_EMAIL ? undefined : { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email };
    return {
      from: parents.split(' ')[0] ?? '',
      to,
      merged: parents.split(' ')[1],
      message: lines.join('\n'),
      author: { ...who, GIT_AUTHOR_DATE: date },
    };
  });
}

export type Replayed =
  | {
      head: string;
      /** The commits that were made, the oldest first. A step that changed nothing has none. */
      made: { id: string; subject: string }[];
      /** Where the line had got to after each step, by the step's `to`. */
      reached: Map<string, string>;
    }
  | { stuck: CommitStep; conflicts: string[] };

/**
 * With `repeatable` the commits carry the steps' own times, so that the same steps give the same commits. Without
 * `keepsMerges` a merge becomes a plain commit.
 */
export async function replay(
  git: Git,
  steps: CommitStep[],
  onto: string,
  { sign = false, repeatable = false, keepsMerges = false } = {},
): Promise<Replayed> {
  const [made, reached] = [[] as { id: string; subject: string }[], new Map<string, string>()];
  let [head, headTree] = [onto, await git.treeOf(onto)];
  for (const step of steps) {
    const merged = await mergeTrees(git, step.from, head, step.to);
    if ('conflicts' in merged) return { stuck: step, conflicts: merged.conflicts };
    if (merged.tree !== headTree) {
      const date = repeatable && step.author?.GIT_AUTHOR_DATE;
      const env = { ...step.author, ...(date && { GIT_COMMITTER_DATE: date }) };
      head = await commitTree(
        git,
        merged.tree,
        keepsMerges && step.merged ? [head, step.merged] : [head],
        `${step.message.trim()}\n`,
        { env, sign },
      );
      headTree = merged.tree;
      made.push({ id: head, subject: subjectOf(step) });
    }
    reached.set(step.to, head);
  }
  return { head, made, reached };
}

export function subjectOf({ message }: CommitStep): string {
  return message.trim().split('\n')[0] ?? '';
}
