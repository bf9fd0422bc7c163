/** Starts a spare once a new subagent has shown that its setup works, and clears away those that nobody took. */

import { type Home, newId } from '../../engine/base/index.ts';
import { readKept, saveEnvironment } from '../../engine/config/index.ts';
import { type Engine, listAsWarm, takeSurplusWarm, unlistAsWarm } from '../../engine/core/index.ts';
import type { SubagentJob } from '../../engine/model/index.ts';
import { keys } from '../../engine/store/index.ts';
import { claimSpare, launchOrder, listSpares, offerSpare, spareKeyOf } from '../../engine/turns/index.ts';
import { removeKeeperFiles, stopKeeper, tellKeeper } from '../keeper/keepers.ts';
import { KeeperLink } from '../keeper/link.ts';
import type { WorkerContext } from './context.ts';

/** The keys of the spares that this worker is starting. A batch of ten like subagents needs one spare, not ten. */
const starting = new Set<string>();

export async function keepSpare({ engine, config, stopping }: WorkerContext, job: SubagentJob): Promise<void> {
  const { home, store } = engine;
  const { spares: most, warm, idle } = config().limits;
  // The subagent that has just run needs a place too.
  const room = Math.min(most, warm - 1);
  if (room < 1) return;
  const subagent = await store.require(keys.subagent(job.subagent_id));
  const env = readKept(home, subagent.id);
  const spareKey = env && spareKeyOf(subagent, env, await store.text(subagent.id));
  const others = listSpares(home);
  if (
    !spareKey ||
    starting.has(spareKey) ||
    starting.size >= room ||
    others.some((spare) => spare.spareKey === spareKey)
  )
    return;
  starting.add(spareKey);
  try {
    for (const spare of others.slice(0, Math.max(0, others.length + starting.size - room))) {
      if (!claimSpare(home, spare)) continue;
      await discard(home, spare.id);
      // If it stayed on the warm list, it would push out a CLI that is really warm.
      await unlistAsWarm(engine, spare.id);
    }
    const id = newId('sub');
    const fresh = { ...subagent, conversation: { generation: 1, established: false } };
    const order = { ...(await launchOrder(engine, fresh)), variables: { SQUAD_SUBAGENT_ID: id }, run: 0, timeoutMs: 0 };
    // A keeper that is started now could come up after `squad down` has looked for keepers.
    if (stopping.aborted) return;
    saveEnvironment(home, id, env);
    const link = await KeeperLink.open(home, id);
    link?.send({ type: 'open', order, idleMs: idle });
    link?.close();
    await listAsWarm(engine, id);
    offerSpare(home, { spareKey, id });
    await trimWarm(engine, warm);
  } finally {
    starting.delete(spareKey);
  }
}

/** Clears away the spares whose keepers have left, so that their copies of the environment do not stay behind. */
export async function sweepSpares(home: Home): Promise<void> {
  for (const spare of listSpares(home)) {
    const link = await KeeperLink.toLive(home, spare.id);
    link?.close();
    if (!link && claimSpare(home, spare)) await discard(home, spare.id);
  }
}

async function discard(home: Home, id: string): Promise<void> {
  await stopKeeper(home, id);
  removeKeeperFiles(home, id);
}

/** Sends the longest idle keepers away, spares among them, until `limit` are left. */
export async function trimWarm(engine: Engine, limit: number): Promise<void> {
  for (const id of await takeSurplusWarm(engine, limit)) await tellKeeper(engine.home, id, { type: 'leave_if_idle' });
}
