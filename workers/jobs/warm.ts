import type { Engine } from '../../engine/core/engine.ts';
import { takeSurplusWarm } from '../../engine/core/warm.ts';
import { tellKeeper } from '../keeper/keepers.ts';

/** Sends the longest idle keepers away, spares among them, until `limit` are left. */
export async function trimWarm(engine: Engine, limit: number): Promise<void> {
  for (const id of await takeSurplusWarm(engine, limit)) await tellKeeper(engine.home, id, { type: 'leave_if_idle' });
}
