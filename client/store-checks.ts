/** Looks at a home's store without starting anything, for `squad status` and `squad doctor`. */

import { within } from '../adapters/process/within.ts';
import { invoke, openEngine } from '../engine/api/index.ts';
import type { Home } from '../engine/base/index.ts';
import {
  describeGaps,
  examineRedis,
  type RedisAddress,
  refuseUnfit,
  unavailable,
  withoutPassword,
} from '../engine/store/index.ts';
import { ports } from '../workers/ports.ts';
import { connectToStore } from '../workers/stack/choose-store.ts';
import { addressOf, recordedStore, type StoreMode } from '../workers/stack/store-record.ts';
import type { ResultOf } from './types.ts';

const ANSWER_TIMEOUT_MS = 5000;

/** The workers and open jobs in the recorded store, if that answers. */
export async function readLoad(home: Home): Promise<ResultOf<'status'>> {
  const store = recordedStore(home);
  const address = addressOf(home, store);
  const engine = await openEngine(await connectToStore(store.mode, address), home, ports, { onlyReads: true });
  const asked = invoke(engine, { cwd: home.root, env: {} }, 'status', {});
  const load = await within(ANSWER_TIMEOUT_MS, asked).finally(() => engine.close());
  if (!load) throw unavailable(address, 'it does not answer');
  return load as ResultOf<'status'>;
}

/** A Redis's name in a sentence, and the settings by which it may lose jobs. It throws for one that Squad would refuse. */
export async function examineServer(address: RedisAddress, mode: StoreMode, allowVolatile: boolean) {
  const connection = await connectToStore(mode, address);
  const facts = await within(ANSWER_TIMEOUT_MS, examineRedis(connection)).finally(() => connection.disconnect());
  if (!facts) throw unavailable(address, 'it does not answer');
  const name = `The ${mode === 'url' ? '' : `${mode} `}Redis at ${withoutPassword(address)}`;
  refuseUnfit(name, facts, allowVolatile);
  return { name, gaps: facts.gaps.length > 0 ? describeGaps(facts.gaps) : undefined };
}
