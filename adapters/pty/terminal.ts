import { createRequire } from 'node:module';
import type * as NodePty from '@lydell/node-pty';
import type { IPty } from '@lydell/node-pty';
import type { Place } from '../common/adapter.ts';
import { type Failure, invalid } from '../common/failure.ts';
import { checkPlace, exitFailure } from '../process/cli-process.ts';
import { within } from '../process/within.ts';
import { hideSecrets } from '../secrets/hide.ts';
import { tailOf } from './lines.ts';
import { COLUMNS, ROWS, Screen } from './screen.ts';

const EXIT_GRACE_MS = 1000;
/** Above this much unrendered output, the program has to wait. */
const BACKLOG_CHARS = 4_000_000;

const EXIT_MARK = 7739;
/** node-pty drops unread output when its child exits. So a shell marks the output's end, and stays until that is seen. */
const HOLDER = `trap : HUP INT; "$@"; printf '\\033]${EXIT_MARK};%d\\007' $?; while read -r line; do :; done`;

export async function loadPty() {
  try {
    // Not import(), which code that runs from the code cache lacks.
    return createRequire(import.meta.url)('@lydell/node-pty') as typeof NodePty;
  } catch (error) {
    const cause = (error as Error).message.split('\n')[0];
    const message = `a terminal program needs Squad's optional package @lydell/node-pty, which did not load (${cause}). Install Squad again with \`--include=optional\``;
    throw invalid(message);
  }
}

/** A program in a pseudo-terminal, and its screen. */
export class TerminalProcess {
  readonly screen = new Screen((data) => this.press(data));
  /** Settles once the program has ended and its last output is rendered. */
  readonly exited: Promise<unknown>;
  exit?: { exitCode: number; signal?: number };
  private isGone = false;

  static async start(place: Place): Promise<TerminalProcess> {
    const file = checkPlace(place);
    const { command, cwd, env, wrapper = [] } = place;
    const args = ['-c', HOLDER, 'sh', ...wrapper, file, ...command.slice(1)];
    const options = { name: 'xterm-256color', cols: COLUMNS, rows: ROWS, cwd, env };
    return new TerminalProcess(command[0] ?? '', (await loadPty()).spawn('/bin/sh', args, options), env);
  }

  private constructor(
    readonly program: string,
    private readonly pty: IPty,
    private readonly env: Place['env'],
  ) {
    let backlog = 0;
    pty.onData(async (data) => {
      backlog += data.length;
      if (backlog > BACKLOG_CHARS) pty.pause();
      await this.screen.write(data);
      backlog -= data.length;
      if (backlog <= BACKLOG_CHARS) pty.resume();
    });
    let marked: TerminalProcess['exit'];
    this.screen.onMark(EXIT_MARK, (status) => {
      const exitCode = Number(status);
      marked = exitCode > 128 && exitCode < 160 ? { exitCode, signal: exitCode - 128 } : { exitCode };
      if (!this.isGone) pty.kill('SIGKILL');
    });
    this.exited = new Promise((resolve) => {
      pty.onExit(async (exit) => {
        this.isGone = true;
        await this.screen.write('');
        this.exit = marked ?? exit;
        resolve(exit);
      });
    });
  }

  press(keys: string): void {
    if (!this.isGone) this.pty.write(keys);
  }

  withoutSecrets(text: string): string {
    return hideSecrets(text, this.env);
  }

  /** The end of the screen, for a message. A secret there may have begun in the rows that have scrolled away. */
  lastLines(count: number): string {
    return tailOf(this.withoutSecrets(this.screen.withScrollback().lines.join('\n')).split('\n'), count);
  }

  /** Why the program ended, unless it ended well. */
  get failure(): Failure | undefined {
    const { exitCode, signal } = this.exit ?? {};
    if (signal) return { kind: 'transient', message: `${this.program} was ended by signal ${signal}` };
    return exitCode ? exitFailure(this.program, exitCode, this.lastLines(8)) : undefined;
  }

  /** As closing its window would, and then by force. */
  async stop(): Promise<void> {
    for (const signal of ['SIGHUP', 'SIGKILL']) {
      try {
        if (!this.isGone) process.kill(-this.pty.pid, signal);
      } catch {
        // Its group has just ended, or has not yet begun.
        this.pty.kill(signal);
      }
      if (await within(EXIT_GRACE_MS, this.exited)) return;
    }
  }
}
