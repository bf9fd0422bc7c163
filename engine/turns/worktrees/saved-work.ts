import { newId } from '../../base/index.ts';
import { addArtifact, type Transaction } from '../../core/index.ts';
import type { SavedWork, Subagent } from '../../model/index.ts';
import { keys } from '../../store/index.ts';

/** The most file names that a record lists, so that records stay small. The diff names every file. */
export const LISTED_FILES = 200;

export function recordSavedWork(
  tx: Transaction,
  subagent: Subagent,
  { head, base, files, diff, unsaved, caughtUp }: SavedWork,
): void {
  if (!subagent.worktree) return;
  const id = diff ? newId('art') : undefined;
  if (id) {
    tx.set(keys.text(id), diff);
    const metadata_json = JSON.stringify({ base, head, files: files.length });
    addArtifact(tx, {
      id,
      session_id: subagent.session_id,
      producer: subagent.id,
      kind: 'patch',
      path: null,
      metadata_json,
      text_id: id,
    });
  }
  Object.assign(subagent.worktree, {
    head,
    base,
    changed_files: files.slice(0, LISTED_FILES),
    diff_artifact_id: id,
    unsaved,
    save_error: undefined,
  });
  const { onto, after_sync, committed } = subagent.worktree;
  if (!onto || ![caughtUp, base].includes(onto)) return;
  // `applied` and `committed` are relative to the base, so they change in the same step as it does.
  const anew = after_sync && {
    applied: after_sync.applied,
    absorbed: after_sync.absorbed,
    committed: committed && { ...committed, head: base },
  };
  Object.assign(subagent.worktree, anew, { onto: undefined, after_sync: undefined });
}
