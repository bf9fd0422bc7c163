/** The steps that the run's own processor carries out. Each may be done again after a crash, and then changes nothing more. */

import type { Usage } from '../../../adapters/common/adapter.ts';
import { SquadError } from '../../base/index.ts';
import { awaitJob, CANCEL_WAIT_MS, type Engine } from '../../core/index.ts';
import { type Caller, fairDiff, type Step, type StepOutcome } from '../../model/index.ts';
import { keys } from '../../store/index.ts';
import { acceptClose, applyChanges, LISTED_FILES, type WorktreeOwner, worktreePlaceOf } from '../../turns/index.ts';
import type { OptionsOf } from '../calls/options.ts';

/** How much of a diff a script is given. It leaves room for a few of them in one prompt. */
const DIFF_CHARS = 200_000;

/** A step's outcome, with what the run should know besides. */
export interface Effect {
  outcome: StepOutcome;
  notices?: string[];
  /** What was spent outside the run's session. */
  usage?: Usage;
}

export async function diffStep(engine: Engine, caller: Caller, owner: WorktreeOwner): Promise<Effect> {
  const site = worktreePlaceOf(engine, caller, owner);
  const { diff, files } = await engine.ports.git.lookAtWork(site, owner.worktree.base);
  const shown = diff.length > DIFF_CHARS ? fairDiff(diff, DIFF_CHARS).text : diff;
  return { outcome: { json: JSON.stringify({ diff: shown, changed_files: files }) } };
}

export async function applyStep(
  engine: Engine,
  caller: Caller,
  owner: WorktreeOwner,
  { commit, message }: OptionsOf<'apply'>,
): Promise<Effect> {
  const { changed_files, notices } = await applyChanges(engine, caller, owner, commit, message);
  // A crash may have come after the files were applied, and the script must hear the same as without one.
  const site = worktreePlaceOf(engine, caller, owner);
  const { files } =
    changed_files.length > 0 ? { files: changed_files } : await engine.ports.git.lookAtWork(site, owner.worktree.base);
  return { outcome: { json: JSON.stringify({ changed_files: files }) }, notices };
}

export async function discardStep(engine: Engine, { subagent_id }: Step, signal: AbortSignal): Promise<Effect> {
  const closing = await engine.transact(async (tx) => {
    const subagent = subagent_id && (await tx.read(keys.subagent(subagent_id)));
    if (!subagent) return undefined;
    if (subagent.worktree) subagent.worktree.fate = 'discarded';
    return acceptClose(tx, subagent);
  });
  if (closing) await awaitJob(engine, closing, { timeoutMs: CANCEL_WAIT_MS, signal });
  return { outcome: {} };
}

/** Notes what a command has changed in a worktree, so that the inbox shows it. Only a turn's end saves the work itself. */
export async function noteWorktreeEdits(engine: Engine, caller: Caller, owner: WorktreeOwner): Promise<void> {
  const edits = await editsOf(engine, caller, owner).catch((error) => {
    if (!(error instanceof SquadError && error.code === 'git_failed')) throw error;
    return { save_error: error.message };
  });
  await engine.transact(async (tx) => {
    Object.assign((await tx.require(keys.subagent(owner.id))).worktree ?? {}, edits);
  });
}

async function editsOf(engine: Engine, caller: Caller, owner: WorktreeOwner) {
  const { base, applied } = owner.worktree;
  const look = (since: string) => engine.ports.git.lookAtWork(worktreePlaceOf(engine, caller, owner), since);
  const { files } = await look(base);
  const is_edited = (applied && (await look(applied)).files.length > 0) || undefined;
  return { changed_files: files.slice(0, LISTED_FILES), is_edited, save_error: undefined };
}
