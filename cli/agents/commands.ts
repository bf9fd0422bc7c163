import type { Command } from 'commander';
import { handle } from '../invocation/command.ts';

const agents = () => import('./agents.ts');

export function addAgentCommands(program: Command): void {
  const group = program.command('agents').description('list the roles that `squad run --agent` takes');
  handle(group.command('ls').description('list the agents that this directory has'), async () => (await agents()).list);
  handle(group.command('show <name>').description('show one, with its prompt'), async () => (await agents()).show);
  handle(
    program
      .command('context')
      .description("show how full each subagent's context is")
      .option('--session <prefix>', 'only sessions whose id begins so')
      .option('--all', 'in every repository'),
    async () => (await import('./context.ts')).showContext,
  );
}
