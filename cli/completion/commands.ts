import { Argument, type Command } from 'commander';
import { handle } from '../invocation/command.ts';
import { CALLBACK, SCRIPTS, type Shell } from './scripts.ts';

export function addCompletionCommands(program: Command): void {
  handle(
    program
      .command('completion')
      .description('print the script that makes a shell complete commands and flags')
      .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS))),
    async () =>
      async ({ out }, shell: Shell) => {
        const script = SCRIPTS[shell](program.name());
        out.result({ shell, script }, () => out.line(script));
      },
  );
  program
    .command(`${CALLBACK} [words...]`, { hidden: true })
    .action(async (words: string[]) => (await import('./candidates.ts')).printCandidates(program, words));
}
