import { checkPlace } from '../../adapters/process/cli-process.ts';
import { hideSecrets } from '../../adapters/secrets/hide.ts';
import { head } from '../../adapters/text/text.ts';
import { MAX_STREAM_CHARS, messageOf } from '../../engine/base/index.ts';
import { readEnvironment } from '../../engine/config/index.ts';
import type { CommandOrder, RunEvent, RunOutcome } from '../../engine/model/index.ts';
import type { KeeperIdentity } from '../commands/runner.ts';
import { runShell } from '../commands/shell.ts';
import { endTree } from '../processes/tree.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import type { JournalWriter } from './journal.ts';
import { fitToKeep } from './secrets.ts';

/** A longer line is passed to the log in pieces. */
const LINE_CHARS = 100_000;

/** One run of a command job, from its sandbox to the last entry of its journal. */
export class ShellRun {
  /** Settles once the outcome is in the journal. */
  readonly ended: Promise<void>;
  private readonly stopping = new AbortController();
  private readonly began = performance.now();
  private readonly env: Record<string, string>;

  constructor(
    readonly order: CommandOrder,
    private readonly journal: JournalWriter,
    private readonly keeper: KeeperIdentity,
    private readonly wrote: () => void,
  ) {
    this.env = { ...readEnvironment(keeper.home, keeper.subagentId), SQUAD_HOME: keeper.home.root };
    journal.onCaughtUp = wrote;
    this.ended = this.execute()
      .catch((error): RunOutcome => this.stopped() ?? { end: 'broken', message: messageOf(error) })
      .then((outcome) => {
        this.write({ type: 'ended', outcome });
        return journal.close();
      });
  }

  stop(reason: 'cancelled' | 'suspended'): void {
    this.stopping.abort(reason);
    void endTree(this.keeper.marker);
  }

  private async execute(): Promise<RunOutcome> {
    const { command, cwd, timeoutMs } = this.order;
    checkPlace({ command: ['/bin/sh'], cwd, env: this.env });
    const { wrapper, sandbox } = await this.confine();
    // This entry is synced to disk first, so that after any crash it is known whether the command may have run.
    this.write({ type: 'delivery', state: 'sent' });
    await this.journal.catchingUp;
    this.stopping.signal.throwIfAborted();

    const streams = { stdout: { kept: '', line: '' }, stderr: { kept: '', line: '' } };
    const onOutput = (text: string, name: keyof typeof streams) => {
      const stream = streams[name];
      stream.line += text;
      // Secrets are looked for in whole lines, since a chunk may end in the middle of one.
      this.pass(stream, stream.line.length > LINE_CHARS ? stream.line.length : stream.line.lastIndexOf('\n') + 1);
    };
    const place = { cwd, env: sandbox?.variables ?? this.env, wrapper, marker: this.keeper.marker, onOutput };
    const { exit_code, timed_out, output } = await runShell(command, place, { limitMs: timeoutMs });
    for (const [name, stream] of Object.entries(streams)) {
      this.pass(stream, stream.line.length);
      if (stream.kept.length > MAX_STREAM_CHARS)
        this.write({
          type: 'notice',
          text: `The result has only the first ${MAX_STREAM_CHARS} characters of its ${name}.`,
        });
    }
    const refusal = exit_code !== 0 && sandbox?.explainRefusal(output);
    if (refusal) this.write({ type: 'notice', text: refusal });

    // The result is exact, as a model's reply is. Secrets are hidden only in the log.
    const printed = {
      stdout: head(streams.stdout.kept, MAX_STREAM_CHARS),
      stderr: head(streams.stderr.kept, MAX_STREAM_CHARS),
    };
    const stopped = this.stopped();
    // A command that succeeded just as it was stopped has done its work, and must be told so.
    if (stopped && exit_code !== 0) return { ...stopped, printed };
    if (timed_out) return { end: 'timeout', partial: '', printed };
    return { end: 'exited', code: exit_code, ...printed };
  }

  /** Passes the start of what a stream has printed to the log, and keeps it for the result while there is room. */
  private pass(stream: { kept: string; line: string }, chars: number): void {
    const text = stream.line.slice(0, chars);
    stream.line = stream.line.slice(chars);
    if (stream.kept.length <= MAX_STREAM_CHARS) stream.kept += text;
    if (text) this.write({ type: 'text', text: hideSecrets(text, this.env) });
  }

  private async confine(): Promise<{ wrapper: string[]; sandbox?: Sandbox }> {
    const { cwd, permissions } = this.order;
    if (permissions.level === 'full') return { wrapper: [] };
    const place = { launch: { cwd }, permissions };
    const sandbox = await Sandbox.forCommands(this.keeper.home, place, this.env, permissions.level !== 'readonly');
    const confinement = await sandbox.confine();
    if ('lack' in confinement)
      throw new Error(`no sandbox can run here (${confinement.lack}), and its profile is not full.`);
    return { wrapper: confinement.wrapper, sandbox };
  }

  private stopped(): { end: 'cancelled' | 'suspended'; partial: string } | undefined {
    const { aborted, reason } = this.stopping.signal;
    return aborted ? { end: reason === 'cancelled' ? 'cancelled' : 'suspended', partial: '' } : undefined;
  }

  private write(event: RunEvent): void {
    this.journal.append({ ...fitToKeep(event, this.env), worked: Math.round(performance.now() - this.began) });
    this.wrote();
  }
}
