/** The files of a diff as one flat list of rows, of which only those in view are drawn. */
import type { DiffFile, Line } from './parse.ts';

export type DiffLayout = 'unified' | 'split';

/** `file` is a place among the files, and `lines` are places among that file's lines: one, or a left and a right. */
export type DiffRow =
  | { kind: 'head' | 'remarks' | 'end'; file: number; lines?: undefined }
  | { kind: 'lines'; file: number; lines: (number | undefined)[] };

export function rowsOf(files: DiffFile[], layout: DiffLayout, folded: Set<string>): DiffRow[] {
  return files.flatMap(({ path, lines, remarks, change }, file): DiffRow[] => {
    // Half of a new or a deleted file would be blank.
    const isSplit = layout === 'split' && change !== 'added' && change !== 'deleted';
    const body = (isSplit ? sideBySide(lines) : lines.map((_, at) => [at])).map(
      (row): DiffRow => ({ kind: 'lines', file, lines: row }),
    );
    const inside: DiffRow[] = folded.has(path)
      ? []
      : [...(remarks.length > 0 ? [{ kind: 'remarks', file } as const] : []), ...body];
    return [{ kind: 'head', file }, ...inside, { kind: 'end', file }];
  });
}

/** Puts the lines that were removed beside those that took their place. */
export function sideBySide(lines: Line[]): (number | undefined)[][] {
  const rows: (number | undefined)[][] = [];
  for (let at = 0; at < lines.length; ) {
    const run = (sign: string) => {
      const found = [];
      while (lines[at]?.sign === sign) found.push(at++);
      return found;
    };
    const [removed, added] = [run('-'), run('+')];
    for (let row = 0; row < Math.max(removed.length, added.length); row++) rows.push([removed[row], added[row]]);
    if (removed.length + added.length > 0) continue;
    rows.push(lines[at]?.sign === ' ' ? [at, at] : [at]);
    at++;
  }
  return rows;
}
