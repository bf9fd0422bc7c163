import type { Command } from 'commander';
import { handle } from '../invocation/command.ts';

const servers = () => import('./serve.ts');
const lifecycle = () => import('./lifecycle.ts');

export function addStackCommands(program: Command): void {
  program.commandsGroup('Run Squad itself:');
  handle(
    program
      .command('up')
      .description('start Redis and the workers; any other command does so too')
      .option('--store <store>', 'switch to private, compose, a redis:// URL, or url for the configured one')
      .option('--workers <n>', 'this many worker processes, until Squad stops')
      .option('--keep-environment', "do not take this shell's environment for work from other hosts and HTTP"),
    async () => (await lifecycle()).up,
  );
  handle(
    program.command('down').description('stop everything; unfinished jobs go on at the next start'),
    async () => (await lifecycle()).down,
  );
  handle(
    program.command('status').description('show what runs, without starting anything'),
    async () => (await import('./status.ts')).status,
  );
  handle(
    program
      .command('tui')
      .description('watch and steer all work, live')
      .option('--here', "begin with only this repository's work"),
    async () => (await import('../tui/tui.ts')).tui,
  );
  handle(
    program.command('worker').description('run one more worker, in the foreground'),
    async () => (await import('./worker.ts')).worker,
  );
  handle(
    program
      .command('serve')
      .description('serve the HTTP API, the dashboard and Bull Board, in the foreground')
      .option('--host <address>', 'listen here (default: server.host, 127.0.0.1)')
      .option('--port <n>', 'on this port; 0 takes a free one (default: server.port, 28771)'),
    async () => (await servers()).serve,
  );
  handle(
    program
      .command('board')
      .description('open Bull Board, signed in')
      .option('--port <n>', 'serve it on this port; 0 takes a free one')
      .option('--no-open', 'only print the link'),
    async () => (await servers()).board,
  );

  program.commandsGroup('Set up:');
  handle(
    program
      .command('demo')
      .description('take a short tour on the offline mock CLI')
      .option('--night', "serve a small night's work to look at, until Ctrl-C")
      .option('--port <n>', 'with --night, serve it on this port (default: a free one)')
      .option('--no-open', 'with --night, only print the link'),
    async () => (await import('../demo/demo.ts')).demo,
  );
  handle(
    program
      .command('trust')
      .description("let this project's squad.yml and agents name commands and widen permissions")
      .option('--revoke', 'take the trust back'),
    async () => (await import('./trust.ts')).trust,
  );
}
