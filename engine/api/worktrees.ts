/** `diff`, `apply` and `discard` for a subagent that has a worktree. */

import { z } from 'zod';
import { listed } from '../../adapters/text/text.ts';
import { SquadError } from '../base/errors.ts';
import { variablesOf } from '../config/environments/files.ts';
import { awaitJob } from '../core/await.ts';
import { CANCEL_WAIT_MS } from '../core/cancel.ts';
import type { Engine } from '../core/engine.ts';
import { checkDescendant } from '../core/family.ts';
import { subagentRef } from '../core/find-subagent.ts';
import { type Caller, refuseReadOnly, waitOptionsOf } from '../model/caller.ts';
import { conflictFaults } from '../model/check-runs.ts';
import { messageFor } from '../model/commit-messages.ts';
import { fairDiff } from '../model/fair-diff.ts';
import { describeWorktree, leftBehind } from '../model/worktree.ts';
import { releaseFromTask } from '../plans/discard.ts';
import { actorOf } from '../plans/find.ts';
import { keys } from '../store/keys.ts';
import { firstRequest } from '../turns/content/first-request.ts';
import { acceptClose } from '../turns/requests/stop.ts';
import { findOwner, shortfallOf, type WorktreeOwner, wayBack } from '../turns/worktrees/find.ts';
import { operation } from './operation.ts';
import { stopSubagent } from './stop.ts';

/** The most of a diff that a person or a program is given. */
export const SHOWN_DIFF_CHARS = 16_000_000;

function siteOf({ home }: Engine, { env }: Caller, { id, worktree }: WorktreeOwner) {
  return { home, subagentId: id, worktree, repository: worktree.repository, env: variablesOf(env) };
}

/** For what changes the work or the checkout. */
export function checkAtRest(caller: Caller, subagent: WorktreeOwner, verb: 'apply' | 'sync'): void {
  const { alias, mailbox } = subagent;
  checkDescendant(caller, subagent, `${verb} the work of`);
  refuseReadOnly(caller, `${verb} work`);
  // Its plan's record would otherwise no longer be true.
  if (subagent.task) {
    const hint = `Use \`squad tasks accept\` and \`squad tasks ${verb}\`.`;
    throw new SquadError('validation_error', `"${alias}" works on a task of a plan.`, hint);
  }
  if (mailbox.length > 0)
    throw new SquadError(
      'validation_error',
      `"${alias}" is still at work.`,
      `Wait for ${mailbox.at(-1)}, or cancel it.`,
    );
}

export const diffWorktree = operation(z.object(subagentRef), async (engine, caller, ref) => {
  const subagent = await findOwner(engine, caller, ref);
  const { alias, worktree } = subagent;
  const { diff, files, unsaved } = await engine.ports.git.lookAtWork(siteOf(engine, caller, subagent), worktree.base);
  const shown = diff.length > SHOWN_DIFF_CHARS ? fairDiff(diff, SHOWN_DIFF_CHARS).text : diff;
  return { alias, ...describeWorktree({ ...worktree, unsaved }), changed_files: files, diff: shown };
});

export const applyWorktree = operation(
  z.object({
    ...subagentRef,
    commit: z.boolean().default(false).describe('Also commit it, and nothing else'),
    message: z.string().trim().min(1).max(100_000).optional().describe("The commit's message, which implies commit"),
  }),
  async (engine, caller, { commit, message, ...ref }) => {
    const subagent = await findOwner(engine, caller, ref);
    const { id, alias, worktree } = subagent;
    const { base, applied, committed, absorbed, repository } = worktree;
    checkAtRest(caller, subagent, 'apply');
    const site = siteOf(engine, caller, subagent);
    const { head, unsaved, unresolved, messages } = await engine.ports.git.takeWork(site);
    if (unsaved?.submodules.length) {
      throw new SquadError(
        'apply_conflict',
        `Nothing was applied, because "${alias}" has changed the submodule ${listed(unsaved.submodules)}, which Squad cannot carry.`,
        `Take that change from ${worktree.path} yourself and undo it there, then try again.`,
      );
    }
    if (unresolved.length > 0) {
      const cause = conflictFaults({ unresolved }).join(' ');
      throw new SquadError('apply_conflict', `Nothing was applied. ${cause}`, `Have "${alias}" resolve them.`);
    }
    const wording =
      commit || message
        ? { message: message ?? messageFor(await firstRequest(engine.store, id, committed?.at), messages) }
        : undefined;
    const work = { base, head, applied, committed, absorbed };
    const done = await engine.ports.git.apply(engine.home, site, work, `squad subagents sync ${alias}`, wording);
    await engine.transact(async (tx) => {
      const now = { applied: head, committed: done.tip ? { head, as: done.tip, at: tx.now } : committed };
      Object.assign((await tx.require(keys.subagent(id))).worktree ?? {}, now);
    });
    return {
      alias,
      status: done.already ? 'nothing_to_apply' : 'applied',
      repository,
      changed_files: done.files,
      commits: done.commits,
      notices: [...(await shortfallOf(engine, subagent)), ...done.notices],
      path: worktree.path,
      left_behind: unsaved && leftBehind(unsaved),
    };
  },
);

export const discardWorktree = operation(z.object(subagentRef), async (engine, caller, ref) => {
  const subagent = await findOwner(engine, caller, ref);
  const { id, alias, worktree } = subagent;
  checkDescendant(caller, subagent, 'discard the work of');
  refuseReadOnly(caller, 'discard work');
  if (!subagent.task) await stopSubagent(engine, caller, { subagent_id: id, close: true });
  // Only for the message, and a repository that has gone must not keep its worktree from going too.
  const seen = await engine.ports.git
    .lookAtWork(siteOf(engine, caller, subagent), worktree.base)
    .catch(() => undefined);
  const closing = await engine.transact(async (tx) => {
    const stored = await tx.require(keys.subagent(id));
    await releaseFromTask(tx, stored, actorOf(caller));
    Object.assign(stored.worktree ?? {}, { fate: 'discarded' });
    return acceptClose(tx, stored);
  });
  const { state } = await awaitJob(engine, closing, waitOptionsOf(caller, CANCEL_WAIT_MS));
  return {
    alias,
    status: state === 'completed' ? 'discarded' : 'discarding',
    branch: worktree.branch,
    restore: seen?.files.length === 0 && !worktree.absorbed ? undefined : wayBack(worktree),
    path: seen?.unsaved && worktree.path,
    left_behind: seen?.unsaved && leftBehind(seen.unsaved),
  };
});
