/** What a keeper does without the CLI, and what it finds. */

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
  /** What the result was before it was rewritten, while its branch may still be there. */
  replaced?: string;
  message: string;
  /** Run as well if the combination differs from `commit`, on which they have passed. */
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
  /** Its end. */
  output: string;
  /** Where `output` is not all of a failure's: the first error, and the file that has the rest. */
  first_error?: string;
  log?: string;
  /** It fails in the same way without the task's changes. */
  fails_on_base?: boolean;
  /** Empty outside a worktree. */
  commit: string;
}

/** Facts only. Whether they pass is the engine's to say. */
export interface Findings {
  commit: string;
  tree: string;
  base: string;
  changed: { path: string; link?: string }[];
  /** Files with conflict markers from a merge, and the notes of other conflicts. */
  unresolved: string[];
  /** Repositories inside the worktree, whose files no commit can hold. */
  nested: string[];
  /** Those that were changed. */
  submodules?: string[];
  runs: CommandRun[];
}

export type Integration =
  | { outcome: 'merged'; head: string; runs: CommandRun[] }
  | { outcome: 'conflict'; files: string[] }
  | { outcome: 'checks_failed'; runs: CommandRun[] }
  /** The worktree is no longer at the commit that was accepted. */
  | { outcome: 'changed' };
