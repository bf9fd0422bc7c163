/** What the engine needs git to do. `workers/` supplies it. */
import type { Home } from '../base/index.ts';
import type { Committed, Snapshot, Unsaved, Worktree } from './worktree.ts';

type Variables = Record<string, string>;

/** A checkout of the user's, and the environment that git gets there. */
export interface GitPlace {
  repository: string;
  env: Variables;
}

/** A subagent's worktree on this host. */
export interface WorktreePlace {
  home: Home;
  subagentId: string;
  worktree: Worktree;
  env: Variables;
}

/** Work for the user's checkout: what changed from `base` to `head`, and how far earlier calls got with it. */
export interface WorkRange {
  base: string;
  head: string;
  applied?: string;
  committed?: Committed;
  /** Commits of the user's that had some of the work when it was synced onto them. That part is no longer its own. */
  absorbed?: string[];
}

/** One commit with this message, or one for each commit of a plan's result, with better subjects by task. */
export type CommitWording = { message: string } | { subjects: Record<string, string> };

export interface Applied {
  files: string[];
  /** The checkout had all of it. */
  already: boolean;
  commits?: { id: string; subject: string }[];
  /** The branch's tip after those. */
  tip?: string;
  notices: string[];
}

/** A plan's result, as its record has it. */
export interface ResultBranch extends WorkRange, Pick<Snapshot, 'origin'> {
  branch: string;
  /** What it was before it was rewritten, while its branch may still be there. */
  replaced?: string;
}

/** A result's commits made again, or the first of them that did not fit. */
export type Rewritten =
  | (Pick<ResultBranch, 'origin' | 'base' | 'head' | 'applied' | 'committed' | 'absorbed'> & {
      /** The branch's tip that this was made from. */
      tip: string;
      /** That tip lacks commits which the plan has recorded. */
      wasMovedBack: boolean;
      /** The tasks whose commits were left out. */
      removed: string[];
    })
  | { stuck: string; task?: string; conflicts: string[] };

/** What a merged task changed, as it was checked. */
interface TaskChange {
  task: string;
  from: string;
  to: string;
  subject: string;
}

export interface ResultChange {
  /** The tasks whose commits are left out. */
  without: string[];
  /** One of them that is done. If the user has reworded its commit, or committed it to their own branch, it is undone by this. */
  dropped?: TaskChange;
  /** The other tasks that are done, none of which may lose any of its work. */
  kept: TaskChange[];
  ontoHead?: boolean;
}

export interface DraftRequest extends Pick<WorkRange, 'base' | 'head'>, Pick<Snapshot, 'origin'> {
  branch: string;
  /** The commit that was last pushed there. */
  pushed?: string;
  subjects: Record<string, string>;
  title: string;
  body: string;
  /** Ends the body where the draft stands on other files than the checks ran on. */
  caveat: string;
}

export interface GitPorts {
  snapshot(cwd: string, env: Variables, copy: string[], base?: string): Promise<Snapshot>;
  ignores(site: GitPlace, path: string): Promise<boolean>;
  /** A diff of more than `maxChars` gives each file its share of them. */
  diff(site: GitPlace, from: string, to: string, maxChars: number): Promise<{ diff: string; files: string[] }>;
  /** All or nothing. Only with `wording` does it touch the index, to commit. A refusal advises `syncStep`. */
  apply(home: Home, site: GitPlace, work: WorkRange, syncStep: string, wording?: CommitWording): Promise<Applied>;

  /** The worktree's files as they are now, against `since`. It writes nothing lasting. */
  lookAtWork(site: WorktreePlace, since: string): Promise<{ diff: string; files: string[]; unsaved?: Unsaved }>;
  /** The same files as a commit, with the conflicts left in them and the messages of the subagent's own commits. */
  takeWork(site: WorktreePlace): Promise<{ head: string; unsaved?: Unsaved; unresolved: string[]; messages: string[] }>;

  /** What a worktree has to merge in to be up to date with a snapshot of its checkout. */
  prepareSync(
    site: GitPlace,
    worktree: Worktree,
    head: string,
    snapshot: Snapshot,
  ): Promise<{ onto: string; absorbs: boolean }>;

  /** Clears the name for a branch that is to start at `commit`. Refuses if work would be lost. */
  freeBranch(site: GitPlace, branch: string, commit: string): Promise<void>;
  /** The branch's tip, as the user may have changed it. A branch that is missing, or still at `replaced`, is put right. */
  placeResult(site: GitPlace, result: ResultBranch): Promise<string>;
  /** The same tip, with nothing put right. */
  resultTip(site: GitPlace, result: ResultBranch): Promise<string>;
  /** Makes the result's commits again without those of some tasks, or on the checkout's HEAD. It moves no branch. */
  rewriteResult(site: GitPlace, result: ResultBranch, change: ResultChange): Promise<Rewritten>;
  /** Deletes the branch if it is at `tip`, and not checked out. */
  removeResult(site: GitPlace, branch: string, tip: string): Promise<boolean>;
  /** Keeps a commit from git's clean-up, until `forgetCommits` is called for the same owner. */
  keepCommit(site: GitPlace, owner: string, commit: string): Promise<void>;
  forgetCommits(site: GitPlace, owner: string): Promise<void>;
  openDraft(
    site: GitPlace,
    request: DraftRequest,
  ): Promise<{ url: string; branch: string; created: boolean; pushed: string; isOnOtherFiles: boolean }>;
}
