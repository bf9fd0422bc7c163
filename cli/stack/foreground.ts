import { rmSync } from 'node:fs';
import type { Home } from '../../engine/base/index.ts';
import { claim } from '../../workers/processes/claim.ts';
import { onHomeDeleted } from '../../workers/processes/home-watch.ts';
import { type Foreground, foregroundDirectory } from '../../workers/stack/foreground.ts';
import { untilInterrupted } from '../invocation/interrupts.ts';

/** Runs `work` with a signal that Ctrl-C, `squad down` and the deletion of the home abort. */
export async function inForeground(
  home: Home,
  what: Foreground,
  work: (stopping: AbortSignal) => Promise<void>,
): Promise<void> {
  const directory = foregroundDirectory(home);
  await untilInterrupted(async (stopping) => {
    const held = await claim(directory, (socket) => socket.unref().end(JSON.stringify(what)));
    const deleted = new AbortController();
    onHomeDeleted(home, () => deleted.abort());
    try {
      await work(AbortSignal.any([stopping, deleted.signal]));
    } finally {
      held?.server.close();
      rmSync(directory, { recursive: true, force: true });
    }
  });
}
