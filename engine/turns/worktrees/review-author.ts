import { existsSync } from 'node:fs';
import { SquadError } from '../../base/index.ts';
import { checkDescendant, type Engine } from '../../core/index.ts';
import type { Caller } from '../../model/index.ts';
import { findOwner, type WorktreeOwner } from './find.ts';

/** Finds the subagent that `review_of` names. Its reviewer works in its worktree, and so is handed its change. */
export async function authorToReview(
  engine: Engine,
  caller: Caller,
  options: { review_of?: string; session_id?: string; worktree?: boolean; base?: string; host?: string },
): Promise<WorktreeOwner | undefined> {
  const { review_of: alias, session_id } = options;
  if (alias === undefined) return undefined;
  const refusal = (message: string, hint: string) => new SquadError('validation_error', message, hint);
  const other = (['worktree', 'base', 'host'] as const).find((name) => options[name]);
  if (other)
    throw refusal(`A review of "${alias}" takes place in its worktree, so it takes no ${other}.`, 'Leave that out.');
  const author = await findOwner(engine, caller, { alias, session_id });
  checkDescendant(caller, author, 'review the work of');
  if (author.mailbox.length > 0)
    throw refusal(
      `"${author.alias}" is still at work, so its change is not whole.`,
      `Wait for ${author.mailbox.at(-1)}, then try again.`,
    );
  if (!existsSync(author.worktree.path))
    throw refusal(`The worktree of "${author.alias}" is gone.`, 'Any message to that subagent brings it back.');
  return author;
}
