/** Brings a subagent's worktree up to the checkout. A conflict goes to the subagent. */
import { z } from 'zod';
import { listed } from '../../../adapters/text/text.ts';
import { operation } from '../../api/operation.ts';
import { awaitResult } from '../../api/wait.ts';
import { checkAtRest } from '../../api/worktrees.ts';
import { SquadError } from '../../base/errors.ts';
import { environmentFor } from '../../config/setup/clis.ts';
import { acceptJob, announceJob, jobSettingsOf } from '../../core/accept.ts';
import { awaitJob } from '../../core/await.ts';
import { checkOpen, subagentRef } from '../../core/find-subagent.ts';
import { waitOptionsOf } from '../../model/caller.ts';
import { runFaults } from '../../model/check-runs.ts';
import { HOW_TO_RESOLVE } from '../../model/conflicts.ts';
import { addNotice } from '../../model/job.ts';
import type { Findings } from '../../model/worktree-command.ts';
import { keys } from '../../store/keys.ts';
import type { Recording } from '../attempts/record.ts';
import { findOwner } from '../worktrees/find.ts';
import { snapshotNotices, takeSnapshot } from '../worktrees/snapshot.ts';
import { configFor, senderOf } from './turn.ts';

/** Gives the job of the merge, or that of the turn in which the subagent resolves its conflicts. */
export const syncWorktree = operation(
  z.object({
    ...subagentRef,
    soft_timeout_ms: z.int().positive().optional().describe('How long to wait for the result'),
  }),
  async (engine, caller, { soft_timeout_ms, ...ref }) => {
    const owner = await findOwner(engine, caller, ref);
    checkOpen(owner);
    checkAtRest(caller, owner, 'sync');
    const config = configFor(engine, caller, owner);
    const { worktree } = owner;
    const site = { repository: worktree.repository, env: environmentFor(caller.env, config) };
    const snapshot = await takeSnapshot(engine, site.repository, site.env, config);
    const { onto, absorbs } = await engine.ports.git.prepareSync(
      site,
      worktree,
      worktree.head ?? worktree.base,
      snapshot,
    );
    const absorbed = absorbs ? [...(worktree.absorbed ?? []), snapshot.origin] : worktree.absorbed;
    const settings = jobSettingsOf(config);
    const accepted = await engine.transact(async (tx) => {
      const subagent = await tx.require(keys.subagent(owner.id));
      if (!subagent.worktree || subagent.mailbox.length > 0 || subagent.worktree.applied !== worktree.applied)
        throw new SquadError(
          'validation_error',
          `"${owner.alias}" was given work just now.`,
          'Wait for that, then try again.',
        );
      Object.assign(subagent.worktree, { onto, after_sync: { applied: worktree.applied && snapshot.base, absorbed } });
      return acceptJob(tx, subagent, {
        kind: 'check',
        about: 'Bring the worktree up to the checkout',
        settings,
        chore: { type: 'check', commands: [], commandMs: settings.timeout_ms },
        sender: senderOf(engine, caller),
        notices: snapshotNotices({ ...snapshot, secrets: undefined }),
      });
    });
    await announceJob(engine, accepted);
    const began = engine.now();
    const waitOptions = waitOptionsOf(caller, soft_timeout_ms);
    const merge = await awaitJob(engine, accepted, waitOptions);
    const job = merge.follow_up ? await engine.store.require(keys.job(merge.follow_up)) : merge;
    return awaitResult(engine, caller, job, {
      ...waitOptions,
      timeoutMs: waitOptions.timeoutMs - (engine.now() - began),
    });
  },
);

/** Takes in what the merge found. */
export async function afterSync({ tx, job, subagent }: Recording, { unresolved, runs }: Findings): Promise<void> {
  for (const fault of runFaults(runs)) addNotice(job, `The setup did not succeed after the merge: ${fault}`);
  if (unresolved.length === 0 || subagent.closed_at || job.cancel_requested) return;
  const found = `The merge has left conflicts in ${listed(unresolved)}.`;
  const turn = await acceptJob(tx, subagent, {
    kind: 'turn',
    about: 'Resolve the conflicts with the checkout',
    message: `[squad] What has changed in the user's checkout was merged into your worktree. ${found}\n${HOW_TO_RESOLVE}`,
    // A budget that is spent fails the turn when it begins, and must not undo the record of the merge.
    settings: { ...job.settings, budget: undefined },
    checks: { commands: [], rounds: 1, used: 0 },
    sender: job.sender,
    notices: [`${found} They went to the subagent.`],
    urgent: true,
  });
  turn.settings = job.settings;
  job.follow_up = turn.id;
  addNotice(job, `${found} The subagent resolves them in ${turn.id}.`);
}
