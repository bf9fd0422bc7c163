/** One run's work in a worktree: making it, saving what the CLI did, and the commands that Squad runs there. */
import { mkdirSync } from 'node:fs';
import type { RunOrder } from '../../engine/attempts/run.ts';
import type { Home } from '../../engine/home.ts';
import { readEnvironment } from '../../engine/subagents/environment.ts';
import type { CommandRun, SavedWork, Worktree } from '../../engine/worktrees/worktree.ts';
import { changesBetween } from '../git/diff.ts';
import { endTree, TREE_VARIABLE } from '../processes/tree.ts';
import { Checkout } from './checkout.ts';
import { CommandGate, type Reporter } from './command-gate.ts';
import { runShell } from './shell.ts';

const STORED_DIFF_BYTES = 1_000_000;
const SETUP_OUTPUT_CHARS = 1000;

export interface Owner {
  home: Home;
  subagentId: string;
  marker: string;
}

export class Workspace {
  readonly checkout: Checkout;
  private readonly env: Record<string, string>;
  private readonly emit: Reporter['emit'];
  private readonly gate: CommandGate;
  private commands = 0;
  private reported?: string;

  constructor(
    private readonly owner: Owner,
    private readonly order: RunOrder,
    readonly worktree: Worktree,
    reporter: Reporter,
    readonly signal: AbortSignal,
  ) {
    const { home, subagentId, marker } = owner;
    this.env = { ...readEnvironment(home, subagentId), SQUAD_HOME: home.root, [TREE_VARIABLE]: marker };
    this.checkout = new Checkout(worktree, home, subagentId, this.env);
    this.reported = worktree.head;
    this.emit = reporter.emit;
    this.gate = new CommandGate(home, order, this.env, reporter, signal);
  }

  async prepare(): Promise<void> {
    await this.checkout.ensure(() => this.setUp());
    // The caller's directory may be one that git does not know, such as an empty one.
    mkdirSync(this.order.launch.cwd, { recursive: true });
  }

  stop(): Promise<void> {
    return endTree(this.owner.marker);
  }

  async setUp(): Promise<void> {
    if (!this.worktree.setup) return;
    // Registering them writes the repository's config, which the sandbox keeps read-only.
    if (/\bsubmodule\b/.test(this.worktree.setup)) await this.checkout.git.run(['submodule', 'init']);
    const { result, exit_code, output } = await this.run(this.worktree.setup, this.order.timeoutMs, '');
    if (result === 'pass') return;
    throw new Error(`worktree.setup exited with ${exit_code}: ${output.slice(-SETUP_OUTPUT_CHARS)}`);
  }

  async run(command: string, limitMs: number, commit: string): Promise<CommandRun> {
    this.signal.throwIfAborted();
    const id = `squad-${this.order.run}-${++this.commands}`;
    const { wrapper, sandbox } = await this.gate.admit(command, commit ? 'check' : 'setup');
    this.emit({ type: 'tool_start', id, name: commit ? 'check' : 'setup', summary: command });
    const place = {
      cwd: this.worktree.path,
      env: sandbox?.variables ?? this.env,
      wrapper,
      marker: `${this.owner.marker}shell.`,
      onOutput: () => this.emit({ type: 'activity' }),
    };
    const run = await runShell(command, place, { limitMs, stallMs: this.order.stallMs });
    // One that was killed by a cancel says nothing about the work.
    this.signal.throwIfAborted();
    this.emit({ type: 'tool_end', id, ok: run.result === 'pass', output: run.output.slice(-500) });
    const refusal = sandbox?.explainRefusal(run.output);
    if (!refusal) return { ...run, commit };
    this.emit({ type: 'notice', text: refusal });
    // A task's evidence and a setup's error show this output, and not the job's notices.
    return { ...run, output: `${run.output}\n[squad] ${refusal}`, commit };
  }

  /** Commits what is there to the branch, and reports it if it is new. */
  async save() {
    const { git } = this.checkout;
    const saved = await this.checkout.save('Work of a subagent');
    const { trunk, base: first } = this.worktree;
    const base = (trunk && (await git.maybe(['merge-base', saved.head, `refs/heads/${trunk}`]))) || first;
    if (saved.head !== this.reported) {
      const work: SavedWork = {
        head: saved.head,
        base,
        ...(await changesBetween(git, base, saved.head, STORED_DIFF_BYTES)),
      };
      this.emit({ type: 'saved_work', work });
      this.reported = saved.head;
    }
    for (const path of saved.nested) {
      this.emit({
        type: 'notice',
        text: `${path} is a git repository of its own, so its files are in the worktree but not on the branch.`,
      });
    }
    return { ...saved, base };
  }
}
