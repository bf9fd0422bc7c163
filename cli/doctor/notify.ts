/** The receivers of notifications. Nothing is sent to look at them. */

import type { Home } from '../../engine/base/index.ts';
import {
  type Config,
  hasHostEnvironment,
  receiverEnvironment,
  receiversOf,
  secretFault,
} from '../../engine/config/index.ts';
import type { Status } from '../stack/status.ts';
import { clock } from '../terminal/format.ts';
import { about, type Finding } from './finding.ts';

const say = about('notify');

export function examineReceivers(home: Home, config: Config, failing: Status['failing_receivers']): Finding[] {
  // Before the first start, nothing has been taken from a shell.
  if (!hasHostEnvironment(home)) return [];
  const receivers = receiversOf(home, config);
  if (receivers.length === 0)
    return [
      say.note(
        'There is no desktop here and no other receiver, so nobody is told when work asks or ends.',
        `Add one under notify in ${home.path('config.yml')}.`,
      ),
    ];
  return receivers.map((receiver) => {
    const { name } = receiver;
    const fault = secretFault(receiver, receiverEnvironment(home, receiver));
    if (fault) return say.warning(`Nothing can be sent to ${name}.`, `${fault}.`);
    const trouble = failing.find((some) => some.receiver === name);
    if (!trouble) return say.ok(`Notifications go to ${name}.`);
    const fix = 'Squad keeps trying for three days. Mend it, then run `squad notify test`.';
    return say.warning(`Sending to ${name} has failed since ${clock(trouble.since)}: ${trouble.reason}`, fix);
  });
}
