/** Reads the command that follows `--`, with the very flags that it has when it is typed alone. */

import type { Command } from 'commander';
import type { InputOf } from '../../client/types.ts';
import { messageOf, SquadError, shown } from '../../engine/base/index.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { readRun, readSend } from '../jobs/turns.ts';
import { readPlanFile } from '../tasks/decide.ts';
import { readWorkflowRun } from '../workflows/run.ts';

type Work = Pick<InputOf<'schedules.add'>, 'run' | 'send' | 'workflow' | 'plan'>;
/** Takes the command's arguments and then its flags. */
type Reader = (invocation: Invocation, ...args: never[]) => Promise<Work>;

const READERS: Record<string, Reader> = {
  async run(...args: Parameters<typeof readRun>) {
    const { prompt, clis, shared, ...rest } = await readRun(...args);
    return { run: { ...shared, ...rest, task: prompt, ...(clis.length > 1 ? { clis } : { cli: clis[0] }) } };
  },
  send: async (...args: Parameters<typeof readSend>) => ({ send: await readSend(...args) }),
  'workflows run': async (_, ...args: Parameters<typeof readWorkflowRun>) => ({ workflow: readWorkflowRun(...args) }),
  'tasks add': async (...args: Parameters<typeof readPlanFile>) => ({ plan: await readPlanFile(...args) }),
};

const OUT_OF_PLACE = {
  wait: 'Nobody watches a scheduled command, so --wait does not apply.',
  cancelOnExit: 'Nobody watches a scheduled command, so --cancel-on-exit does not apply.',
  key: 'With --key, only the first slot would start anything.',
  dryRun: 'With --dry-run, no slot would start anything.',
};

export async function readScheduled(invocation: Invocation, program: Command, given: string[]): Promise<Work> {
  const words = given.slice(given[0] === 'squad' ? 1 : 0, given.at(-1) === '--json' ? -1 : undefined);
  const [name, read] =
    Object.entries(READERS).find(([name]) => name.split(' ').every((word, at) => words[at] === word)) ?? [];
  if (!name || !read) throw notACommand(words);
  const path = name.split(' ');
  const command = path.reduce(
    (parent, word) => parent.commands.find((some) => some.name() === word) ?? parent,
    program,
  );

  // Its own action would run it now. This one only takes what commander has parsed.
  let parsed: unknown[] = [];
  command.action((...args) => {
    parsed = args;
  });
  try {
    command
      .configureOutput({ outputError() {} })
      .showHelpAfterError(false)
      .parse(words.slice(path.length), { from: 'user' });
  } catch (error) {
    const message = messageOf(error).replace(/^error: /, '');
    throw new SquadError(
      'validation_error',
      `In the scheduled \`${name}\`: ${message}`,
      'Flags of the schedule itself go before the --.',
    );
  }
  for (const [flag, message] of Object.entries(OUT_OF_PLACE))
    if (command.opts()[flag] !== undefined) throw new SquadError('validation_error', message, 'Leave it out.');
  return read(invocation, ...(parsed as never[]));
}

function notACommand(words: string[]): SquadError {
  const hint = `After --, give what would follow \`squad\`, without quotes around the whole: ${Object.keys(READERS).join(', ')}.`;
  const message =
    words.length === 0 ? 'The schedule has no command.' : `${shown(words.join(' '))} cannot be scheduled.`;
  return new SquadError('validation_error', message, hint);
}
