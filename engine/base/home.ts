import { createHash, randomUUID } from 'node:crypto';
import { chmodSync, linkSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { replaceFile } from '../../adapters/common/replace-file.ts';
import { isForbidden, messageOf, SANDBOX_HINT, SquadError } from './errors.ts';

export type Environment = Record<string, string | undefined>;

/** A socket's whole path must fit 104 bytes on macOS; this leaves room for the names below the directory. */
const MAX_SOCKET_DIRECTORY_BYTES = 60;

let accountHome: string | undefined;

export function userHome(env: Environment): string {
  if (env.HOME) return env.HOME;
  // Without the variable, each call reads the system's list of users.
  accountHome ??= homedir();
  return accountHome;
}

/** The private directory that holds everything of Squad's on one host. */
export class Home {
  private sockets?: string;

  constructor(readonly root: string) {}

  static of(env: Environment): Home {
    const named = env.SQUAD_HOME && expandTilde(env.SQUAD_HOME, userHome(env));
    return new Home(resolve(named || join(userHome(env), '.squad')));
  }

  /** Tells whether a process finds this home without SQUAD_HOME. */
  isUsual(env: Environment): boolean {
    return this.root === Home.of({ HOME: env.HOME }).root;
  }

  path(...parts: string[]): string {
    return join(this.root, ...parts);
  }

  create(): void {
    try {
      mkdirSync(this.root, { recursive: true, mode: 0o700 });
      // The mode is set only if it is wrong, since a subagent's sandbox has the home read-only.
      if ((statSync(this.root).mode & 0o777) !== 0o700) chmodSync(this.root, 0o700);
    } catch (error) {
      throw this.unusable(error);
    }
  }

  /** Holds the dashboard's sign-in links and signed-in browsers. Squad's sandbox hides what is in it. */
  get signInDirectory(): string {
    return this.path('sign-in');
  }

  subagentDirectory(subagentId: string): string {
    return this.path('subagents', subagentId);
  }

  /** Gives a path for a socket, or for a directory of them, that is short enough however long the home's path is. */
  socketPath(...parts: string[]): string {
    this.sockets ??= this.makeSocketDirectory();
    return join(this.sockets, ...parts);
  }

  private makeSocketDirectory(): string {
    const inside = this.path('run');
    // TMPDIR is not used, because every process of this home must find the same directory whatever its environment.
    const directory =
      Buffer.byteLength(inside) <= MAX_SOCKET_DIRECTORY_BYTES
        ? inside
        : `/tmp/squad-${process.getuid?.()}-${digest(this.root, 12)}`;
    try {
      mkdirSync(directory, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw this.unusable(error);
    }
    const found = lstatSync(directory);
    if (!found.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077) {
      throw new SquadError(
        'store_unavailable',
        `${directory} is not a private directory of yours, so Squad will not put its sockets there.`,
        'Remove it, or set SQUAD_HOME to a shorter path.',
      );
    }
    return directory;
  }

  private unusable(error: unknown): SquadError {
    // A recursive mkdir reports a read-only file system as ENOENT.
    const maySandbox = isForbidden(error) || (error as NodeJS.ErrnoException).code === 'ENOENT';
    return new SquadError(
      'store_unavailable',
      `Squad cannot use ${this.root} as its home: ${messageOf(error)}`,
      `${maySandbox ? `${SANDBOX_HINT} Anywhere else, set` : 'Set'} SQUAD_HOME to a directory of your own.`,
    );
  }
}

export function digest(text: string, length = 64): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

/** Replaces a file as `replaceFile` does, and first makes any missing directory, for the user alone. */
export function writePrivateFile(file: string, content: string | Buffer, mode?: number): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, content, mode);
}

/** Writes a private file unless there is one, so that processes which start together agree on the first. */
export function createPrivateFile(file: string, content: string): void {
  const draft = `${file}.${randomUUID()}`;
  writePrivateFile(draft, content);
  try {
    // A link fails where a rename would replace.
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
}

/** Reads a JSON file that Squad itself wrote, or gives undefined if there is none. */
export function readOwnJson<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new SquadError(
      'store_unavailable',
      // The parser's own message quotes the file, which may hold a key.
      `${file} cannot be read: ${error instanceof SyntaxError ? 'it is not valid JSON' : messageOf(error)}`,
      'Restore it from a backup, or remove it so that Squad makes it again.',
    );
  }
}

/** Expands a path that is `~` or begins with `~/`, as a shell does. */
export function expandTilde(path: string, home: string): string {
  return path.replace(/^~(?=\/|$)/, () => home);
}
