/** `squad subagents diff`, `apply`, `sync` and `discard`. */

import { listed } from '../../adapters/text/text.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { recordPrinted } from '../invocation/seen.ts';
import { reportJob } from '../jobs/report.ts';
import { reportApplied } from '../tasks/applied.ts';
import { diffLines } from '../tasks/draw.ts';
import { exitCodeOfJob } from '../terminal/exit-codes.ts';
import type { Output } from '../terminal/output.ts';

type Flags = { session?: string };

function noteLeftBehind(out: Output, { path, left_behind }: { path?: string; left_behind?: string[] }): void {
  if (left_behind) out.note(`No commit holds these, so only ${path} has them: ${listed(left_behind, 10)}.`, 'yellow');
}

export async function diff(invocation: Invocation, alias: string, { session }: Flags) {
  const { out } = invocation;
  const result = await invocation.squad.subagents.diff({ alias, session_id: session });
  out.result(result, () => {
    if (result.diff) out.lines(diffLines(result.diff));
    else out.note(`"${result.alias}" has changed nothing${result.left_behind ? ' that git tracks' : ''}.`);
    noteLeftBehind(out, result);
  });
}

export async function apply(
  invocation: Invocation,
  alias: string,
  flags: Flags & { commit?: boolean; message?: string },
) {
  const { out } = invocation;
  const { session: session_id, commit, message } = flags;
  const result = await invocation.squad.subagents.apply({ alias, session_id, commit, message });
  out.result(result, () => {
    if (result.status === 'applied') reportApplied(out, result.repository, result.changed_files, result.commits);
    else out.line(`"${result.alias}" has no change${result.left_behind ? ' under git' : ''} that your checkout lacks.`);
    for (const notice of result.notices) out.note(notice, 'yellow');
    noteLeftBehind(out, result);
  });
}

export async function sync(invocation: Invocation, alias: string, { session }: Flags) {
  const { out } = invocation;
  const job = await invocation.squad.subagents.sync({ alias, session_id: session });
  out.result(job, () => {
    reportJob(out, job);
    if (job.state === 'completed') out.line(`The worktree of "${job.alias}" is up to date with your checkout.`);
  });
  await recordPrinted(invocation, { jobs: [job], choices: job.choices });
  return exitCodeOfJob(job);
}

export async function discard(invocation: Invocation, alias: string, { session }: Flags) {
  const { out } = invocation;
  const result = await invocation.squad.subagents.discard({ alias, session_id: session });
  out.result(result, () => {
    out.line(`${result.alias}: ${result.status}.`);
    if (result.restore) out.line(`Until it is pruned, this brings its work back: ${result.restore}`);
    for (const notice of result.notices) out.note(notice, 'yellow');
    noteLeftBehind(out, result);
  });
}
