import type { Command } from 'commander';
import { handle, listCommand } from '../invocation/command.ts';

const subagents = () => import('./subagents.ts');
const sessions = () => import('./sessions.ts');

export function addSessionCommands(program: Command): void {
  const subagentGroup = program
    .command('subagents')
    .description('list and close subagents, and keep or drop the work in their worktrees');
  handle(listCommand(subagentGroup, 'the subagents'), async () => (await subagents()).list);
  handle(
    subagentGroup
      .command('close <alias>')
      .description('cancel its jobs, end it for good and free its alias')
      .option('--session <id>', 'look for the alias in this session'),
    async () => (await subagents()).close,
  );

  const onWorktree = {
    diff: 'show what it changed in its worktree',
    apply: "bring its worktree's changes into your checkout",
    sync: 'bring its worktree up to your checkout; a conflict goes to the subagent',
    discard: 'close it and remove its worktree, with a way back until it is pruned',
  };
  for (const action of ['diff', 'apply', 'sync', 'discard'] as const) {
    const command = subagentGroup.command(`${action} <alias>`).description(onWorktree[action]);
    if (action === 'apply')
      command
        .option('--commit', 'also commit them, and nothing else')
        .option('-m, --message <text>', 'commit them with this message');
    handle(
      command.option('--session <id>', 'look for the alias in this session'),
      async () => (await import('./worktrees.ts'))[action],
    );
  }

  handle(
    program
      .command('attach <alias>')
      .description("take a conversation over in its own CLI; the subagent's jobs wait meanwhile")
      .option('--print', 'only print the command that opens it')
      .option('--session <id>', 'look for the alias in this session'),
    async () => (await import('./attach.ts')).attach,
  );

  const sessionGroup = program.command('sessions').description('list sessions and read their timelines');
  handle(
    sessionGroup
      .command('ls')
      .description('list the sessions in this repository')
      .option('--all', 'in every repository')
      .option('--limit <n>', 'at most this many (default: 50)'),
    async () => (await sessions()).list,
  );
  handle(
    sessionGroup
      .command('new [task]')
      .description('begin a session, with its own aliases and budget; commands here then use it'),
    async () => (await sessions()).start,
  );
  handle(
    sessionGroup
      .command('show <id>')
      .description('show its subagents, timeline and artifacts')
      .option('--limit <n>', 'at most this many messages (default: 50)'),
    async () => (await sessions()).show,
  );
}
