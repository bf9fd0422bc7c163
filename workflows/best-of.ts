import { agent, clis, log, parallel, phase, subagent, z } from 'squad-subagents/workflow';

export const meta = {
  name: 'best-of',
  description: 'Several attempts at one task in worktrees, checked and judged. The winner is applied',
  phases: [{ title: 'Attempt' }, { title: 'Judge' }, { title: 'Apply' }],
};

export const input = z.object({
  task: z.string().min(1),
  clis: z
    .array(z.string())
    .min(1)
    .optional()
    .describe("Default: the run's CLI, or up to three of those that are logged in"),
  attempts: z.int().min(1).max(20).optional().describe('Default: one for each CLI, and at least two'),
  checks: z.array(z.string()).default([]).describe('Commands that an attempt must pass'),
  judge: z.string().optional().describe('The CLI that judges. Default: one whose attempt has come through'),
  apply: z.boolean().default(true).describe('false leaves every attempt in its worktree'),
});

/** What the judge is shown of all diffs together. */
const DIFF_CHARS = 600_000;

export default async function ({ task, clis: named, attempts: wanted, checks, judge, apply }: z.infer<typeof input>) {
  const rivals = (await clis(named)).slice(0, named ? undefined : 3);
  // A misspelt judge is refused now, and not once the attempts are paid for.
  if (judge) await clis([judge]);

  phase('Attempt');
  const attempts = Array.from({ length: wanted ?? Math.max(2, rivals.length) }, (_, index) => {
    const cli = rivals[index % rivals.length];
    return { number: index + 1, cli, worker: subagent({ cli, worktree: true, label: `attempt ${index + 1}` }) };
  });
  const outcomes = await Promise.all(
    attempts.map(async (attempt) => {
      // An attempt that fails is only out of the running, so its failure is caught.
      try {
        const summary = await attempt.worker.send(task, {
          checks,
          label: `attempt ${attempt.number} by ${attempt.cli}`,
        });
        const work = await attempt.worker.diff();
        return {
          ...attempt,
          ...work,
          summary,
          fault: work.changed_files.length > 0 ? undefined : 'It changed nothing.',
        };
      } catch (error) {
        return { ...attempt, diff: '', changed_files: [], summary: '', fault: (error as Error).message };
      }
    }),
  );
  const candidates = outcomes.filter(({ fault }) => fault === undefined);
  const [first] = candidates;
  if (!first)
    throw new Error(`No attempt came through. ${outcomes.map(({ cli, fault }) => `${cli}: ${fault}`).join(' ')}`);

  phase('Judge');
  let verdict = { winner: first.number, reason: 'It is the only attempt that came through.' };
  if (candidates.length > 1) {
    // The judge is not told who wrote what, so that it cannot favour its own kind.
    const shown = candidates.map(
      ({ number, diff }) => `## Attempt ${number}\n${diff.slice(0, DIFF_CHARS / candidates.length)}`,
    );
    const ask =
      'Pick the attempt that does this task best: first by being right, then by being complete, then by being simple.';
    verdict = await agent([ask, `## The task\n${task}`, ...shown].join('\n\n'), {
      cli: judge ?? first.cli,
      profile: 'readonly',
      label: 'judge',
      schema: z.object({ winner: z.literal(candidates.map(({ number }) => number)), reason: z.string() }),
    });
  }
  const winner = candidates.find(({ number }) => number === verdict.winner) ?? first;
  log(`Attempt ${winner.number}, by ${winner.cli}, wins: ${verdict.reason}`);

  if (apply) {
    phase('Apply');
    await winner.worker.apply();
    // Only now, so that a conflict leaves every attempt at hand.
    await parallel(attempts.map(({ worker }) => worker.discard));
  }
  return {
    winner: { attempt: winner.number, cli: winner.cli, summary: winner.summary, changed_files: winner.changed_files },
    reason: verdict.reason,
    applied: apply,
    attempts: outcomes.map(({ number, cli, fault }) => ({ attempt: number, cli, fault })),
  };
}
