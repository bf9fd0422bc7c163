/** The operating system's sandbox: bubblewrap on Linux, and sandbox-exec on macOS. */

import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { delimiter } from 'node:path';
import { promisify } from 'node:util';
import type { PathRule } from '../../adapters/common/adapter.ts';
import { locate } from '../../adapters/process/locate.ts';
import { oneLine } from '../../adapters/text/text.ts';
import type { Environment, Home } from '../../engine/base/index.ts';
import { makeIfPossible } from './caches.ts';

const TRIAL_MS = 20_000;

/** The words to put before a command so that it runs under the rules, or why this machine has none. */
export type Confinement = { wrapper: string[] } | { lack: string; isMissing?: boolean };

export const sandboxDirectory = (home: Home) => home.path('sandbox');

export function sandboxProgram(home: Home, env: Environment): string | undefined {
  const path = [env.PATH, '/usr/bin', sandboxDirectory(home)].join(delimiter);
  return locate(process.platform === 'darwin' ? 'sandbox-exec' : 'bwrap', path);
}

/** Tries the sandbox once, since a kernel or a container may forbid it although its program is there. */
export async function confine(
  home: Home,
  env: Environment,
  rules: PathRule[],
  isOffline = false,
): Promise<Confinement> {
  const program = sandboxProgram(home, env);
  if (!program)
    return {
      lack: `${process.platform === 'darwin' ? 'sandbox-exec' : 'bubblewrap'} is not installed`,
      isMissing: true,
    };
  const hidden = hiddenFolders(home);
  const args =
    process.platform === 'darwin'
      ? seatbeltArguments(rules, hidden, isOffline)
      : [...(isOffline ? ['--unshare-net'] : []), ...bubblewrapArguments(rules, hidden, env)];
  try {
    await promisify(execFile)(program, [...args, '/bin/sh', '-c', ':'], { env, cwd: '/', timeout: TRIAL_MS });
    return { wrapper: [program, ...args] };
  } catch (error) {
    return { lack: oneLine((error as { stderr?: string }).stderr || `${program} did not run`, 120) };
  }
}

/** What can be neither read nor written, whatever the rules say. A folder must exist beforehand to be covered. */
function hiddenFolders(home: Home): string[] {
  if (existsSync(home.root)) makeIfPossible(home.signInDirectory);
  return existsSync(home.signInDirectory) ? [realpathSync(home.signInDirectory)] : [];
}

/** Only the mounts change. Processes stay in sight, so that Squad still finds and ends a CLI's whole tree. */
function bubblewrapArguments(rules: PathRule[], hidden: string[], { LD_LIBRARY_PATH }: Environment): string[] {
  const bind = ({ path, isWritable }: PathRule) => [isWritable ? '--bind' : '--ro-bind', path, path];
  const [whole, parts] = [rules.filter(({ path }) => path === '/'), rules.filter(({ path }) => path !== '/')];
  return [
    ...bind(whole.at(-1) ?? { path: '/', isWritable: false }),
    ...['--dev-bind', '/dev', '/dev'],
    // A browser or a CLI that makes a sandbox of its own writes in /proc to do so.
    ...bind({ path: '/proc', isWritable: true }),
    // A model that is root and meets a read-only file system may well try to mount it again for writing.
    ...(process.getuid?.() === 0
      ? [...bind({ path: '/proc/sys', isWritable: false }), '--cap-drop', 'CAP_SYS_ADMIN']
      : []),
    ...parts.flatMap(bind),
    ...hidden.flatMap((path) => ['--tmpfs', path, '--remount-ro', path]),
    // A bubblewrap that Squad has fetched is started with a library path of its own.
    ...(LD_LIBRARY_PATH ? ['--setenv', 'LD_LIBRARY_PATH', LD_LIBRARY_PATH] : ['--unsetenv', 'LD_LIBRARY_PATH']),
    '--',
  ];
}

/** The paths are parameters, so that none is read as part of the profile. In a profile too, the last match decides. */
function seatbeltArguments(rules: PathRule[], hidden: string[], isOffline: boolean): string[] {
  const profile = [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    ...(isOffline ? ['(deny network*)'] : []),
    '(allow file-write* (subpath "/dev"))',
    ...rules.map(
      ({ isWritable }, index) => `(${isWritable ? 'allow' : 'deny'} file-write* (subpath (param "P${index}")))`,
    ),
    ...hidden.map((_, index) => `(deny file-read-data file-write* (subpath (param "H${index}")))`),
  ];
  const parameters = [
    ...rules.map(({ path }, index) => `P${index}=${path}`),
    ...hidden.map((path, index) => `H${index}=${path}`),
  ];
  return ['-p', profile.join('\n'), ...parameters.flatMap((parameter) => ['-D', parameter]), '--'];
}
