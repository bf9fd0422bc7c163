/** What passes between the engine and a keeper: the order for one run of a CLI, and what came of it. */

import type { CliDefinition, CliEvent, Image, Launch, Level, Prompt, Question } from '../../adapters/common/adapter.ts';
import type { Failure } from '../../adapters/common/failure.ts';
import type { PromptDelivery } from './job-kinds.ts';
import type { SavedWork, Worktree } from './worktree.ts';
import type { Findings, Integration, WorktreeCommand } from './worktree-command.ts';

/** What a keeper is told to do for one attempt of a job. */
export type Order = RunOrder | CommandOrder;

/** One run of a subagent's CLI, or of the commands that Squad runs for it. */
export interface RunOrder {
  /** The run's number, which rises over the subagent's life. A keeper starts each number at most once. */
  run: number;
  cli: string;
  definition: CliDefinition;
  generation: number;
  /** If the CLI does not have the conversation, a new one may be opened: nothing was in it. */
  replaceable: boolean;
  launch: Omit<Launch, 'command' | 'env' | 'stateDir' | 'wrapper' | 'rules' | 'mayEdit' | 'untrusted'>;
  permissions: Permissions;
  /** Variables that are added to the captured environment. */
  variables: Record<string, string>;
  /** The prompt to send. It is absent for a run that only opens the conversation. */
  prompt?: Prompt & {
    state: PromptDelivery['state'];
    /** The text that is sent instead if the CLI has the prompt already. */
    continuation: string;
    /** The text that is put before the prompt if nobody can tell whether the CLI has it. */
    caveat: string;
    /** The answers and steers that earlier attempts were given, put after whichever text is sent. */
    recap: string;
    /** The images of those steers. */
    recapImages?: Image[];
  };
  /** The worktree to work in. It is made before the CLI starts, and saved after its turn. */
  worktree?: Worktree;
  /** A command that is run in the worktree instead of a turn. */
  chore?: WorktreeCommand;
  /** The checks that are run once the turn has finished, with or without a worktree. */
  checks?: WorktreeCommand;
  timeoutMs: number;
  /** How long the turn, or a command in the worktree, may go without a sign of life. */
  stallMs?: number;
}

/** One run of a shell command that belongs to no subagent. */
export interface CommandOrder extends Pick<RunOrder, 'run' | 'permissions' | 'timeoutMs'> {
  command: string;
  cwd: string;
}

/** What came of a turn's checks, or why none could be run. */
export type Checked = Pick<Findings, 'runs' | 'unresolved'> | { refused: string };

/** What a command job's command printed, exactly. */
interface Printed {
  stdout: string;
  stderr: string;
}

export type RunOutcome =
  | { end: 'completed'; reply: string; questions?: Question[]; checked?: Checked }
  /** The conversation is open, or closed for good, and nothing more was asked. */
  | { end: 'done' }
  | { end: 'found'; result: Findings | Integration }
  /** A command job's command ran to its end. */
  | ({ end: 'exited'; code: number | null } & Printed)
  /** The worktree could not be made or worked in, or a command was not allowed to run. */
  | { end: 'broken'; message: string }
  | { end: 'failed'; failure: Failure; partial: string }
  /** The run was out of time. `stalled` means that it was silent for too long, and not that it worked too long. */
  | { end: 'timeout'; partial: string; stalled?: boolean; printed?: Printed }
  /** `suspended`: Squad itself stopped the CLI, and the job goes on later. */
  | { end: 'cancelled' | 'suspended'; partial: string; printed?: Printed }
  /** The keeper died, or `cause` broke off one of its own steps, as a full disk does. */
  | { end: 'lost'; cause?: string };

export type Completed = Extract<RunOutcome, { end: 'completed' }>;

export type RunEvent =
  | CliEvent
  | { type: 'opened'; nativeId: string; replaced: boolean }
  | { type: 'delivery'; state: 'sent' | 'saved' }
  | { type: 'ask'; id: number; questions: Question[] }
  | { type: 'answered'; id: number }
  | { type: 'steered'; jobId: string }
  | { type: 'saved_work'; work: SavedWork }
  | { type: 'save_failed'; cause: string }
  | { type: 'ended'; outcome: RunOutcome };

/** An event with the run's working time so far. */
export type JournalEntry = RunEvent & { worked: number };

/** One entry of a job's log. A `notice` is any line from Squad itself, such as a retry, a question or a handover. */
export type LogEntry = Extract<CliEvent, { type: 'text' | 'tool_start' | 'tool_end' | 'notice' }>;

export interface Permissions {
  level: Level;
  /** The most that the config gives its CLI. Only a flag makes `level` wider. */
  ceiling?: Level;
  /** The paths that the user has added to what the `workspace` level may write. */
  writable: string[];
  mayDelegate: boolean;
}

/** Gives what the CLI said and which tools it called, as plain text. */
export function plainOutput(entries: RunEvent[]): string {
  const pieces = entries.map((entry) =>
    entry.type === 'text' ? entry.text : entry.type === 'tool_start' ? `\n[${entry.name}] ${entry.summary}\n` : '',
  );
  return pieces.join('');
}
