/** `diff`, `apply` and `discard` for a subagent that has a worktree. */
import { z } from 'zod';
import { type Caller, patienceOf, refuseReadOnly } from '../caller.ts';
import type { Engine } from '../engine.ts';
import { SquadError } from '../errors.ts';
import { announceJob } from '../jobs/accept.ts';
import { awaitJob } from '../jobs/await.ts';
import { CANCEL_WAIT_MS } from '../jobs/cancel.ts';
import { operation } from '../operation.ts';
import { releaseFromTask } from '../plans/discard.ts';
import { actorOf } from '../plans/find.ts';
import { keys } from '../store/keys.ts';
import { variablesOf } from '../subagents/environment.ts';
import { checkDescendant } from '../subagents/family.ts';
import { findSubagent, type SubagentRef, subagentRef } from '../subagents/find.ts';
import { acceptClose, stopSubagent } from '../subagents/stop.ts';
import type { Subagent } from '../subagents/subagent.ts';
import { describeWorktree, type Worktree } from './worktree.ts';

const DIFF_BYTES = 16_000_000;

async function findWorktree(
  engine: Engine,
  caller: Caller,
  ref: SubagentRef,
): Promise<Subagent & { worktree: Worktree }> {
  const { worktree, ...subagent } = await findSubagent(engine, caller, ref);
  const refusal = (cause: string, hint: string) =>
    new SquadError('validation_error', `"${subagent.alias}" ${cause}.`, hint);
  if (!worktree)
    throw refusal('has no worktree', `It works in ${subagent.cwd} itself, so its changes are there already.`);
  if (worktree.fate === 'discarded') throw refusal('was discarded', 'Its changes are gone.');
  if (subagent.host !== engine.host) throw refusal(`lives on ${subagent.host}`, 'Run the command there.');
  return { ...subagent, worktree };
}

export const diffWorktree = operation(z.object(subagentRef), async (engine, caller, ref) => {
  const { id, alias, worktree } = await findWorktree(engine, caller, ref);
  const env = variablesOf(caller.env);
  const { tree: now } = await engine.ports.git.currentWork(worktree, id, engine.home, env);
  const { diff, files } = await engine.ports.git.diff(worktree.repository, env, worktree.base, now, DIFF_BYTES);
  return { alias, ...describeWorktree(worktree), changed_files: files, diff };
});

export const applyWorktree = operation(z.object(subagentRef), async (engine, caller, ref) => {
  const subagent = await findWorktree(engine, caller, ref);
  const { id, alias, worktree, mailbox } = subagent;
  checkDescendant(caller, subagent, 'apply the work of');
  refuseReadOnly(caller, 'apply work');
  // Its plan's record would otherwise no longer be true.
  if (subagent.task) {
    const hint = 'Use `squad tasks accept` and `squad tasks apply`.';
    throw new SquadError('validation_error', `"${alias}" works on a task of a plan.`, hint);
  }
  if (mailbox.length > 0) {
    throw new SquadError(
      'validation_error',
      `"${alias}" is still at work.`,
      `Wait for ${mailbox.at(-1)}, or cancel it.`,
    );
  }
  const env = variablesOf(caller.env);
  const { tree: now } = await engine.ports.git.currentWork(worktree, id, engine.home, env);
  const { files, already } = await engine.ports.git.apply(worktree.repository, env, {
    base: worktree.base,
    applied: worktree.applied,
    to: now,
  });
  await engine.transact(async (tx) => {
    Object.assign((await tx.require(keys.subagent(id))).worktree ?? {}, { applied: now });
  });
  const status = files.length === 0 || already ? 'nothing_to_apply' : 'applied';
  return { alias, status, repository: worktree.repository, changed_files: files };
});

export const discardWorktree = operation(z.object(subagentRef), async (engine, caller, ref) => {
  const subagent = await findWorktree(engine, caller, ref);
  const { id, alias, worktree } = subagent;
  checkDescendant(caller, subagent, 'discard the work of');
  refuseReadOnly(caller, 'discard work');
  if (!subagent.task) await stopSubagent(engine, caller, { subagent_id: id, close: true });
  const closing = await engine.transact(async (tx) => {
    const stored = await tx.require(keys.subagent(id));
    await releaseFromTask(engine, tx, stored, actorOf(caller));
    Object.assign(stored.worktree ?? {}, { fate: 'discarded' });
    return acceptClose(tx, stored);
  });
  await announceJob(engine, closing);
  const { state } = await awaitJob(engine, closing, patienceOf(caller, CANCEL_WAIT_MS));
  return { alias, status: state === 'completed' ? 'discarded' : 'discarding', branch: worktree.branch };
});
