import type { Command } from 'commander';
import { handle } from '../invocation/command.ts';

const managing = () => import('./manage.ts');

const ACTIONS = {
  run: 'start its work now, outside its timetable',
  pause: 'start nothing until it is resumed',
  resume: 'let a paused schedule go on, from its next slot',
  rm: 'remove a schedule and its history; what it has started goes on',
} as const;

const EXAMPLES = `
Examples:
  squad schedules add nightly --cron "0 3 * * *" -- workflows run review
  squad schedules add ci --every 30m -- send watcher "Has anything new failed?"
  squad schedules add late --at 23:30 -- tasks add plan.yml`;

export function addScheduleCommands(program: Command): void {
  const group = program.command('schedules').description('start a task, a message, a workflow or a plan at set times');
  const add = group
    .command('add <name> [command...]')
    .usage('<name> [options] -- <command...>')
    .description('add a schedule; the command is run, send, workflows run or tasks add')
    .option('--cron <expression>', 'minute, hour, day, month and weekday, in quotes')
    .option('--every <duration>', 'at this interval, from now')
    .option('--at <time>', 'once: 22:30, "tomorrow 9am", "2027-01-31 09:00" or "in 2h"')
    .option('--tz <zone>', 'the time zone, such as Europe/Berlin (default: yours)')
    .option('--overlap <rule>', 'skip, queue or allow a slot while the run before it goes on (default: skip)')
    .option('--catch-up <duration>', 'how late the latest missed slot may still run (default: 12h)')
    .option('--daily-cost <usd>', 'what its runs may spend in one day')
    .option('--daily-tokens <n>', 'the tokens that its runs may use in one day')
    .option('--replace', 'take the place of the schedule of that name')
    .addHelpText('after', EXAMPLES)
    // Every other command takes --json at its end, which here is the end of the scheduled one.
    .hook('preAction', (command) => void (command.args.at(-1) === '--json' && command.setOptionValue('json', true)));
  handle(add, async () => (await import('./add.ts')).add);
  handle(
    group.command('ls').description("list this repository's schedules").option('--all', 'in every repository'),
    async () => (await managing()).list,
  );
  handle(
    group
      .command('show <name>')
      .description('show a schedule, and what came of its slots')
      .option('--limit <n>', 'at most this many slots (default: 50)'),
    async () => (await managing()).show,
  );
  for (const [action, description] of Object.entries(ACTIONS)) {
    const command = group.command(`${action} <name>`).description(description);
    handle(command, async () => (await managing()).control(action as keyof typeof ACTIONS));
  }

  const notify = program.command('notify').description('check the receivers of notifications');
  handle(
    notify.command('test').description('send each receiver a test message'),
    async () => (await import('./notify.ts')).test,
  );
}
