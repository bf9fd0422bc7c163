/** Brings a subagent's worktree up to the checkout. A conflict goes to the subagent. */

import { z } from 'zod';
import { awaitJob } from '../core/await.ts';
import { checkOpen, subagentRef } from '../core/find-subagent.ts';
import { waitOptionsOf } from '../model/caller.ts';
import { keys } from '../store/keys.ts';
import { acceptSync } from '../turns/requests/sync.ts';
import { findOwner } from '../turns/worktrees/find.ts';
import { operation } from './operation.ts';
import { awaitResult } from './wait.ts';
import { checkAtRest } from './worktrees.ts';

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
    const accepted = await acceptSync(engine, caller, owner);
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
