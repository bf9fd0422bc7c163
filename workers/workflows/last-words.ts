import { writeSync } from 'node:fs';
import { MAX_SCRIPT_BUSY_MS, MAX_SCRIPT_MEMORY_MB } from '../../engine/base/index.ts';
import type { ScriptEnding } from '../../engine/model/index.ts';

/** What a script's process is given to reach its run, and what it says when the script is stopped. */

/** Orders come in and events go out here, as JSON lines. */
export const CHANNEL_FD = 3;
/** For an ending that must get out even though the script is busy, or the process is about to go. */
const LAST_WORDS_FD = 4;
export const JOURNAL_FD = 5;

export const BUSY_STOP = {
  message: `The workflow computed for ${MAX_SCRIPT_BUSY_MS / 1000} s without a pause, and was stopped here.`,
  hint: 'Look for a loop that never ends, or do the heavy work with sh().',
};
export const MEMORY_STOP = {
  message: `The workflow took more than ${MAX_SCRIPT_MEMORY_MB} MiB of memory, and was stopped.`,
  hint: 'Keep large data in files.',
};

export function sayLastWords(stop: { message: string; hint: string }, stack: string): void {
  const ending: ScriptEnding = { how: 'stopped', ...stop, stack };
  writeSync(LAST_WORDS_FD, `${JSON.stringify(ending)}\n`);
}
