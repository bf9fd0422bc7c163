/** A subagent's own checkout, outside the user's, and what passes between the engine and the git that keeps it. */
import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Home } from '../home.ts';

/** Where work starts from. */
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
}

export interface Worktree {
  repository: string;
  /** The directory in the user's checkout that it stands for, whose config applies. */
  source: string;
  path: string;
  branch: string;
  base: string;
  /** A plan's result branch. What has been merged in from it is not this worktree's own change. */
  trunk?: string;
  copy: string[];
  setup?: string;
  /** The latest saved commit. */
  head?: string;
  changed_files: string[];
  diff_artifact_id?: string;
  /** The commit up to which its changes are in the user's checkout. */
  applied?: string;
  /** Closing its subagent then removes the directory, and for `discarded` the branch too. */
  fate?: 'merged' | 'discarded';
}

export interface SavedWork {
  head: string;
  base: string;
  files: string[];
  diff: string;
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
    base,
    copy: [...copy, ...secrets],
    setup,
    changed_files: [],
  };
}

export function describeWorktree({ path, branch, base, changed_files, diff_artifact_id }: Worktree) {
  return { path, branch, base, changed_files, diff_artifact_id: diff_artifact_id ?? null };
}

/** What a keeper does in a worktree without the CLI. */
export type Chore = ChoreSteps & {
  /** The user may never have read its commands, so a subagent that has to ask has them asked about too. */
  isUnread?: boolean;
};

type ChoreSteps =
  | { type: 'check'; commands: string[]; commandMs: number }
  | {
      type: 'integrate';
      /** The commit that was accepted. */
      commit: string;
      /** The result as the plan last recorded it. */
      onto: string;
      message: string;
      commands: string[];
      /** Run as well if the combination differs from `commit`, on which they have passed. */
      ownCommands: string[];
      commandMs: number;
    };

export interface CommandRun {
  command: string;
  /** `could_not_run`: the shell found no such program, so the run says nothing about the work. */
  result: 'pass' | 'fail' | 'could_not_run';
  exit_code: number | null;
  timed_out?: boolean;
  started_at: string;
  duration_ms: number;
  /** Its end. */
  output: string;
  commit: string;
}

/** Facts only. Whether they pass is the engine's to say. */
export interface Findings {
  commit: string;
  tree: string;
  base: string;
  changed: { path: string; link?: string }[];
  /** Files with conflict markers from a merge. */
  unresolved: string[];
  /** Repositories inside the worktree, whose files no commit can hold. */
  nested: string[];
  runs: CommandRun[];
}

export type Integration =
  | { outcome: 'merged'; head: string; runs: CommandRun[] }
  | { outcome: 'conflict'; files: string[] }
  | { outcome: 'checks_failed'; runs: CommandRun[] }
  /** The worktree is no longer at the commit that was accepted. */
  | { outcome: 'changed' };

type Variables = Record<string, string>;

export interface GitPorts {
  snapshot(cwd: string, env: Variables, copy: string[], base?: string): Promise<Snapshot>;
  ignores(repository: string, env: Variables, path: string): Promise<boolean>;
  /** The worktree's files as they are now, as a tree or commit, which cannot hold a nested repository. Changes nothing. */
  currentWork(
    worktree: Worktree,
    subagentId: string,
    home: Home,
    env: Variables,
  ): Promise<{ tree: string; isWhole: boolean }>;
  diff(
    repository: string,
    env: Variables,
    from: string,
    to: string,
    maxBytes: number,
  ): Promise<{ diff: string; files: string[] }>;
  /** All or nothing, and never into the index. `applied` is how far an earlier call got. */
  apply(
    repository: string,
    env: Variables,
    range: { base: string; applied?: string; to: string },
  ): Promise<{ files: string[]; already: boolean }>;
  /** Clears the name for a branch that is to start at `commit`. Refuses if work would be lost. */
  freeBranch(repository: string, env: Variables, branch: string, commit: string): Promise<void>;
  /** Does nothing if the branch is there. */
  startBranch(repository: string, env: Variables, branch: string, commit: string): Promise<void>;
  openDraft(request: DraftRequest, env: Variables): Promise<{ url: string; branch: string; created: boolean }>;
}

export interface DraftRequest extends Snapshot {
  head: string;
  branch: string;
  title: string;
  body: string;
}
