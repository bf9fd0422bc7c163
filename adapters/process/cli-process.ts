import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import type { Place } from '../common/adapter.ts';
import { classify } from '../common/classify.ts';
import { CliFailure, type Failure, invalid } from '../common/failure.ts';
import { OutputTail } from '../secrets/hide.ts';
import { MAX_LINE_BYTES, readJsonLines } from './lines.ts';
import { locate } from './locate.ts';
import { within } from './within.ts';

const STDERR_TAIL_CHARS = 4000;
const EXIT_GRACE_MS = 1000;
const UNCAUGHT_ERROR = /^([\w.]*(Error|Exception)\b.*\n[ \t]+at |Traceback |thread .* panicked)/gm;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** A CLI's process on pipes, which can tell why it ended. */
export class CliProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Settles once the process has ended and its last output was read. */
  readonly exited: Promise<Exit>;
  private readonly program: string;
  private readonly isWrapped: boolean;
  private readonly stderrTail: OutputTail;
  private killedFor?: Failure;

  constructor({ command, cwd, env, wrapper = [] }: Place, args: string[] = []) {
    const [program = '', ...leading] = command;
    const [file = '', ...words] = [...wrapper, checkPlace({ command, cwd, env }), ...leading, ...args];
    this.program = program;
    this.isWrapped = wrapper.length > 0;
    // Some CLIs trust PWD over their real directory.
    this.child = spawn(file, words, { cwd, env: { ...env, PWD: cwd }, detached: true });
    this.child.stdin.on('error', () => {});
    this.stderrTail = new OutputTail(STDERR_TAIL_CHARS, env);
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => this.stderrTail.add(text));
    this.exited = new Promise((resolve) => {
      this.child.on('error', (error) => {
        this.killedFor = { kind: 'invalid', message: `${program} could not be started: ${error.message}` };
        resolve({ code: null, signal: null });
      });
      this.child.on('close', (code, signal) => resolve({ code, signal }));
      // A descendant that inherited the pipes would hold `close` back for ever.
      this.child.on('exit', (code, signal) => setTimeout(resolve, 200, { code, signal }).unref());
    });
  }

  get stderr(): string {
    return this.stderrTail.text.trim();
  }

  onJson<T>(onMessage: (message: T) => void): void {
    readJsonLines(this.child.stdout, onMessage, () =>
      this.killFor({ kind: 'invalid', message: `${this.program} printed a line over ${MAX_LINE_BYTES >> 20} MiB` }),
    );
  }

  /** Kills it, so that `failure` gives this cause and not the signal. */
  killFor(failure: Failure): void {
    this.killedFor = failure;
    this.kill('SIGKILL');
  }

  sendJson(message: unknown): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Waits for the process to end, and explains that as a failure. */
  async failure(): Promise<Failure> {
    const { code, signal: own } = await this.exited;
    if (this.killedFor) return this.killedFor;
    const signal = own ?? (this.isWrapped ? signalBehind(code) : undefined);
    // After a kill, stderr holds old chatter rather than the cause.
    if (signal) return { kind: 'transient', message: `${this.program} was ended by ${signal}` };
    return exitFailure(this.program, code, this.stderr.split('\n').slice(-8).join('\n'));
  }

  kill(signal: NodeJS.Signals): void {
    const { pid, exitCode, signalCode } = this.child;
    // A sandbox's program passes no signal on, so the whole group gets it.
    if (this.isWrapped && pid && exitCode === null && signalCode === null) process.kill(-pid, signal);
    else this.child.kill(signal);
  }

  /** Closed input first, since that lets a CLI save its conversation; then SIGTERM; then SIGKILL. */
  async stop(): Promise<void> {
    this.child.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      if (await within(EXIT_GRACE_MS, this.exited)) return;
      this.kill(signal);
    }
    await this.exited;
  }
}

/** As a shell does, a sandbox's program exits with 128 and the number of the signal that ended what it ran. */
function signalBehind(code: number | null): string | undefined {
  return Object.entries(constants.signals).find(([, number]) => code === 128 + number)?.[0];
}

/** Fails unless the program is there to be started, and gives its file. */
export function checkPlace({ command: [program = ''], cwd, env }: Place): string {
  const file = locate(program, env.PATH);
  if (!file) throw new CliFailure({ kind: 'missing', message: `${program} is not on the PATH` });
  if (!existsSync(cwd)) throw invalid(`the directory ${cwd} does not exist`);
  return file;
}

export function exitFailure(program: string, code: number | null, said: string): Failure {
  // What came before the last uncaught error is older chatter, such as a retry that worked.
  const cause = said.slice([...said.matchAll(UNCAUGHT_ERROR)].at(-1)?.index);
  const failure = { ...classify(cause), message: `${program} exited with code ${code}${said ? `: ${said}` : ''}` };
  const isUsageError = code === 2 || code === 126 || code === 127;
  return isUsageError && failure.kind === 'transient' ? { ...failure, kind: 'invalid' } : failure;
}

/** Runs a short side command such as `--version`. The code is null if it had to be killed. */
export async function capture(place: Place, args: string[], timeoutMs = 15_000) {
  const cli = new CliProcess(place, args);
  let stdout = '';
  cli.child.stdout.setEncoding('utf8').on('data', (text: string) => {
    if (stdout.length < MAX_LINE_BYTES) stdout += text;
  });
  cli.child.stdin.end();
  if (!(await within(timeoutMs, cli.exited))) cli.kill('SIGKILL');
  return { code: (await cli.exited).code, stdout, stderr: cli.stderr };
}

export async function versionOf(place: Place): Promise<string | undefined> {
  const { stdout, stderr } = await capture(place, ['--version']);
  return /\d+\.\d+\.\d+[\w.-]*/.exec(stdout || stderr)?.[0];
}
