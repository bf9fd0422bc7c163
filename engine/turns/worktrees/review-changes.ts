/** The changes that a reviewing agent is handed with its request. */

import { listed } from '../../../adapters/text/text.ts';
import { writePrivateFile } from '../../base/index.ts';
import { loadConfig, readEnvironment } from '../../config/index.ts';
import type { Engine } from '../../core/index.ts';
import { fairDiff, leftBehind, REVIEW_CHARS, type Subagent, wholeDiffFile } from '../../model/index.ts';
import { ownerOfDirectory } from './find.ts';

export function whereTheRestIs(file: string): string {
  return `Some changes are left out above. The whole diff is in ${file}, and the changed files are in your directory: read what you lack before you judge it.`;
}

/** Returns the diff for a reviewer's prompt, cut to fit the `room` that is left. A cut diff is also saved whole. */
export async function changesFor(engine: Engine, reviewer: Subagent, room: number): Promise<string> {
  const changes = await readChanges(engine, reviewer);
  if (!changes) return 'There are no changes under git to show you.';
  const { text, isCut } = fairDiff(
    changes.diff,
    Math.max(1000, Math.min(REVIEW_CHARS, room - changes.title.length - 1000)),
  );
  if (!isCut) return `${changes.title}:\n${text || 'There are none.'}`;
  const file = wholeDiffFile(engine.home, reviewer.id);
  writePrivateFile(file, changes.diff);
  return `${changes.title}:\n${text}\n${whereTheRestIs(file)}`;
}

/** Reads the diff to review. In another subagent's worktree it omits the user's work that the worktree began with. */
async function readChanges(engine: Engine, { id, cwd, worktree }: Subagent) {
  const { home, ports } = engine;
  const env = readEnvironment(home, id) ?? {};
  const author = worktree ? undefined : await ownerOfDirectory(engine, cwd);
  // A config that cannot be read may name private files, so it gives no diff.
  if (!author) return ports.changesToReview(cwd, env, (worktree ?? loadConfig(home, cwd, env).config.worktree).copy);
  const site = { home, subagentId: author.id, worktree: author.worktree, env };
  const { diff, unsaved } = await ports.git.lookAtWork(site, author.worktree.base);
  const note = unsaved ? `Also written, and no part of the change: ${listed(leftBehind(unsaved))}\n` : '';
  return { title: `${note}The changes of the subagent "${author.alias}"`, diff };
}
