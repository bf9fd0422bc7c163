/** `squad up --store`: leaves one store for another, and says what stays behind. */

import { within } from '../../adapters/process/within.ts';
import { type Home, SYSTEM_CLOCK } from '../../engine/base/index.ts';
import { openJobIds } from '../../engine/core/index.ts';
import { connect, keys, registerHost, Store } from '../../engine/store/index.ts';
import { stopKeepers } from '../keeper/keepers.ts';
import { describeStore } from './choose-store.ts';
import { stopForeground } from './foreground.ts';
import { addressOf, readStore, type StoreRecord, writeStore } from './store-record.ts';
import { askStatus, launch, stopProcesses } from './supervisor-link.ts';

const COUNT_TIMEOUT_MS = 5000;

/** The caller holds the turn that `exclusively` gives. */
export async function switchStore(home: Home, store: StoreRecord, notify: (line: string) => void): Promise<void> {
  const before = readStore(home);
  const isAnother = before && describeStore(before) !== describeStore(store);
  // A store that is broken is a common reason to switch, so it must not stand in the way.
  const left = isAnother ? await countOpenJobs(home, before).catch(() => undefined) : 0;
  if (before && addressOf(home, before) !== addressOf(home, store)) {
    // These run beside the stack, and would go on working for a store that is no longer used.
    await stopForeground(home);
    await stopProcesses(home);
    await stopKeepers(home);
  }
  writeStore(home, store);
  if (isAnother) {
    notify(
      `Squad now uses ${describeStore(store)}. Earlier records stay in ${describeStore(before)}${leftBehind(left)}`,
    );
  }
}

async function countOpenJobs(home: Home, store: StoreRecord): Promise<number | undefined> {
  // With no workers, so that no job moves on for the sake of being counted.
  if (store.mode === 'private' && !(await askStatus(home))) (await launch(home, 0)).socket.destroy();
  const redis = await connect(addressOf(home, store));
  const records = new Store(redis, SYSTEM_CLOCK);
  const count = async () => {
    const [host, ids] = await Promise.all([registerHost(records, home), openJobIds(records)]);
    return (await records.readAll(ids.map(keys.job))).filter((job) => job.host === host).length;
  };
  return within(COUNT_TIMEOUT_MS, count()).finally(() => records.close());
}

function leftBehind(jobs: number | undefined): string {
  if (jobs === 0) return ', which has no unfinished job.';
  const what =
    jobs === undefined
      ? 'which could not be reached to count its unfinished jobs'
      : `with ${jobs} unfinished ${jobs === 1 ? 'job' : 'jobs'}`;
  return `, ${what}. Work there goes on when you switch back, and \`squad export\` can then move it.`;
}
