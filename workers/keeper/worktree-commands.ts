/** What a run does without the CLI: making its worktree, checks, and merges. */

import { setTimeout as sleep } from 'node:timers/promises';
import { fullDiskProblem, isDiskFull, messageOf } from '../../engine/base/index.ts';
import {
  type CommandRun,
  type Completed,
  extractChoices,
  type RunOrder,
  type RunOutcome,
  type WorktreeCommand,
} from '../../engine/model/index.ts';
import type { CommandRunner } from '../commands/runner.ts';
import { GitInterrupted } from '../git/git.ts';
import { check } from '../worktrees/check.ts';
import { integrate } from '../worktrees/integrate.ts';
import { Workspace } from '../worktrees/workspace.ts';

const TRIES_AFTER_TURN = 5;
const PAUSE_MS = 1000;

export class WorktreeCommands {
  private readonly workspace?: Workspace;

  /** `endCli` also ends what its turns left running, such as a server with older code that a check would talk to. */
  constructor(
    private readonly runner: CommandRunner,
    private readonly order: RunOrder,
    private readonly endCli: () => Promise<void>,
  ) {
    this.workspace = order.worktree && new Workspace(runner, order, order.worktree);
  }

  async stop(): Promise<void> {
    if (this.workspace || this.order.checks) await this.runner.stop();
  }

  /** Gives the run's outcome, unless a turn is to follow. */
  async beforeTurn(): Promise<RunOutcome | undefined> {
    const { workspace, order } = this;
    const { chore: command } = order;
    if (!workspace) return undefined;
    try {
      if (command && (command.commands.length > 0 || (command.type === 'integrate' && command.ownCommands.length > 0)))
        await this.endCli();
      await workspace.prepare();
      if (!command) return undefined;
      const result = await (command.type === 'check' ? check(workspace, command) : integrate(workspace, command));
      return { end: 'found', result };
    } catch (error) {
      // The CLI has heard nothing yet, so the whole run is simply tried again.
      if (isInterruption(error)) return { end: 'lost', cause: messageOf(error) };
      return { end: 'broken', message: messageOf(error) };
    }
  }

  async saveTurn(): Promise<void> {
    const { workspace } = this;
    if (workspace)
      await this.retrying(() => workspace.finishTurn()).catch((error) => workspace.reportFailedSave(error));
  }

  /** A turn that ends with a question is not finished, so there is nothing to check yet. */
  checksDue({ reply, questions = [] }: Completed): WorktreeCommand | undefined {
    const { checks } = this.order;
    return checks && questions.length + extractChoices(reply).asked.length === 0 ? checks : undefined;
  }

  async checkTurn(outcome: Completed, command: WorktreeCommand): Promise<RunOutcome> {
    try {
      if (command.commands.length > 0) await this.endCli();
      await this.saveTurn();
      const { runs, unresolved } = await this.retrying(async () => {
        this.runner.signal.throwIfAborted();
        if (!this.workspace) return this.inPlace(command);
        await this.workspace.checkout.undoBusy();
        return check(this.workspace, command);
      });
      return { ...outcome, checked: { runs, unresolved } };
    } catch (error) {
      return { ...outcome, checked: { refused: messageOf(error) } };
    }
  }

  /** A step after the turn is tried again here, since a new run would prompt the CLI again and replace its reply. */
  private async retrying<T>(step: () => Promise<T>): Promise<T> {
    const { owner, reporter, signal } = this.runner;
    for (let tries = 1; ; tries++) {
      try {
        return await step();
      } catch (error) {
        if (!isInterruption(error) || tries === TRIES_AFTER_TURN) throw error;
        // Stopping a run kills its git too, which is no news.
        if (tries === 1 && !signal.aborted)
          reporter.emit({ type: 'notice', text: `A step had to be tried again: ${messageOf(error)}` });
      }
      do await sleep(PAUSE_MS);
      while (fullDiskProblem(owner.home) && !signal.aborted);
    }
  }

  private async inPlace({ commands, commandMs: limitMs }: WorktreeCommand) {
    const runs: CommandRun[] = [];
    for (const command of commands)
      runs.push((await this.runner.run({ command, purpose: 'check', cwd: this.order.launch.cwd, limitMs })).run);
    return { runs, unresolved: [] };
  }
}

/** A killed git or a full disk says nothing about the work. */
function isInterruption(error: unknown): boolean {
  return error instanceof GitInterrupted || isDiskFull(error);
}
