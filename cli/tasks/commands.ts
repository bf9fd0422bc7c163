import type { Command } from 'commander';
import { handle } from '../command.ts';

const reading = () => import('./read.ts');
const deciding = () => import('./decide.ts');

const DECISIONS = {
  accept: "merge a task into the plan's result, if the plan's checks pass there",
  revise: 'send a task back to its subagent; the note says what to change',
  block: 'stop a task until it is reopened',
  cancel: 'give a task up; its branch stays',
  reopen: 'let a blocked task go on, or start a done or cancelled one anew',
} as const;

export function addTaskCommands(program: Command): void {
  const group = program.command('tasks').description('run a plan: tasks in worktrees, checked, reviewed and merged');
  handle(
    group
      .command('add <file>')
      .description('add a plan, or tasks to a live one; - reads the input')
      .option('--profile <name>', 'the profile of its tasks, also one wider than the config allows'),
    async () => (await deciding()).add,
  );
  handle(
    group
      .command('ls [plan]')
      .alias('list')
      .description("draw this repository's plans, or one")
      .option('--all', 'in every repository'),
    async () => (await reading()).list,
  );
  handle(
    group.command('show <plan:task>').description("show a task's report, evidence and diff"),
    async () => (await reading()).show,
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
    handle(command, async () => (await deciding()).decide(action as keyof typeof DECISIONS));
  }
  handle(
    group
      .command('wait <plan>')
      .description('wait until nothing more can run')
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
      .option('--draft-pr', 'push it and open a draft pull request instead'),
    async () => (await deciding()).apply,
  );
}
