import type { Command } from 'commander';
import { handle } from '../invocation/command.ts';

const daemon = () => import('./daemon.ts');

export function addDaemonCommands(program: Command): void {
  const parent = program
    .command('daemon')
    .description('run Redis, the workers and the HTTP server as one')
    .helpCommand(false);
  handle(
    parent.command('start').description('start it, unless it runs').option('--foreground', 'stay until Ctrl-C'),
    async () => (await daemon()).start,
  );
  handle(
    parent.command('stop').description('stop it all; unfinished jobs go on at the next start'),
    async () => (await daemon()).stop,
  );
  handle(parent.command('status').description('show whether it runs and answers'), async () => (await daemon()).status);
}

/** `agent-squadd` has no commands: it is `agent-squad daemon start --foreground`. */
export function asDaemon(program: Command): Command {
  program.description('Run Redis, the workers and the HTTP server, and stay in the foreground.');
  return handle(program, async () => (await daemon()).runInForeground);
}
