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

/** A range of work for the user's checkout: the changes from `base` to `head`, and how much of it is there already. */
export interface WorkRange {
  base: string;
  head: string;
  applied?: string;
  committed?: Committed;
  /** The user's commits that already had some of the work when it was synced onto them. That part no longer counts. */
  absorbed?: string[];
}

/** How to commit work: as one commit with `message`, or as one for each task of a plan, with `subjects` by task. */
export type CommitWording = { message: string } | { subjects: Record<string, string> };

export interface Applied {
  files: string[];
  /** The checkout already had all of the work. */
  already: boolean;
  commits?: { id: string; subject: string }[];
  /** The branch's tip after those commits. */
  tip?: string;
  notices: string[];
}

/** A plan's result, as its record has it. */
export interface ResultBranch extends WorkRange, Pick<Snapshot, 'origin'> {
  branch: string;
  /** The result's tip before it was rewritten. It is kept while the branch may still point there. */
  replaced?: string;
}

/** The outcome of rewriting a result: its new commits, or the first commit that did not apply. */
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
  /** The dropped task, if done. This undoes it if the user has reworded its commit or put it on their branch. */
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
  /** Text that ends the body if the draft's files differ from those that the checks ran on. */
  caveat: string;
}

export interface GitPorts {
  snapshot(cwd: string, env: Variables, copy: string[], base?: string): Promise<Snapshot>;
  ignores(site: GitPlace, path: string): Promise<boolean>;
  /** Gives the diff between two commits. If it is longer than `maxChars`, each file gets its share of them. */
  diff(site: GitPlace, from: string, to: string, maxChars: number): Promise<{ diff: string; files: string[] }>;
  /** Applies all the work or none. Only with `wording` does it touch the index. A refusal advises `syncStep`. */
  apply(home: Home, site: GitPlace, work: WorkRange, syncStep: string, wording?: CommitWording): Promise<Applied>;

  /** Compares the worktree's present files with `since`. It writes nothing lasting. */
  lookAtWork(
    site: WorktreePlace,
    since: string,
  ): Promise<{ tree: string; diff: string; files: string[]; unsaved?: Unsaved }>;
  /** Commits the worktree's files. Also gives the conflicts left in them, and the subagent's own commit messages. */
  takeWork(
    site: WorktreePlace,
  ): Promise<{ head: string; tree: string; unsaved?: Unsaved; unresolved: string[]; messages: string[] }>;

  /** Works out what a worktree has to merge in to be up to date with a snapshot of the user's checkout. */
  prepareSync(
    site: GitPlace,
    worktree: Worktree,
    head: string,
    snapshot: Snapshot,
  ): Promise<{ onto: string; absorbs: boolean }>;

  /** Clears the name for a branch that is to start at `commit`. Refuses if work would be lost. */
  freeBranch(site: GitPlace, branch: string, commit: string): Promise<void>;
  /** Gives the branch's tip, which the user may have moved. A branch that is missing or at `replaced` is put right. */
  placeResult(site: GitPlace, result: ResultBranch): Promise<string>;
  /** Gives the same tip as `placeResult`, but changes nothing. */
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
