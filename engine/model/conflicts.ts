/** How a conflict stands in a worktree until its subagent has dealt with it. */

/**
 * The ending of a note beside a file whose conflict git cannot mark in the file itself. The file then looks like any
 * other, so only the deletion of its note shows that someone has decided.
 */
export const CONFLICT_NOTE = '.squad-conflict';

/** Matches the first and last conflict marker of Squad's merges, with any line ending. Git and JavaScript use it. */
export const CONFLICT_MARKER = '^(<{7,} HEAD|>{7,} [0-9a-f]{40,64})(:.*)?\r?$';

export const HOW_TO_RESOLVE = `Resolve each conflict, keeping both sides' intent. Most have conflict markers in the file. Any other has a note beside it, whose name ends in ${CONFLICT_NOTE}: do what it says.`;

export function conflictNote(path: string, sides: { yours?: string; theirs?: string }): string {
  const side = (who: string, blob?: string) =>
    blob ? `${who} version is printed by: git cat-file blob ${blob}` : `${who} side has deleted or moved it.`;
  return [
    `Both sides of a merge changed ${path}, and git could not mark the conflict in the file.`,
    side('Your', sides.yours),
    side('The other', sides.theirs),
    'The other side was there first, so do not undo it without need.',
    'Make the file what it should be, or delete it. Then delete this note.',
    '',
  ].join('\n');
}
