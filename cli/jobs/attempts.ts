/** The end of `squad run --count`: the attempts side by side, and what came of them as a whole. */

import type { JobResult } from '../../client/engine.ts';
import { shellWord } from '../../client/wording.ts';
import { isFinal } from '../../engine/model/index.ts';
import { EXIT, exitCodeOfJob } from '../terminal/exit-codes.ts';
import { counted, nameOf } from '../terminal/format.ts';
import { align } from '../terminal/layout.ts';
import type { Output } from '../terminal/output.ts';

/** On stderr. Attempts without a worktree have only their replies to compare. */
export function reportAttempts(out: Output, jobs: JobResult[], session?: string): void {
  if (!jobs.some(({ worktree }) => worktree)) return;
  const inSession = session ? ` --session ${shellWord(session)}` : '';
  const rows = jobs.map((job) => {
    const [alias, { state, worktree }] = [nameOf(job), job];
    const files = worktree?.changed_files.length ?? 0;
    const apply = state === 'completed' && files > 0 && `squad subagents apply ${shellWord(alias)}${inSession}`;
    const changed = worktree?.save_error ? 'work not committed' : `${counted(files, 'file')} changed`;
    return [alias, state, isFinal(state) ? changed : '', apply || ''];
  });
  out.note('\nApply the attempt that you like, and drop each of the others with `squad subagents discard ALIAS`:');
  for (const row of align(rows)) out.note(`  ${row.map(({ text }) => text).join('')}`.trimEnd());
}

/** One good attempt is all that was wanted, but only once there is no other to wait for or answer. */
export function exitCodeOfAttempts(jobs: JobResult[]): number {
  const codes = jobs.map(exitCodeOfJob);
  return [EXIT.needsPerson, EXIT.stillRunning, EXIT.done].find((code) => codes.includes(code)) ?? codes[0] ?? EXIT.done;
}
