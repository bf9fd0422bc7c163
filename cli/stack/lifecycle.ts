/** `squad up` and `squad down`. */

import { setTimeout as sleep } from 'node:timers/promises';
import { processCaller } from '../../client/caller.ts';
import { captureHostEnvironment } from '../../client/connection.ts';
import { readLoad } from '../../client/store-checks.ts';
import { SquadError, textInWords } from '../../engine/base/index.ts';
import { loadHomeConfig, receiverEnvironment, receiversOf, secretFault } from '../../engine/config/index.ts';
import { refuseSubagent } from '../../engine/model/index.ts';
import { sweepSpares } from '../../workers/jobs/spares.ts';
import { listKeepers, runsCommand, stopKeepers } from '../../workers/keeper/keepers.ts';
import { COMMAND_WORDING } from '../../workers/notifications/command-wording.ts';
import { listForeground, stopForeground } from '../../workers/stack/foreground.ts';
import { runningStack, stopStack } from '../../workers/stack/stack.ts';
import { wholeFlag } from '../invocation/flags.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { counted } from '../terminal/format.ts';
import { readStatus, showStatus } from './status.ts';

const MOST_WORKERS = 64;
const WORKERS_START_MS = 30_000;

interface UpFlags {
  store?: string;
  workers?: string;
  keepEnvironment?: boolean;
}

export async function up(invocation: Invocation, flags: UpFlags) {
  await startStack(invocation, flags);
  return showStatus(invocation.out, await readStatus(invocation.home));
}

export async function startStack(invocation: Invocation, flags: UpFlags): Promise<void> {
  const { home, env } = invocation;
  const workers = wholeFlag('--workers', flags.workers, MOST_WORKERS);
  const caller = processCaller(home);
  if (flags.store !== undefined) refuseSubagent(caller, 'switch the store');
  if (workers !== undefined) refuseSubagent(caller, 'change the number of workers');
  home.create();
  // A subagent's environment is its own, and not the host's.
  if (!flags.keepEnvironment && !caller.subagentId) captureHostEnvironment(home, env);
  await invocation.local({ store: flags.store, workers }).stack();
  await workersReady(invocation);
  for (const receiver of receiversOf(home, loadHomeConfig(home, env))) {
    const fault = secretFault(receiver, receiverEnvironment(home, receiver));
    if (fault)
      invocation.out.note(`Nothing can be sent to ${receiver.name}: ${textInWords(fault, COMMAND_WORDING)}.`, 'yellow');
  }
}

export async function down({ home, out }: Invocation) {
  refuseSubagent(processCaller(home), 'stop Squad');
  const [stack, keepers, foreground] = await Promise.all([runningStack(home), listKeepers(home), listForeground(home)]);
  const wasRunning = stack !== undefined || keepers.length + foreground.length > 0;
  // Only for the report: a store that does not answer must not keep Squad from stopping.
  const load = wasRunning ? await readLoad(home).catch(() => undefined) : undefined;
  const cut_off = keepers.filter(runsCommand).length;
  const suspended = load ? Math.max(0, Object.values(load.jobs).reduce((sum, amount) => sum + amount) - cut_off) : null;

  // Foreground workers need Redis to hand their jobs back, and a live worker would replace a keeper that left.
  await stopForeground(home);
  await stopStack(home);
  await stopKeepers(home);
  await sweepSpares(home);

  out.result({ was_running: wasRunning, suspended, cut_off: cut_off || undefined }, () => {
    if (!wasRunning) return out.line('Squad was not running.');
    if (cut_off > 0) out.line(`Cut off: ${counted(cut_off, 'command')}. A command starts again only if it has rerun.`);
    if (load?.schedules) out.line(`${counted(load.schedules, 'schedule')} will not run until the next start.`);
    if (suspended === null) return out.line('Squad has stopped. Any unfinished jobs go on at the next start.');
    if (suspended === 0) return out.line('Squad has stopped. No job was suspended.');
    const goOn = suspended === 1 ? 'is suspended, and goes on' : 'are suspended, and go on';
    out.line(`Squad has stopped. ${counted(suspended, 'job')} ${goOn} at the next start.`);
  });
}

/** A worker's presence is a subscription, which no event announces. */
async function workersReady({ home, squad }: Invocation): Promise<void> {
  for (const began = performance.now(); performance.now() - began < WORKERS_START_MS; await sleep(25)) {
    const { host, workers } = await squad.status();
    const present = new Set(workers.flatMap((worker) => (worker.host === host ? worker.pid : [])));
    if ((await runningStack(home))?.workers.every(({ pid }) => present.has(pid))) return;
  }
  const hint = `See the logs in ${home.path('logs')}.`;
  throw new SquadError('store_unavailable', 'Redis runs, but the workers have not started.', hint);
}
