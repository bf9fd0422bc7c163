import type { SubagentView } from '../../client/engine.ts';
import { type ListFlags, listingOf } from '../invocation/command.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { questionsAmong, recordPrinted } from '../invocation/seen.ts';
import { age, counted } from '../terminal/format.ts';
import { questionOr, stateCell } from '../terminal/held-up.ts';
import type { Output } from '../terminal/output.ts';

export async function list(invocation: Invocation, flags: ListFlags) {
  const { subagents } = await invocation.squad.subagents.list(listingOf(flags));
  invocation.out.result(subagents, () => showSubagents(invocation.out, subagents));
  await recordPrinted(invocation, { choices: questionsAmong(subagents) });
}

export function showSubagents(out: Output, subagents: SubagentView[]): void {
  out.list(
    ['ALIAS', 'CLI', 'STATUS', 'QUEUED', 'SEEN', 'MODEL', 'DIRECTORY OR QUESTION'],
    subagents.map(({ alias, cli_type, status, queued_jobs, last_seen_at, model, cwd, ...held }) => [
      alias,
      cli_type,
      stateCell(status, held),
      String(queued_jobs),
      age(last_seen_at),
      model ?? '-',
      questionOr(cwd, held),
    ]),
    'No subagents here. `squad run` starts one, and --all lists those of other repositories.',
  );
}

export async function close(invocation: Invocation, alias: string, { session }: { session?: string }) {
  const result = await invocation.squad.subagents.stop({ alias, session_id: session, close: true });
  const cancelled = result.cancelled_job_ids.length;
  invocation.out.result(result, () =>
    invocation.out.line(
      `${result.alias}: ${result.status}${cancelled ? `, ${counted(cancelled, 'job')} cancelled` : ''}`,
    ),
  );
}
