import { spawn } from 'node:child_process';
import { locate } from '../../adapters/process/locate.ts';
import { OutputTail } from '../../adapters/secrets/hide.ts';
import { SquadError } from '../../engine/base/index.ts';

type Variables = Record<string, string>;

/** Squad's own bookkeeping must start no monitor or maintenance, and depend on no taste of the user's. */
const QUIET = [
  'core.fsmonitor=false',
  'core.safecrlf=false',
  'core.splitIndex=false',
  'rerere.enabled=false',
  'submodule.recurse=false',
  'log.showSignature=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'core.quotePath=false',
  // A clone can hold a bare repository as plain files, with a config that names programs to run.
  'safe.bareRepository=explicit',
];
/** A caller inside a git hook has these, and they would point every command at its repository. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;
const NO_ROOM = /No space left on device|Disk quota exceeded/;
const USUAL_PATH = '/usr/bin:/bin';
const STDERR_CHARS = 4000;
const MAX_OUTPUT_BYTES = 256 << 20;

/** A path with one character for each of its bytes, since a file's name need not be UTF-8. */
export type RawPath = string;
export const bytesOf = (raw: RawPath) => Buffer.from(raw, 'latin1');
export const nameOf = (raw: RawPath) => bytesOf(raw).toString();
export const rawOf = (name: string): RawPath => Buffer.from(name).toString('latin1');
/** The input of a command with `-z --stdin`. */
export const rawInput = (lines: RawPath[]) => bytesOf(lines.map((line) => `${line}\0`).join(''));

export interface GitOptions {
  input?: string | Buffer;
  env?: Variables;
  /** Only for what the user asked for by name, such as a push. */
  hooks?: boolean;
  /** It runs to its end though this process is interrupted, and so leaves no lock in the user's way. */
  detached?: boolean;
}

export interface GitResult {
  ok: boolean;
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** A git that was killed, or met a full disk. It is thrown even where a failure is an answer, since it must not pass for a no. */
export class GitInterrupted extends SquadError {}

/** git in one directory, with a caller's environment. */
export class Git {
  private readonly env: Variables;

  constructor(
    readonly cwd: string,
    env: Variables,
    private readonly settings: string[] = [],
  ) {
    this.env = Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTING.test(name)));
  }

  at(cwd: string): Git {
    return new Git(cwd, {}, this.settings).with(this.env);
  }

  /** Without the variables that redirect it within this repository. */
  inOtherRepository(cwd: string): Git {
    return new Git(cwd, this.env, this.settings);
  }

  /** The same with more variables, which may redirect it, and more settings. */
  with(env: Variables, ...settings: string[]): Git {
    const git = new Git(this.cwd, {}, [...this.settings, ...settings]);
    Object.assign(git.env, this.env, env);
    return git;
  }

  run(args: string[], { input, env, hooks, detached }: GitOptions = {}): Promise<GitResult> {
    const settings = [...QUIET, ...this.settings, ...(hooks ? [] : ['core.hooksPath=/dev/null'])];
    const gone = `git is not on the PATH, or ${this.cwd} is gone`;
    const program = locate('git', this.env.PATH ?? USUAL_PATH);
    if (!program) return Promise.resolve({ ok: false, code: null, stdout: Buffer.alloc(0), stderr: gone });
    const child = spawn(program, [...settings.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: this.cwd,
      detached,
      env: { ...this.env, GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C', ...env },
    });
    const chunks: Buffer[] = [];
    const stderr = new OutputTail(STDERR_CHARS, this.env);
    let bytes = 0;
    child.stdout.on('data', (chunk: Buffer) => {
      if (bytes <= MAX_OUTPUT_BYTES) chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) child.kill();
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => stderr.add(text));
    child.stdin.on('error', () => {}).end(input);
    return new Promise((resolve, reject) => {
      child.on('error', () => stderr.add(gone));
      child.on('close', (code, signal) => {
        const cause =
          signal && !child.killed ? `it was ended by ${signal}` : code !== 0 && NO_ROOM.exec(stderr.text)?.[0];
        if (cause) return reject(new GitInterrupted('git_failed', this.failure(args, cause), 'Try again.'));
        const ok = code === 0 && bytes <= MAX_OUTPUT_BYTES;
        resolve({ ok, code, stdout: Buffer.concat(chunks).subarray(0, MAX_OUTPUT_BYTES), stderr: stderr.text.trim() });
      });
    });
  }

  /** Its output without the last line break. Undefined if it fails. */
  async maybe(args: string[], options?: GitOptions): Promise<string | undefined> {
    const { ok, stdout } = await this.run(args, options);
    return ok ? stdout.toString().replace(/\n$/, '') : undefined;
  }

  async must(args: string[], options?: GitOptions): Promise<GitResult> {
    const result = await this.run(args, options);
    if (result.ok) return result;
    throw new SquadError(
      'git_failed',
      this.failure(args, result.stderr || `exit ${result.code}`),
      'Mend what git names, then try again.',
    );
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.must(args, options)).stdout.toString().replace(/\n$/, '');
  }

  /** For a command with `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.text(args, options)).split('\0').filter(Boolean);
  }

  /** The same, as raw paths. */
  async rawList(args: string[], options?: GitOptions): Promise<RawPath[]> {
    return (await this.must(args, options)).stdout.toString('latin1').split('\0').filter(Boolean);
  }

  treeOf(commit: string): Promise<string> {
    return this.text(['rev-parse', '--verify', `${commit}^{tree}`]);
  }

  async isAncestor(earlier: string, later: string): Promise<boolean> {
    return earlier === later || (await this.run(['merge-base', '--is-ancestor', earlier, later])).ok;
  }

  /** The commit that a name stands for, whatever the name begins with. */
  async commitOf(name: string): Promise<string | undefined> {
    if (name.includes('\0')) return undefined;
    return this.maybe(['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
  }

  private failure(args: string[], cause: string): string {
    return `git ${args.find((word) => !word.startsWith('-'))} failed in ${this.cwd}: ${cause}`;
  }
}
