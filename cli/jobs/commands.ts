import { type Command, Option } from 'commander';
import { handle, listCommand, repeatable } from '../invocation/command.ts';

const turns = () => import('./turns.ts');
const jobs = () => import('./jobs.ts');

const JOB_OR_ALIAS = "a job's id or its start, or an alias for that subagent's latest job";
const WAIT_FLAG = ['--wait <duration>', 'stop watching after this long; the job goes on'] as const;

function withTurnFlags(command: Command): Command {
  return command
    .option('--session <id>', "use this session instead of the repository's")
    .option('--file <path>', 'append a file, or with - the input; may be repeated', repeatable)
    .option('--image <path>', 'attach a PNG, JPEG, GIF or WebP image; may be repeated', repeatable)
    .option(
      '--check <command>',
      'a command that must pass afterwards; a failure goes back. May be repeated',
      repeatable,
    )
    .option('--rounds <number>', 'how often a failed check goes back (default: 3)')
    .option('--no-stdin', 'do not append piped input')
    .option('--schema <file>', 'a JSON Schema that the reply must fit; prints the object')
    .option('--timeout <duration>', 'end the turn after this much working time (default: 4h)')
    .option(...WAIT_FLAG)
    .option('--cancel-on-exit', 'cancel the job if this command stops watching it')
    .option('--key <key>', 'the same key gives the same job')
    .addOption(new Option('--background', 'print the job id and return at once').conflicts('cancelOnExit'));
}

export function addJobCommands(program: Command): void {
  program.commandsGroup('Delegate:');
  const run = program
    .command('run')
    .description('give a task to a new subagent and print its reply')
    .argument('[prompt...]', 'the task, or - to read it from the input')
    .option('--cli <names>', 'the CLI to use, or several with commas (default: the first usable one)')
    .option('--agent <name>', 'a role from `squad agents ls`')
    .option('--alias <name>', 'a name to send follow-ups to')
    .option('--model <name>', "the model, in the CLI's own spelling")
    .option('--effort <level>', 'the reasoning effort')
    .option(
      '--profile <name>',
      "readonly, prompt, workspace, full, or one of the CLI's own (default: the configured one, or workspace)",
    )
    .option('--cwd <directory>', 'where it works (default: here)')
    .option('--worktree', 'work in a git worktree of its own, from your checkout as it is now')
    .option('--base <ref>', 'start the worktree from this commit instead')
    .option('--review-of <alias>', "review the change in that subagent's worktree")
    .option('--count <number>', 'make up to 20 attempts, each in its own worktree unless it is read-only')
    .option(
      '--concurrency <number>',
      'how many of several CLIs or attempts run at once (default: writers in one directory take turns)',
    )
    .option('--host <name>', 'run on another machine that shares this Redis')
    .option('--fallback <clis>', 'CLIs to hand over to at a usage limit, separated by commas');
  handle(withTurnFlags(run), async () => (await turns()).run);

  const send = program
    .command('send')
    .description('send a subagent a follow-up and print its reply')
    .argument('<alias>', "the subagent's alias or id, or PLAN:TASK")
    .argument('[message...]', 'the message, or - to read it from the input')
    .option('--steer', 'join the running turn instead of waiting for it')
    .addOption(new Option('--interrupt', 'cancel the running turn first').conflicts('steer'))
    .option('--confirm', 'send although its context is full')
    .option('--fresh', 'go on in a new conversation, from a summary');
  handle(withTurnFlags(send), async () => (await turns()).send);

  handle(
    program
      .command('wait')
      .description('wait until jobs end or ask something, and print their replies')
      .argument('<job...>', JOB_OR_ALIAS)
      .option(...WAIT_FLAG),
    async () => (await turns()).wait,
  );

  program.commandsGroup('Follow the work:');
  handle(
    program
      .command('inbox')
      .description('tell what is new, and what waits for you')
      .option('--since <duration>', 'how far back to look (default: 12h)')
      .option('--seen', 'also list the results that have been seen')
      .option('--all', 'in every repository'),
    async () => (await import('./inbox.ts')).showInbox,
  );

  const group = program.command('jobs').description('list, inspect, cancel and retry jobs');
  handle(
    listCommand(group, 'the jobs').option('--state <state>', 'only in this state'),
    async () => (await jobs()).list,
  );
  handle(
    group.command('show').argument('<job>', JOB_OR_ALIAS).description('show a job, its attempts and its reply'),
    async () => (await jobs()).show,
  );
  handle(
    group
      .command('logs')
      .argument('<job>', JOB_OR_ALIAS)
      .description('show what a job did')
      .option('-f, --follow', 'go on until it ends'),
    async () => (await jobs()).logs,
  );
  handle(
    group.command('cancel <job...>').description('stop jobs, with their processes'),
    async () => (await jobs()).cancel,
  );
  handle(
    group.command('retry <job>').description('run a job that did not succeed again, or a delayed one now'),
    async () => (await jobs()).retry,
  );
}
