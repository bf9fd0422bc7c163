/** One run's work in a worktree: making it, bringing it up to date, and saving what the CLI did. */

import { mkdirSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { listed } from '../../adapters/text/text.ts';
import { messageOf, writePrivateFile } from '../../engine/base/index.ts';
import {
  type CommandRun,
  outdatesSetup,
  REVIEW_CHARS,
  type RunOrder,
  type SavedWork,
  type Unsaved,
  type Worktree,
  wholeDiffFile,
} from '../../engine/model/index.ts';
import { LISTED_FILES } from '../../engine/turns/index.ts';
import type { CommandRunner } from '../commands/runner.ts';
import { changesBetween } from '../git/diff.ts';
import { nameOf } from '../git/git.ts';
import { changesOf, isSubmodule } from '../git/trees.ts';
import { Checkout } from './checkout.ts';
import { baseOf, mergeIn } from './merge.ts';
import { watchCheckout } from './watch.ts';

const STORED_DIFF_CHARS = 1_000_000;
const SETUP_OUTPUT_CHARS = 1000;

export class Workspace {
  readonly checkout: Checkout;
  /** Undefined after a failed save, so that the next one is reported even if it finds nothing new. */
  private reported?: Pick<Worktree, 'head' | 'unsaved'>;
  private changedInCheckout?: () => Promise<string[]>;

  constructor(
    readonly runner: CommandRunner,
    readonly order: RunOrder,
    readonly worktree: Worktree,
  ) {
    const { home, subagentId } = runner.owner;
    this.checkout = new Checkout({ worktree, home, subagentId, env: runner.env });
    if (!worktree.save_error) this.reported = { head: worktree.head, unsaved: worktree.unsaved };
  }

  async prepare(): Promise<void> {
    const { checkout, worktree, order } = this;
    await checkout.ensure(async () => {
      const run = await this.setUp();
      if (run && run.result !== 'pass')
        throw new Error(`worktree.setup exited with ${run.exit_code}: ${run.output.slice(-SETUP_OUTPUT_CHARS)}`);
    });
    if (worktree.onto) await this.catchUp(worktree.onto);
    // The caller's directory may be one that git does not know, such as an empty one.
    mkdirSync(order.launch.cwd, { recursive: true });
    // Nobody reads the notices of a task's jobs, and the sandbox keeps most tasks out of the checkout anyway.
    if (order.prompt && !worktree.trunk)
      this.changedInCheckout = await watchCheckout(checkout.git.at(worktree.repository));
  }

  /** Runs setup again if a manifest has changed since it last ran. Gives the run if that fails. It must be busy. */
  async refreshSetup(commit: string): Promise<CommandRun | undefined> {
    const { checkout, worktree } = this;
    if (!worktree.setup) return undefined;
    const changes = await changesOf(checkout.git, checkout.state?.setUpOn ?? worktree.base, commit);
    if (!changes.some(isSubmodule) && !outdatesSetup(changes.map(({ path }) => nameOf(path)))) return undefined;
    const run = await this.setUp(commit);
    if (run?.result !== 'pass') return run;
    await checkout.noteSetup(commit);
    return undefined;
  }

  /** Commits what is there, and reports it if it is new. */
  async save(caughtUp?: string) {
    const { checkout, worktree, runner } = this;
    const saved = await checkout.save();
    const base = await baseOf(checkout.git, worktree, saved.head);
    const unsaved = await checkout.unsaved(saved, base);
    const news = {
      head: saved.head,
      unsaved: unsaved && { ...unsaved, ignored: unsaved.ignored.slice(0, LISTED_FILES) },
    };
    if (caughtUp || !isDeepStrictEqual(news, this.reported)) {
      const { whole, ...changes } = await changesBetween(checkout.git, base, saved.head, STORED_DIFF_CHARS);
      if (whole.length > REVIEW_CHARS / 2)
        writePrivateFile(wholeDiffFile(runner.owner.home, runner.owner.subagentId), whole);
      const work: SavedWork = { ...news, base, ...changes, caughtUp };
      runner.reporter.emit({ type: 'saved_work', work });
      this.reported = news;
    }
    return { ...saved, base, unsaved };
  }

  /** Saves, and says what the caller would not expect. */
  async finishTurn(): Promise<void> {
    const [{ unsaved }, changed = []] = await Promise.all([this.save(), this.changedInCheckout?.()]);
    for (const text of noticesOf(unsaved, changed)) this.runner.reporter.emit({ type: 'notice', text });
  }

  reportFailedSave(error: unknown): void {
    this.reported = undefined;
    this.runner.reporter.emit({ type: 'save_failed', cause: messageOf(error) });
  }

  private async setUp(commit?: string): Promise<CommandRun | undefined> {
    const { setup: command, path: cwd } = this.worktree;
    if (!command) return undefined;
    // Registering them writes the repository's config, which the sandbox keeps read-only.
    if (/\bsubmodule\b/.test(command)) await this.checkout.git.run(['submodule', 'init']);
    return (await this.runner.run({ command, purpose: 'setup', cwd, limitMs: this.order.timeoutMs, commit })).run;
  }

  private async catchUp(onto: string): Promise<void> {
    const { checkout } = this;
    const { git } = checkout;
    const { head, base, unsaved } = await this.save();
    if ((await git.treeOf(base)) !== (await git.treeOf(onto))) {
      checkout.beginBusy(head, unsaved);
      const merged = await mergeIn(checkout, base, onto);
      // A setup that fails, or has to wait for a conflict, runs again before the next checks.
      if (merged.conflicts.length === 0) await this.refreshSetup(merged.head);
      await checkout.endBusy(merged.head, !unsaved?.submodules.length);
    }
    await this.save(onto);
  }
}

function noticesOf(unsaved: Unsaved | undefined, changedInCheckout: string[]): string[] {
  const { nested = [], ignored = [] } = unsaved ?? {};
  return [
    ...nested.map(
      (path) => `${path} is a git repository of its own, so its files are in the worktree but not on the branch.`,
    ),
    ignored.length > 0 &&
      `These files are ignored, private, or have a name that git does not take, so only the worktree has them, and it is kept for their sake: ${listed(ignored, 10)}.`,
    changedInCheckout.length > 0 &&
      `The checkout changed during the turn, and the worktree does not have that: ${listed(changedInCheckout, 10)}. If the change is not yours, the subagent may have written there.`,
  ].filter((text) => text !== false);
}
