import { durationFlag } from '../invocation/flags.ts';
import type { Invocation } from '../invocation/invocation.ts';
import { counted } from '../terminal/format.ts';

export async function pruneStore(invocation: Invocation, flags: { olderThan?: string; dryRun?: boolean }) {
  const { out } = invocation;
  const result = await invocation.squad.store.prune({
    older_than_ms: durationFlag('--older-than', flags.olderThan),
    dry_run: flags.dryRun,
  });
  out.result(result, () => {
    const { sessions, subagents, jobs, plans, kept, dry_run } = result;
    const gone = Object.entries({ session: sessions, plan: plans, subagent: subagents, job: jobs }).filter(
      ([, amount]) => amount > 0,
    );
    out.line(
      `${dry_run ? 'Would remove' : 'Removed'} ${gone.map(([noun, amount]) => counted(amount, noun)).join(', ') || 'nothing'}.`,
    );
    for (const { name, reason } of kept) out.line(`Kept ${name}: ${reason}.`, 'dim');
  });
}
