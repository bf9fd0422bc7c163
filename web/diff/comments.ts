/** Comments on a diff: where each belongs as the diff changes, and the one message that they make. */
import type { DiffFile, Line } from './parse.ts';

export interface Comment {
  id: string;
  path: string;
  /** Such as "lines 12-14", as they were numbered when it was written. */
  place: string;
  /** Its lines, each with its sign. They are what it is found by. */
  quote: string[];
  /** Where the first of them was among the file's lines, which decides between equal places. */
  near: number;
  text: string;
  isOpen?: boolean;
}

/** The first and the last of some lines of one file, as places in the diff. */
export interface Selection {
  file: number;
  from: number;
  to: number;
}

const QUOTED = { lines: 30, lineChars: 300 };

const signed = ({ sign, text }: Line) => sign + text;

/** The lines from `anchor` towards `target`, as far as its hunk goes. */
export function selectionOf({ lines }: DiffFile, file: number, anchor: number, target: number): Selection {
  const step = Math.sign(target - anchor);
  let reached = anchor;
  while (reached !== target && lines[reached + step] && lines[reached + step]?.sign !== '@') reached += step;
  return { file, from: Math.min(anchor, reached), to: Math.max(anchor, reached) };
}

export function placeOf(
  { path, lines }: DiffFile,
  { from, to }: Selection,
): Pick<Comment, 'path' | 'place' | 'quote' | 'near'> {
  const chosen = lines.slice(from, to + 1);
  const present = chosen.flatMap((line) => line.new ?? []);
  const numbers = present.length > 0 ? present : chosen.flatMap((line) => line.old ?? []);
  const range = numbers.length > 1 ? `lines ${numbers[0]}-${numbers.at(-1)}` : `line ${numbers[0]}`;
  return { path, place: present.length > 0 ? range : `removed ${range}`, quote: chosen.map(signed), near: from };
}

/** Finds a comment's lines in the diff as it is now. Undefined if they have been changed. */
export function locate(files: DiffFile[], { path, quote, near }: Comment): Selection | undefined {
  let best: Selection | undefined;
  for (const [file, { path: name, lines }] of files.entries()) {
    if (name !== path) continue;
    const fits = (from: number) =>
      quote.every((text, at) => lines[from + at] && signed(lines[from + at] as Line) === text);
    if (fits(near)) return { file, from: near, to: near + quote.length - 1 };
    for (let from = 0; from < lines.length; from++)
      if ((!best || Math.abs(from - near) < Math.abs(best.from - near)) && fits(from))
        best = { file, from, to: from + quote.length - 1 };
  }
  return best;
}

/** What the subagent is told: the remark on the whole, and then each comment after the lines that it is about. */
export function reviewMessage(files: DiffFile[], comments: Comment[], remark: string): string {
  const parts = comments.map((comment, at) => {
    const found = locate(files, comment);
    const place = found
      ? placeOf(files[found.file] as DiffFile, found).place
      : `${comment.place} of an earlier version`;
    const quote = shortened(comment.quote).join('\n');
    const fence = '`'.repeat(Math.max(2, ...(quote.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
    return `**${at + 1}. ${comment.path}, ${place}**\n\n${fence}diff\n${quote}\n${fence}\n\n${comment.text.trim()}`;
  });
  const opening =
    comments.length > 0 &&
    `I have reviewed the changes. Address ${comments.length > 1 ? 'each comment' : 'the comment'} below.`;
  return [remark, opening, ...parts].filter(Boolean).join('\n\n');
}

function shortened(quote: string[]): string[] {
  const half = QUOTED.lines / 2;
  const lines =
    quote.length > QUOTED.lines + 1
      ? [...quote.slice(0, half), ` … ${quote.length - QUOTED.lines} more lines`, ...quote.slice(-half)]
      : quote;
  return lines.map((line) => (line.length > QUOTED.lineChars ? `${line.slice(0, QUOTED.lineChars)}…` : line));
}
