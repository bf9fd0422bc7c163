/** What passes between the engine and a keeper: the order for one run of a CLI, and what came of it. */

import type { CliDefinition, CliEvent, Image, Launch, Prompt, Question } from '../../adapters/common/adapter.ts';
import type { Failure } from '../../adapters/common/failure.ts';
import type { Permissions } from '../turns/subagents/permissions.ts';
import type { PromptDelivery } from './job.ts';
import type { SavedWork, Worktree } from './worktree.ts';
import type { Findings, Integration, WorktreeCommand } from './worktree-command.ts';

export interface RunOrder {
  /** Rises over the subagent's life. A keeper starts each number at most once. */
  run: number;
  cli: string;
  definition: CliDefinition;
  generation: number;
  /** If the CLI does not have the conversation, a new one may be opened: nothing was in it. */
  replaceable: boolean;
  launch: Omit<Launch, 'command' | 'env' | 'stateDir' | 'wrapper' | 'rules' | 'mayEdit' | 'untrusted'>;
  permissions: Permissions;
  /** Added to the captured environment. */
  variables: Record<string, string>;
  /** Absent for a run that only opens the conversation. */
  prompt?: Prompt & {
    state: PromptDelivery['state'];
    /** Sent instead where the CLI has the prompt already. */
    continuation: string;
    /** Put before the prompt where nobody can tell whether it has. */
    caveat: string;
    /** The answers and steers that earlier attempts were given, put after whichever text is sent. */
    recap: string;
    /** The images of those steers. */
    recapImages?: Image[];
  };
  /** Made before the CLI starts, and saved after its turn. */
  worktree?: Worktree;
  /** Done there instead of a turn. */
  chore?: WorktreeCommand;
  /** Run once the turn has finished, with or without a worktree. */
  checks?: WorktreeCommand;
  timeoutMs: number;
  /** How long the turn, or a command in the worktree, may go without a sign of life. */
  stallMs?: number;
}

/** What came of a turn's checks, or why none could be run. */
export type Checked = Pick<Findings, 'runs' | 'unresolved'> | { refused: string };

export type RunOutcome =
  | { end: 'completed'; reply: string; questions?: Question[]; checked?: Checked }
  /** The conversation is open, or closed for good, and nothing more was asked. */
  | { end: 'done' }
  | { end: 'found'; result: Findings | Integration }
  /** The worktree could not be made or worked in. */
  | { end: 'broken'; message: string }
  | { end: 'failed'; failure: Failure; partial: string }
  /** `stalled`: it was the silence that lasted too long, not the work. */
  | { end: 'timeout'; partial: string; stalled?: boolean }
  /** `suspended`: Squad itself stopped the CLI, and the job goes on later. */
  | { end: 'cancelled' | 'suspended'; partial: string }
  /** The keeper died. */
  | { end: 'lost' };

export type Completed = Extract<RunOutcome, { end: 'completed' }>;

export type RunEvent =
  | CliEvent
  | { type: 'opened'; nativeId: string; replaced: boolean }
  | { type: 'delivery'; state: 'sent' | 'saved' }
  | { type: 'ask'; id: number; questions: Question[] }
  | { type: 'answered'; id: number }
  | { type: 'steered'; jobId: string }
  | { type: 'saved_work'; work: SavedWork }
  | { type: 'ended'; outcome: RunOutcome };

/** An event with the run's working time so far. */
export type JournalEntry = RunEvent & { worked: number };
