import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { programPath } from '../../adapters/common/programs.ts';

/**
 * Has a tree ended the moment this process dies, even by SIGKILL. The guard is a shell that holds a pipe from here,
 * so it costs little until it is needed. Gives the function that dismisses it.
 */
export function guardTree(marker: string): () => Promise<unknown> {
  const guard = spawn(
    '/bin/sh',
    ['-c', 'read -r _ || exec "$0" "$1" "$2"', process.execPath, programPath('reaper'), marker],
    {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    },
  );
  const gone = once(guard, 'exit').catch(() => {});
  guard.stdin.on('error', () => {});
  return () => {
    guard.stdin.end('dismissed\n');
    return gone;
  };
}
