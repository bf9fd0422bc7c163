import { spawn } from 'node:child_process';
import { programPath } from '../../adapters/common/programs.ts';
import { type Home, SquadError } from '../../engine/base/index.ts';
import { inTurn, turnEnded } from '../processes/claim.ts';
import { ownEnvironment } from '../processes/own-environment.ts';
import { LISTENING } from './control.ts';

const changeDirectory = (home: Home) => home.socketPath('change');

/** Starting, switching and stopping happen one at a time. */
export const exclusively = <T>(home: Home, change: () => Promise<T>) => inTurn(changeDirectory(home), change);

/** Waits for the start, switch or stop that is under way, if there is one. */
export const changeEnded = (home: Home) => turnEnded(changeDirectory(home));

/**
 * Resolves once a supervisor listens. The shell exits at once and leaves it nobody's descendant, so that a host which
 * ends its MCP server's process tree does not take the stack with it.
 */
export function launchSupervisor(home: Home, workers: number): Promise<void> {
  const command = [process.execPath, programPath('supervisor'), String(workers)];
  const shell = spawn('/bin/sh', ['-c', '"$@" 2>&1 &', 'sh', ...command], {
    cwd: home.root,
    env: ownEnvironment(home),
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return new Promise((resolve, reject) => {
    let said = '';
    shell.on('error', reject);
    shell.stdout.setEncoding('utf8').on('data', (text) => {
      said += text;
      if (!said.includes(LISTENING)) return;
      resolve();
      shell.stdout.destroy();
    });
    shell.stdout.on('close', () => {
      const cause = /^\w*Error: .*/m.exec(said)?.[0] ?? (said.trim() || 'it was killed');
      const hint = `Try again, and see ${home.path('logs', 'supervisor.log')}.`;
      reject(new SquadError('store_unavailable', `Squad's supervisor did not start: ${cause}`, hint));
    });
  });
}
