/** A worktree is a subagent's own checkout, outside the user's. Its work is saved as commits, to be applied later. */

import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Home } from '../base/index.ts';
import type { Config } from '../config/index.ts';

/** A snapshot is the state of the user's checkout that work starts from. */
export interface Snapshot {
  /** The root of the user's checkout. */
  repository: string;
  /** The caller's directory below that root. */
  prefix: string;
  /** The commit that the user had checked out, or named. */
  origin: string;
  /** `origin`, with whatever was uncommitted on top. Only what changes after it is ever shown, applied or pushed. */
  base: string;
  /** Untracked files that seem to hold secrets. They are not in `base`, and each worktree gets a copy. */
  secrets?: string[];
  /** Untracked files that are too large to store. They are in neither `base` nor a worktree. */
  large?: string[];
}

export interface Worktree {
  repository: string;
  /** The directory in the user's checkout that it stands for, whose config applies. */
  source: string;
  path: string;
  /** The name by which git knows its work. */
  branch: string;
  /** That name is no branch but a ref below `refs/squad`, so it stays out of the user's lists. */
  is_hidden?: true;
  base: string;
  /** A newer state of what it builds on, which is merged in before anything else is done there. */
  onto?: string;
  /** The values that this record takes once `onto` is merged in. */
  after_sync?: Pick<Worktree, 'applied' | 'absorbed'>;
  /** A plan's result branch. What has been merged in from it is not this worktree's own change. */
  trunk?: string;
  copy: string[];
  setup?: string;
  /** The latest saved commit. */
  head?: string;
  changed_files: string[];
  diff_artifact_id?: string;
  /** The work that the latest save could not commit, if there was any. */
  unsaved?: Unsaved;
  /** Why the latest save failed, if it did. The directory then has work that `head` and `changed_files` lack. */
  save_error?: string;
  /** The commit up to which its changes are in the user's checkout. */
  applied?: string;
  /** Its files have changed since then, though no turn has saved that, as after a workflow's command. */
  is_edited?: true;
  committed?: Committed;
  /** The user's commits that had some of its work when it was synced onto them. */
  absorbed?: string[];
  /** Once this is set, a close removes the directory unless it has unsaved work. The commits stay until pruning. */
  fate?: 'merged' | 'discarded';
}

/** Work that only the worktree's directory has, since no commit can hold it. */
export interface Unsaved {
  submodules: string[];
  /** Repositories inside it. */
  nested: string[];
  /** New or changed files that are private, that git ignores, or whose names it does not take. Not dependencies or build output. */
  ignored: string[];
}

/** The work up to `head` was committed to the user's branch, whose tip became `as`. */
export interface Committed {
  head: string;
  as: string;
  at: number;
}

export interface SavedWork {
  head: string;
  base: string;
  files: string[];
  diff: string;
  unsaved?: Unsaved;
  /** The worktree's `onto`, once that is merged in. */
  caughtUp?: string;
}

export function newWorktree(
  home: Home,
  { repository, prefix, base, secrets = [] }: Snapshot,
  { copy, setup }: Config['worktree'],
  { id, alias }: { id: string; alias: string },
): Worktree {
  const word = (text: string) =>
    text
      .replace(/[^A-Za-z0-9_]+/g, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 40) || 'work';
  const name = `${word(alias)}-${id.slice(-8)}`;
  return {
    repository,
    source: join(repository, prefix),
    path: join(realpathSync(home.root), 'worktrees', `${word(basename(repository))}-${name}`),
    branch: `squad/${name}`,
    is_hidden: true,
    base,
    copy: [...copy, ...secrets],
    setup,
    changed_files: [],
  };
}

export function refOf({ branch, is_hidden }: Worktree): string {
  return is_hidden ? `refs/${branch}` : `refs/heads/${branch}`;
}

export function leftBehind(unsaved: Unsaved | undefined): string[] {
  return unsaved ? [...unsaved.submodules, ...unsaved.nested, ...unsaved.ignored] : [];
}

/** The file with all of a diff that was too long to hand to a reviewer. */
export function wholeDiffFile(home: Home, subagentId: string): string {
  return join(home.subagentDirectory(subagentId), 'changes.diff');
}

/** Whether it has changes, or may have some that could not be saved. */
export function hasChanges({ changed_files, save_error }: Pick<Worktree, 'changed_files' | 'save_error'>): boolean {
  return changed_files.length > 0 || save_error !== undefined;
}

export function notSavedNotice(cause: string): string {
  return `Its work could not be committed, and stays in its worktree: ${cause}`;
}

export function describeWorktree(worktree: Worktree) {
  const { path, branch, base, changed_files, diff_artifact_id, unsaved, trunk, save_error } = worktree;
  return {
    path,
    branch,
    base,
    changed_files,
    diff_artifact_id: diff_artifact_id ?? null,
    merges_into: trunk,
    left_behind: unsaved && leftBehind(unsaved),
    save_error,
  };
}
