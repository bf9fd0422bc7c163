/** `squad schedules add`. */

import type { Command } from 'commander';
import type { InputOf } from '../../client/types.ts';
import { install } from '../install/install.ts';
import { hasService, managerOn } from '../install/service/service.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { timeIn } from './manage.ts';
import { readScheduled } from './scheduled-command.ts';

interface AddFlags {
  cron?: string;
  every?: string;
  at?: string;
  tz?: string;
  overlap?: string;
  catchUp?: string;
  dailyCost?: string;
  dailyTokens?: string;
  replace?: boolean;
}

export async function add(invocation: Invocation, name: string, words: string[], flags: AddFlags, command: Command) {
  const { out } = invocation;
  const { cron, every, at, tz, overlap, replace } = flags;
  const work = await readScheduled(invocation, command.parent?.parent ?? command, words);
  const terms = { overlap, catch_up: flags.catchUp, daily_cost_usd: flags.dailyCost, daily_tokens: flags.dailyTokens };
  // The operation reads these from text, and says what is wrong with them.
  const request = { name, cron, every, at, tz, replace, ...terms, ...work } as InputOf<'schedules.add'>;
  const added = await invocation.squad.schedules.add(request);
  const lacksService = !hasService(invocation);
  const offer = 'Schedules run only while Squad does, and it does not start at login here.';
  const confirm = managerOn(invocation) && invocation.stackCaller().confirm;
  if (lacksService && !confirm) added.notices.push(`${offer} \`squad install service\` mends that.`);
  out.result(added, () => {
    out.line(`Added ${added.name}: ${added.work}`);
    out.line(`${added.when}.`);
    for (const [index, time] of added.next.entries())
      out.line(`${index === 0 ? 'Next:' : '     '} ${timeIn(added.tz, time)}`);
    for (const notice of added.notices) out.note(notice, 'yellow');
  });
  if (lacksService && (await confirm?.(`${offer} Install the service that does so?`)))
    return install(invocation, 'service', {});
}
