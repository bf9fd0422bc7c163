/** What can be done with the work in a subagent's worktree. */

import { existsSync } from 'node:fs';
import { z } from 'zod';
import { awaitJob, CANCEL_WAIT_MS, checkOpen, subagentRef } from '../../core/index.ts';
import { describeWorktree, fairDiff, leftBehind, SHOWN_DIFF_CHARS, waitOptionsOf } from '../../model/index.ts';
import { actorOf, releaseFromTask } from '../../plans/index.ts';
import { keys } from '../../store/index.ts';
import {
  acceptClose,
  acceptSync,
  applyChanges,
  checkAtRest,
  findOwner,
  stop,
  wayBack,
  worktreePlaceOf,
} from '../../turns/index.ts';
import { ANYONE, ownSubagent } from '../definition/access.ts';
import { waitLimit } from '../definition/arguments.ts';
import { operation } from '../definition/operation.ts';
import { awaitResult } from '../views/awaited.ts';
import { jobResult } from '../views/job.ts';
import { commits, texts, worktreeView } from '../views/shapes.ts';

export const diffWorktree = operation({
  summary: "The changes in a subagent's worktree",
  route: 'GET /v1/subagents/diff',
  effect: 'reads',
  access: ANYONE,
  input: z.object(subagentRef),
  output: worktreeView.extend({
    alias: z.string(),
    diff: z.string(),
    tree: z.string().describe("Git's id for these files, which apply takes"),
  }),
  run: async (engine, caller, ref) => {
    const subagent = await findOwner(engine, caller, ref);
    const { alias, worktree } = subagent;
    const { diff, files, unsaved, tree } = await engine.ports.git.lookAtWork(
      worktreePlaceOf(engine, caller, subagent),
      worktree.base,
    );
    const shown = diff.length > SHOWN_DIFF_CHARS ? fairDiff(diff, SHOWN_DIFF_CHARS).text : diff;
    return {
      alias,
      ...describeWorktree({ ...worktree, unsaved, save_error: undefined }),
      changed_files: files,
      diff: shown,
      tree,
    };
  },
});

export const applyWorktree = operation({
  summary: "Bring a subagent's changes into the checkout",
  route: 'POST /v1/subagents/apply',
  effect: 'acts',
  access: ownSubagent('apply the work of', 'apply work'),
  input: z.object({
    ...subagentRef,
    commit: z.boolean().default(false).describe('Also commit it, and nothing else'),
    message: z.string().trim().min(1).max(100_000).optional().describe("The commit's message, which implies commit"),
    tree: z.string().optional().describe('The tree of the diff that you have seen. Any other files are refused'),
  }),
  output: z.object({
    alias: z.string(),
    status: z.enum(['applied', 'nothing_to_apply']),
    repository: z.string(),
    changed_files: texts,
    commits: commits.optional(),
    notices: texts,
    path: z.string(),
    left_behind: texts.optional(),
  }),
  run: async (engine, caller, { commit, message, tree, ...ref }) =>
    applyChanges(engine, caller, await findOwner(engine, caller, ref), commit, message, tree),
});

/** The result is that of the merge, or of the turn in which the subagent resolves its conflicts. */
export const syncWorktree = operation({
  summary: "Bring a subagent's worktree up to the checkout. A conflict goes to the subagent",
  route: 'POST /v1/subagents/sync',
  effect: 'acts',
  access: ownSubagent('sync the work of', 'sync work'),
  input: z.object({ ...subagentRef, soft_timeout_ms: waitLimit }),
  output: jobResult,
  run: async (engine, caller, { soft_timeout_ms, ...ref }) => {
    const owner = await findOwner(engine, caller, ref);
    checkOpen(owner);
    checkAtRest(owner, 'sync');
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
});

export const discardWorktree = operation({
  summary: 'Close a subagent and drop its changes',
  route: 'POST /v1/subagents/discard',
  effect: 'acts',
  access: ownSubagent('discard the work of', 'discard work'),
  input: z.object(subagentRef),
  output: z.object({
    alias: z.string(),
    status: z.enum(['discarded', 'discarding']),
    branch: z.string(),
    restore: z.string().optional().describe('The git command that brings the work back, until it is pruned'),
    path: z.string().optional(),
    left_behind: texts.optional(),
    notices: texts,
  }),
  run: async (engine, caller, ref) => {
    const subagent = await findOwner(engine, caller, ref);
    const { id, alias, worktree } = subagent;
    if (!subagent.task) await stop(engine, id, true, waitOptionsOf(caller, CANCEL_WAIT_MS));
    // This look only serves the message, so it may fail: a missing repository must not keep its worktree from going.
    const seen = await engine.ports.git
      .lookAtWork(worktreePlaceOf(engine, caller, subagent), worktree.base)
      .catch(() => undefined);
    const closing = await engine.transact(async (tx) => {
      const stored = await tx.require(keys.subagent(id));
      await releaseFromTask(tx, stored, actorOf(caller));
      Object.assign(stored.worktree ?? {}, { fate: 'discarded' });
      return acceptClose(tx, stored);
    });
    const { state } = await awaitJob(engine, closing, waitOptionsOf(caller, CANCEL_WAIT_MS));
    const stranded = `The latest work of ${alias} could not be committed. Only ${worktree.path} has it, until it is pruned.`;
    const isEmpty = (seen?.files ?? worktree.changed_files).length === 0;
    return {
      alias,
      status: state === 'completed' ? ('discarded' as const) : ('discarding' as const),
      branch: worktree.branch,
      restore: isEmpty && !worktree.absorbed ? undefined : wayBack(worktree),
      path: seen?.unsaved && worktree.path,
      left_behind: seen?.unsaved && leftBehind(seen.unsaved),
      notices: !seen && existsSync(worktree.path) ? [stranded] : [],
    };
  },
});
