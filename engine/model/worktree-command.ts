/** A worktree command has a keeper check or merge work without the CLI. This file also has the types of its results. */

export type WorktreeCommand = (Checking | Merging) & {
  commands: string[];
  commandMs: number;
  /** The user may never have read its commands, so a subagent that has to ask has them asked about too. */
  isUnread?: boolean;
};

interface Checking {
  type: 'check';
}

interface Merging {
  type: 'integrate';
  /** The commit that was accepted. */
  commit: string;
  /** The result as the plan last recorded it. */
  onto: string;
  /** The result's tip before it was rewritten. It is kept while the branch may still point there. */
  replaced?: string;
  message: string;
  /** The task's own checks. They passed on `commit`, and are run again only if the merged files differ from it. */
  ownCommands: string[];
}

export interface CommandRun {
  command: string;
  /** `could_not_run`: the shell found no such program, so the run says nothing about the work. */
  result: 'pass' | 'fail' | 'could_not_run';
  exit_code: number | null;
  timed_out?: boolean;
  started_at: string;
  duration_ms: number;
  /** The end of what the command printed. */
  output: string;
  /** The first error, and the file with the whole output. They are set only if a failure's `output` was cut. */
  first_error?: string;
  log?: string;
  /** It fails in the same way without the task's changes. */
  fails_on_base?: boolean;
  /** The commit that the command ran on. It is empty outside a worktree. */
  commit: string;
}

/** What a keeper found when it checked some work. These are only facts: the engine decides whether they pass. */
export interface Findings {
  commit: string;
  tree: string;
  base: string;
  changed: { path: string; link?: string }[];
  /** Files with conflict markers from a merge, and the notes of other conflicts. */
  unresolved: string[];
  /** Repositories inside the worktree, whose files no commit can hold. */
  nested: string[];
  /** The submodules that were changed. */
  submodules?: string[];
  runs: CommandRun[];
}

export type Integration =
  | { outcome: 'merged'; head: string; runs: CommandRun[] }
  | { outcome: 'conflict'; files: string[] }
  | { outcome: 'checks_failed'; runs: CommandRun[] }
  /** The worktree is no longer at the commit that was accepted. */
  | { outcome: 'changed' };
