import { listed } from '../../../adapters/text/text.ts';
import { SquadError, stepTo } from '../../base/index.ts';
import { variablesOf } from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import { type Caller, conflictFaults, leftBehind, messageFor } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { firstRequest } from '../content/first-request.ts';
import { shortfallOf, type WorktreeOwner } from './find.ts';
import { LISTED_FILES } from './saved-work.ts';

export function worktreePlaceOf({ home }: Engine, { env }: Caller, { id, worktree }: WorktreeOwner) {
  return { home, subagentId: id, worktree, repository: worktree.repository, env: variablesOf(env) };
}

/** Refuses to apply or sync the worktree of a subagent that is still at work or belongs to a plan. */
export function checkAtRest(subagent: WorktreeOwner, verb: 'apply' | 'sync'): void {
  const { alias, mailbox } = subagent;
  // A task's work must go through its plan, whose record would otherwise no longer be true.
  if (subagent.task) {
    const hint = `Use ${stepTo('tasks.decide', { action: 'accept' })} and ${verb === 'sync' ? stepTo('plans.steer', { action: verb }) : stepTo('plans.apply')}.`;
    throw new SquadError('validation_error', `"${alias}" works on a task of a plan.`, hint);
  }
  if (mailbox.length > 0)
    throw new SquadError(
      'validation_error',
      `"${alias}" is still at work.`,
      `Wait for ${mailbox.at(-1)}, or cancel it.`,
    );
}

/** Brings a subagent's changes into the user's checkout, all of them or none. With `commit` or a message, it commits them. */
export async function applyChanges(
  engine: Engine,
  caller: Caller,
  subagent: WorktreeOwner,
  commit: boolean,
  message?: string,
  seenTree?: string,
) {
  const { id, alias, worktree } = subagent;
  const { base, applied, committed, absorbed, repository, save_error } = worktree;
  checkAtRest(subagent, 'apply');
  const site = worktreePlaceOf(engine, caller, subagent);
  const { head, tree, unsaved, unresolved, messages } = await engine.ports.git.takeWork(site);
  const saved = save_error ? await recordLateSave(engine, subagent, site.env, head) : subagent;
  if (seenTree && seenTree !== tree) {
    const cause = `Nothing was applied, because the work of "${alias}" has changed since you saw it.`;
    throw new SquadError('apply_conflict', cause, 'Look at its diff again.');
  }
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
  const done = await engine.ports.git.apply(engine.home, site, work, stepTo('subagents.sync', { alias }), wording);
  await engine.transact(async (tx) => {
    const now = {
      applied: head,
      is_edited: undefined,
      committed: done.tip ? { head, as: done.tip, at: tx.now } : committed,
    };
    Object.assign((await tx.require(keys.subagent(id))).worktree ?? {}, now);
    tx.emit({ type: 'subagent', session_id: subagent.session_id, subagent_id: id });
  });
  return {
    alias,
    status: done.already ? ('nothing_to_apply' as const) : ('applied' as const),
    repository,
    changed_files: done.files,
    commits: done.commits,
    notices: [...(await shortfallOf(engine, saved)), ...done.notices],
    path: worktree.path,
    left_behind: unsaved && leftBehind(unsaved),
  };
}

/** Taking the work has made up for a save that failed. */
async function recordLateSave(
  engine: Engine,
  { id, worktree }: WorktreeOwner,
  env: Record<string, string>,
  head: string,
) {
  const { files } = await engine.ports.git.diff({ repository: worktree.repository, env }, worktree.base, head, 0);
  return engine.transact(async (tx) => {
    const stored = await tx.require(keys.subagent(id));
    const changed_files = files.slice(0, LISTED_FILES);
    Object.assign(stored.worktree ?? {}, { head, changed_files, is_edited: true, save_error: undefined });
    return stored;
  });
}
