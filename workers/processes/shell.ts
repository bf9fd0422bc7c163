import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Environment } from '../../engine/base/index.ts';

/**
 * Names the shell that this command runs in, alike for all the commands of one terminal, script or service. A coding
 * agent starts a new shell for each command, so there it names the agent's conversation.
 */
export function shellOf(env: Environment): string {
  return `shell ${env.CLAUDE_CODE_SESSION_ID ?? env.CODEX_THREAD_ID ?? processSession()}`;
}

function processSession(): string {
  if (process.platform === 'linux') {
    const stat = readFileSync('/proc/self/stat', 'latin1');
    const [_state, _parent, _group, session = ''] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return session;
  }
  // macOS does not tell a process's session. Without a terminal, a script's commands share its process group.
  const { stdout } = spawnSync('/bin/ps', ['-o', 'tty=,pgid=', '-p', String(process.pid)], { encoding: 'latin1' });
  const [terminal = '?', group = ''] = stdout.trim().split(/\s+/);
  return terminal.startsWith('?') ? group : terminal;
}
