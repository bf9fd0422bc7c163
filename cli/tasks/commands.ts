import type { Command } from 'commander';
import { handle } from '../invocation/command.ts';

const reading = () => import('./read.ts');
const deciding = () => import('./decide.ts');

const steering = () => import('./steer.ts');

const DECISIONS = {
  accept: "merge a task into the plan's result, if the plan's checks pass there",
  revise: 'send a task back to its subagent; the note says what to change',
  block: 'stop a task until it is reopened',
  drop: 'take a merged task out of the result',
  reopen: 'let a blocked task go on, or start a done or cancelled one anew',
} as const;

const ON_A_PLAN = {
  sync: "move the plan's result onto your checkout's last commit",
  pause: 'start nothing new until it is resumed',
  resume: 'let a paused plan go on',
  rm: 'remove a plan and its branch, and say how to get its work back',
} as const;

export function addTaskCommands(program: Command): void {
  const group = program.command('tasks').description('run a plan: tasks in worktrees, checked, reviewed and merged');
  handle(
    group
      .command('add <file>')
      .description('add a plan, or tasks to a live one; - reads the input')
      .option('--profile <name>', 'the profile of its tasks, also one wider than the config allows')
      .option('--name <plan>', 'add it under this name instead of its own'),
    async () => (await deciding()).add,
  );
  handle(
    group
      .command('ls [plan]')
      .description("draw this repository's plans, or one")
      .option('--all', 'in every repository'),
    async () => (await reading()).list,
  );
  handle(
    group.command('show <plan:task>').description("show a task's report, evidence and diff"),
    async () => (await reading()).show,
  );
  handle(
    group
      .command('diff <plan[:task]>')
      .description("print the changes of the plan's result, or of one task")
      .option('--stat', 'only the files, with their numbers of lines'),
    async () => (await reading()).diff,
  );
  handle(
    group.command('packet <plan:task>').description('print what its subagent is told'),
    async () => (await reading()).packet,
  );
  for (const [action, description] of Object.entries(DECISIONS)) {
    const command = group
      .command(`${action} <plan:task> [note...]`)
      .description(description)
      .option('--note <text>', 'the note, as a flag');
    if (action === 'accept') command.option('--commit <sha>', 'the commit that you have seen; any other is refused');
    if (action === 'reopen') command.option('--cli <name>', 'hand it to this CLI');
    handle(command, async () => (await deciding()).decide(action as keyof typeof DECISIONS));
  }
  handle(
    group
      .command('cancel <plan[:task]> [note...]')
      .description('give up a task and leave it out of the result, or all that a plan has not finished')
      .option('--note <text>', 'the note, as a flag'),
    async () => (await steering()).cancel,
  );
  for (const [action, description] of Object.entries(ON_A_PLAN)) {
    const command = group.command(`${action} <plan>`).description(description);
    handle(command, async () => (await steering()).steer(action as keyof typeof ON_A_PLAN));
  }
  handle(
    group
      .command('wait <plan>')
      .description('wait until the plan needs you, or nothing more can run')
      .option('--until-rest', 'go on waiting while anything can run, though a task needs you')
      .option('--wait <duration>', 'stop watching after this long'),
    async () => (await reading()).wait,
  );
  handle(
    group.command('log <plan>').description("print the plan's events and its cost"),
    async () => (await reading()).log,
  );
  handle(
    group
      .command('apply <plan>')
      .description('bring the result into your checkout')
      .option('--commit', 'also commit it, with one commit for each task')
      .option('--draft-pr', 'push it and open a draft pull request instead'),
    async () => (await deciding()).apply,
  );
}
