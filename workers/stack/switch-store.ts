/** `squad up --store`: leaves one store for another, and says what stays behind. */

import { within } from '../../adapters/process/within.ts';
import { type Home, SYSTEM_CLOCK } from '../../engine/base/index.ts';
import { openJobIds } from '../../engine/core/index.ts';
import { countActiveSchedules } from '../../engine/schedules/index.ts';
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
  const left = isAnother ? await countOpenWork(home, before).catch(() => undefined) : undefined;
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

async function countOpenWork(home: Home, store: StoreRecord) {
  // With no workers, so that no job moves on for the sake of being counted.
  if (store.mode === 'private' && !(await askStatus(home))) (await launch(home, 0)).socket.destroy();
  const redis = await connect(addressOf(home, store));
  const records = new Store(redis, SYSTEM_CLOCK);
  const count = async () => {
    const [host, ids] = await Promise.all([registerHost(records, home), openJobIds(records)]);
    const jobs = (await records.readAll(ids.map(keys.job))).filter((job) => job.host === host).length;
    return { jobs, schedules: await countActiveSchedules(records, host) };
  };
  return within(COUNT_TIMEOUT_MS, count()).finally(() => records.close());
}

function leftBehind(left: { jobs: number; schedules: number } | undefined): string {
  if (left?.jobs === 0 && left.schedules === 0) return ', which has no unfinished job.';
  const counted = (amount: number, noun: string) => (amount > 0 ? `${amount} ${noun}${amount === 1 ? '' : 's'}` : []);
  const what = left
    ? `with ${[counted(left.jobs, 'unfinished job'), counted(left.schedules, 'schedule')].flat().join(' and ')}`
    : 'which could not be reached to count its unfinished jobs';
  return `, ${what}. Work there goes on when you switch back, and \`squad export\` can then move it.`;
}
