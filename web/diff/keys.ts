/** How the keyboard moves through a diff. */

import type { Selection } from './comments.ts';
import { selectionOf } from './comments.ts';
import type { DiffFile } from './parse.ts';
import { isCode } from './parse.ts';
import type { DiffRow } from './rows.ts';

export const DIFF_KEYS = [
  ['↑ ↓', 'line'],
  ['Shift', 'range'],
  ['C', 'comment'],
  ['N P', 'file'],
];

const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, J: 1, ArrowUp: -1, k: -1, K: -1, n: 1, p: -1 };

/** The row that a key leads to. Undefined for a key that does not move. */
export function rowAfterKey(files: DiffFile[], rows: DiffRow[], from: number, key: string): number | undefined {
  const step = STEPS[key];
  if (!step) return undefined;
  const isStop = (row: DiffRow) => row.kind === 'head' || (key !== 'n' && key !== 'p' && codeIn(files, row).length > 0);
  for (let at = from + step; rows[at]; at += step) if (isStop(rows[at] as DiffRow)) return at;
  return from;
}

function codeIn(files: DiffFile[], row: DiffRow | undefined): number[] {
  return (row?.lines ?? []).filter((at): at is number => isCode(files[row?.file ?? 0]?.lines[at ?? -1]));
}

/** The lines from one row to another. Side by side, a row stands for its right half, if it has one. */
export function selectedBy(
  files: DiffFile[],
  anchor: DiffRow | undefined,
  row: DiffRow | undefined,
): Selection | undefined {
  const last = codeIn(files, row).at(-1);
  if (!row || last === undefined) return undefined;
  return selectionOf(files[row.file] as DiffFile, row.file, codeIn(files, anchor).at(-1) ?? last, last);
}
