import { SquadError } from '../../engine/base/index.ts';
import { isNewer, OWN_INSTALL } from '../../workers/processes/install.ts';
import { runWorker } from '../../workers/worker.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { inForeground } from './foreground.ts';

export async function worker(invocation: Invocation) {
  const { home, out } = invocation;
  const [stack, host] = await Promise.all([invocation.local().stack(), invocation.local().host()]);
  // Workers of two builds would dismiss each other's keepers.
  if (stack.install && isNewer(stack.install, OWN_INSTALL)) {
    throw new SquadError(
      'validation_error',
      `A newer Squad runs this home, from ${stack.install.directory}.`,
      'Run `squad worker` from that install, or `squad down` first to go back to this one.',
    );
  }
  const announce = () =>
    out.result({ pid: process.pid, host }, () =>
      out.note(`Working for ${host} (pid ${process.pid}). Ctrl-C hands its jobs to the other workers.`),
    );
  await inForeground(home, {}, (stopping) => runWorker(home, stack.address, stopping, announce));
  // With Redis gone, BullMQ's connections would go on trying for ever.
  setTimeout(() => process.exit(), 1000).unref();
}
