import { rmSync, statSync, utimesSync } from 'node:fs';
import { forgetEnvironment, unconfirmedEnvironments } from '../config/index.ts';
import type { Engine } from '../core/index.ts';
import { keys } from '../store/index.ts';
import { listSpares } from '../turns/index.ts';

/** How long an environment may go without its record. It is far longer than any client keeps trying to store one. */
const ORPHANED_AFTER_MS = 600_000;

/** Removes the environments whose subagent or plan was never stored, because its client died or was refused. */
export async function sweepEnvironments({ home, store }: Engine): Promise<void> {
  const spares = new Set(listSpares(home).map(({ id }) => id));
  for (const { id, mark } of unconfirmedEnvironments(home)) {
    const savedAt = statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    // A spare's mark is kept fresh, so that its time only begins when the spare is taken.
    if (spares.has(id)) utimesSync(mark, new Date(), new Date());
    else if (await store.hasAny(keys.subagent(id), keys.plan(id), keys.job(id), keys.schedule(id)))
      rmSync(mark, { force: true });
    else if (Date.now() - savedAt > ORPHANED_AFTER_MS) {
      forgetEnvironment(home, id);
      rmSync(mark, { force: true });
    }
  }
}
