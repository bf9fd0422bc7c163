/** Queues a job that merges the user's checkout into a subagent's worktree. A conflict goes to the subagent. */

import { listed } from '../../../adapters/text/text.ts';
import { SquadError } from '../../base/index.ts';
import { environmentFor } from '../../config/index.ts';
import { addToMailbox, checkTakesWork, type Engine, newSubagentJob, senderOf } from '../../core/index.ts';
import {
  addNotice,
  type Caller,
  type Findings,
  HOW_TO_RESOLVE,
  jobSettingsOf,
  runFaults,
  type SyncJob,
} from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import type { Recording } from '../attempts/recording.ts';
import type { WorktreeOwner } from '../worktrees/find.ts';
import { snapshotNotices, takeSnapshot } from '../worktrees/snapshot.ts';
import { acceptTurn, configFor } from './turn.ts';

export async function acceptSync(engine: Engine, caller: Caller, owner: WorktreeOwner): Promise<SyncJob> {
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
  return engine.transact(async (tx) => {
    const subagent = await tx.require(keys.subagent(owner.id));
    if (!subagent.worktree || subagent.mailbox.length > 0 || subagent.worktree.applied !== worktree.applied)
      throw new SquadError(
        'validation_error',
        `"${owner.alias}" was given work just now.`,
        'Wait for that, then try again.',
      );
    Object.assign(subagent.worktree, { onto, after_sync: { applied: worktree.applied && snapshot.base, absorbed } });
    await checkTakesWork(tx, subagent, settings);
    const base = newSubagentJob(tx, subagent, {
      about: 'Bring the worktree up to the checkout',
      settings,
      sender: senderOf(engine, caller),
      notices: snapshotNotices({ ...snapshot, secrets: undefined }),
    });
    return addToMailbox(tx, subagent, { ...base, kind: 'sync' });
  });
}

/** Records what the merge found, and gives the subagent a turn to resolve any conflicts. */
export async function afterSync(
  { tx, job, subagent }: Recording<SyncJob>,
  { unresolved, runs }: Findings,
): Promise<void> {
  for (const fault of runFaults(runs)) addNotice(job, `The setup did not succeed after the merge: ${fault}`);
  if (unresolved.length === 0 || subagent.closed_at || job.cancel_requested) return;
  const found = `The merge has left conflicts in ${listed(unresolved)}.`;
  const turn = await acceptTurn(tx, subagent, {
    about: 'Resolve the conflicts with the checkout',
    message: `[squad] What has changed in the user's checkout was merged into your worktree. ${found}\n${HOW_TO_RESOLVE}`,
    // The budget is set afterwards: a spent one should fail the turn when it begins, not undo the merge's record.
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
