/** `squad export` and `squad import`. */

import { listed } from '../../adapters/text/text.ts';
import { processCaller } from '../../client/caller.ts';
import { SquadError } from '../../engine/base/index.ts';
import { refuseSubagent } from '../../engine/model/index.ts';
import { runningStack, stopStack } from '../../workers/stack/stack.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { counted } from '../terminal/format.ts';

export async function exportStore(invocation: Invocation, file: string) {
  const { home, out } = invocation;
  refuseSubagent(processCaller(home), 'export the store');
  refuseDash(file);
  // A stopped Squad stays stopped, so that no job moves on between the export and a change of store.
  const wasRunning = (await runningStack(home)) !== undefined;
  await invocation.local({ allowVolatile: true, workers: wasRunning ? undefined : 0 }).stack();
  try {
    const result = await invocation.squad.store.export({ file, is_move: !wasRunning });
    out.result(result, () => {
      out.line(`Exported to ${file}.`);
      if (!result.is_backup || result.unfinished_jobs === 0) return;
      out.note(
        `With ${counted(result.unfinished_jobs, 'unfinished job')} going on here, this is a backup: after an import they wait for \`squad jobs retry\`. To move, run \`squad down\` and export again.`,
        'yellow',
      );
    });
  } finally {
    if (!wasRunning) await stopStack(home);
  }
}

export async function importStore(invocation: Invocation, file: string) {
  const { out } = invocation;
  refuseDash(file);
  const result = await invocation.squad.store.import({ file });
  out.result(result, () => {
    out.line(
      `Imported ${counted(result.sessions, 'session')}, ${counted(result.plans, 'plan')} and ${counted(result.jobs, 'job')}.`,
    );
    if (result.paused_schedules.length > 0)
      out.line(
        `These schedules are paused until \`squad schedules resume\`: ${listed(result.paused_schedules)}.`,
        'yellow',
      );
    const waiting = result.waiting_for_retry;
    if (waiting.length === 0) return;
    out.line(
      `Squad may have gone on after this export was taken, so ${counted(waiting.length, 'unfinished job')} will not run unasked. Retry or cancel each:`,
      'yellow',
    );
    for (const id of waiting) out.line(`  squad jobs retry ${id}`);
  });
}

/** Elsewhere it means the input, so nobody means a file of that name. */
function refuseDash(file: string): void {
  if (file === '-') throw new SquadError('validation_error', 'An export is a file, not a pipe.', 'Give its path.');
}
