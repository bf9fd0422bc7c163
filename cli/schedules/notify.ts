/** `squad notify test`. */

import { loadHomeConfig, saveNotifyEnvironment } from '../../engine/config/index.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { EXIT } from '../terminal/exit-codes.ts';

export async function test(invocation: Invocation) {
  const { home, env, out } = invocation;
  // As `squad up` does, so that a secret which was exported just now is tried, and is kept for the real ones.
  if (invocation.caller.isPerson) {
    await invocation.local().stack();
    saveNotifyEnvironment(home, loadHomeConfig(home, env), env);
  }
  const tested = await invocation.squad.notify.test();
  const { receivers } = tested;
  out.result(tested, () => {
    for (const { receiver, ok, reason } of receivers)
      out.line(ok ? `Sent to ${receiver}.` : `Could not send to ${receiver}: ${reason}`, ok ? 'green' : 'red');
    if (receivers.length === 0)
      out.line(
        `Nobody is notified: there is no desktop here, and no other receiver under notify in ${home.path('config.yml')}.`,
      );
  });
  return receivers.length > 0 && receivers.every(({ ok }) => ok) ? EXIT.done : EXIT.failed;
}
