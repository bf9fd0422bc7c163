/** Tells a coding CLI from other makers' programs of the same name, such as `goose` for migrations and AWS's `copilot`. */
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter } from 'node:path';
import type { Cli } from '../common/adapter.ts';
import { locate } from './locate.ts';

type Variables = Record<string, string | undefined>;

/** Go's linker puts its build id within this many bytes of a program's start. */
const HEAD_BYTES = 32 * 1024;
/** That id as text in a Mach-O file, and as the type and owner of a note in an ELF file. */
const MARKS_OF_GO = ['Go build ID: "', '\x04\0\0\0Go\0\0'];
const VERSION_MS = 10_000;

/** By a program's path and time of change. */
const verdicts = new Map<string, boolean>();

/** Gives the file of a CLI's program, passing over its namesakes on the PATH. */
export function locateCli({ name, command, versionLine }: Cli, env: Variables): string | undefined {
  const [program = ''] = command;
  // A command from the user's config is taken at its word.
  if (!versionLine || program !== name) return locate(program, env.PATH);
  return (env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => locate(program, directory) ?? [])
    .find((file) => isCodingCli(file, versionLine, env));
}

function isCodingCli(file: string, versionLine: RegExp, env: Variables): boolean {
  const key = `${file} ${statSync(file).ctimeMs}`;
  const verdict = verdicts.get(key) ?? judgeByFile(file) ?? judgeByVersion(file, versionLine, env);
  verdicts.set(key, verdict);
  return verdict;
}

/**
 * The known namesakes are written in Go and no coding CLI of these names is, so most files need not be run. It gives
 * undefined for a script or a version manager's shim, which could start anything.
 */
function judgeByFile(file: string): boolean | undefined {
  const real = realpathSync(file);
  if (real.includes('/node_modules/@github/copilot')) return true;
  const head = headOf(real);
  if (head === undefined || head.startsWith('#!') || basename(real) !== basename(file)) return undefined;
  return !MARKS_OF_GO.some((mark) => head.includes(mark));
}

function judgeByVersion(file: string, versionLine: RegExp, env: Variables): boolean {
  const options = { env, cwd: '/', input: '', encoding: 'utf8', timeout: VERSION_MS, killSignal: 'SIGKILL' } as const;
  const { stdout, signal } = spawnSync(file, ['--version'], options);
  // The namesakes answer at once. A coding CLI may be slow on its first start, when it unpacks itself.
  return signal === 'SIGKILL' || versionLine.test(stdout ?? '');
}

/** Gives undefined for a program that may be run but not read. */
function headOf(file: string): string | undefined {
  try {
    const descriptor = openSync(file, 'r');
    const head = Buffer.alloc(HEAD_BYTES);
    const length = readSync(descriptor, head);
    closeSync(descriptor);
    return head.toString('latin1', 0, length);
  } catch {
    return undefined;
  }
}
