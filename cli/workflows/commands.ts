import type { Command } from 'commander';
import { handle, repeatable } from '../invocation/command.ts';

const running = () => import('./run.ts');

export function addWorkflowCommands(program: Command): void {
  const group = program
    .command('workflows')
    .description('run a program of agents, commands and questions that outlasts any crash');
  handle(
    group.command('ls').description('list the workflows that can be run by name'),
    async () => (await import('./read.ts')).list,
  );
  handle(
    group.command('init <name>').description('write a starter to .squad/workflows, with types for an editor'),
    async () => (await import('./init.ts')).init,
  );
  const run = group
    .command('run <name|file> [text...]')
    .description('run a workflow, and print what it returns; the text is its args')
    .option('--arg <key=value>', 'one argument; may be repeated', repeatable)
    .option('--args <json>', 'all arguments, as JSON or as text')
    .option('--key <key>', 'the same key gives the same run');
  handle(withRunFlags(run), async () => (await running()).run);
  handle(
    group.command('show <run>').description("show a run's steps and its result"),
    async () => (await import('./read.ts')).show,
  );
  const rerun = group
    .command('rerun <run>')
    .description('run it again, keeping the results that still hold')
    .option('--from <step>', 'also repeat this step, and all that began after it had ended')
    .option('--latest', "read the workflow's files again");
  handle(withRunFlags(rerun), async () => (await running()).rerun);
}

function withRunFlags(command: Command): Command {
  return command
    .option('--cli <name>', 'for the calls that name none')
    .option('--profile <name>', 'readonly, prompt, workspace or full, for its agents and commands')
    .option('--max-cost <usd>', 'the budget of the whole run')
    .option('--max-tokens <n>', 'the output tokens that the whole run may use')
    .option('--max-agents <n>', 'the agent calls that it may make (default: 1000)')
    .option('--dry-run', 'print its steps, with made-up replies and nothing started')
    .option('--background', 'print the job id and return')
    .option('--wait <duration>', 'stop watching after this long; the run goes on');
}
