import type { Command } from 'commander';
import { handle } from '../invocation/command.ts';

const TARGETS = 'codex, claude, opencode, kimi, pi, antigravity; all of them that are installed; or service';
const DRY_RUN = ['--dry-run', 'show what would change, and change nothing'] as const;

export function addInstallCommands(program: Command): void {
  handle(
    program
      .command('install')
      .description("give a coding CLI Squad's tools and skill, or start Squad at login")
      .argument('<target>', TARGETS)
      .option('--approve', "let the CLI call Squad's tools without asking")
      .option('--hooks', "in Claude Code, also guard its own subagents' context and announce Squad's jobs")
      .option('--timeout <duration>', "how long the CLI lets one tool call take (default: the entry's own, or 10m)")
      .option(...DRY_RUN),
    async () => (await import('./install.ts')).install,
  );
  handle(
    program
      .command('uninstall')
      .description('undo `squad install`')
      .argument('<target>', TARGETS)
      .option('--hooks', "remove only Claude Code's hooks")
      .option(...DRY_RUN),
    async () => (await import('./install.ts')).uninstall,
  );
}
