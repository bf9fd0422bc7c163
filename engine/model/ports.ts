import type { Cli, Model, Place } from '../../adapters/common/adapter.ts';
import type { Home } from '../base/index.ts';
import type { Inspector } from '../config/index.ts';
import type { GitPorts } from './git-ports.ts';
import type { Dispatch } from './notification.ts';
import type { WorkflowPorts } from './script.ts';
import type { Worktree } from './worktree.ts';

/** What a CLI said when it was asked for its models. */
export interface Discovery {
  status: 'available' | 'unsupported' | 'unavailable' | 'failed';
  models: Model[];
  error?: string;
  detail?: string;
}

/**
 * The ports are what the engine needs done outside Redis, such as running git or asking a CLI for its models. The
 * engine only declares them, and `workers/` supplies them.
 */
export interface Ports extends Inspector {
  models(cli: Cli, place: Place): Promise<Model[]>;
  /** The paths that were changed after a commit or a time, whether or not the changes are committed. */
  changedFiles(
    cwd: string,
    env: Record<string, string>,
    since: { commit: string } | { time: number },
  ): Promise<string[]>;
  /** Whether anything in this project has been written, deleted or committed since then, even what git ignores. */
  hasChangedSince(cwd: string, env: Record<string, string>, time: number): Promise<boolean>;
  /** The newest run that a keeper of this subagent has journalled here, and when it last wrote. */
  latestRun(home: Home, subagentId: string): { run: number; at: number } | undefined;
  /** Gives the changes that a reviewer should be shown, or undefined if there is no repository or no change. */
  changesToReview(
    cwd: string,
    env: Record<string, string>,
    copy: string[],
  ): Promise<{ title: string; diff: string } | undefined>;
  /** Sends a notification once. It throws, with no secret in the message, if the receiver does not take it. */
  notify(dispatch: Dispatch): Promise<void>;
  git: GitPorts;
  workflows: WorkflowPorts;
  /** Ends and deletes all that a pruned subagent, or a job without one, has on this host. */
  clearAway(home: Home, owner: { id: string; worktree?: Worktree }): Promise<void>;
}
