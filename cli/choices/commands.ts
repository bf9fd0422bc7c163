import type { Command } from 'commander';
import { handle, listCommand } from '../invocation/command.ts';

const choices = () => import('./choices.ts');

export function addChoiceCommands(program: Command): void {
  const group = program.command('choices').description('list and answer what subagents ask');
  handle(listCommand(group, 'the open questions'), async () => (await choices()).list);
  handle(
    group
      .command('resolve')
      .argument('<choice>', "a choice's id or its start, or the alias of the subagent that asks")
      .argument('[option]', "an option's id or label")
      .description('answer one; its job then goes on')
      .option('--session <id>', 'the session that has the alias')
      .option('--text <answer>', 'answer a question in your own words'),
    async () => (await choices()).resolve,
  );
}
