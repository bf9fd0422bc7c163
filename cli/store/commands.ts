import type { Command } from 'commander';
import { handle } from '../invocation/command.ts';

const transfer = () => import('./transfer.ts');

export function addStoreCommands(program: Command): void {
  program.commandsGroup('Stored data:');
  handle(
    program.command('export <file>').description('write all sessions, jobs and plans to a file'),
    async () => (await transfer()).exportStore,
  );
  handle(
    program
      .command('import <file>')
      .description("add an export to this store; a backup's unfinished jobs wait for a retry"),
    async () => (await transfer()).importStore,
  );
  handle(
    program
      .command('prune')
      .description('remove old sessions, but no unfinished work or unmerged worktree')
      .option('--older-than <duration>', 'untouched for this long (default: retention, 30d)')
      .option('--dry-run', 'show what would go, and remove nothing'),
    async () => (await import('./prune.ts')).pruneStore,
  );
}
