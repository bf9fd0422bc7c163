/** Comments on a diff: where each belongs as the diff changes, and the one message that they make. */

import type { DiffFile, Line } from './parse.ts';
import { isCode } from './parse.ts';

export interface Comment {
  id: string;
  path: string;
  /** Such as "lines 12-14", as they were numbered when it was written. */
  place: string;
  /** Its lines, each with its sign. They are what it is found by. */
  quote: string[];
  /** The lines before and after them, nearest first, which tell equal places apart. */
  around: [string[], string[]];
  /** Where the first of them was among the file's lines. */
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

const AROUND = 4;
/** Lines with less in them, such as a lone brace, are known only by their neighbours. */
const TELLING_CHARS = 16;
const QUOTED = { lines: 30, lineChars: 300 };

const signed = ({ sign, text }: Line) => sign + text;

/** The lines from `anchor` towards `target`, as far as its hunk goes. */
export function selectionOf({ lines }: DiffFile, file: number, anchor: number, target: number): Selection {
  const step = Math.sign(target - anchor);
  let reached = anchor;
  while (reached !== target && lines[reached + step] && lines[reached + step]?.sign !== '@') reached += step;
  return { file, from: Math.min(anchor, reached), to: Math.max(anchor, reached) };
}

export function placeOf({ path, lines }: DiffFile, { from, to }: Selection): Omit<Comment, 'id' | 'text'> {
  const chosen = lines.slice(from, to + 1);
  const present = chosen.flatMap((line) => line.new ?? []);
  const numbers = present.length > 0 ? present : chosen.flatMap((line) => line.old ?? []);
  const range = numbers.length > 1 ? `lines ${numbers[0]}-${numbers.at(-1)}` : `line ${numbers[0]}`;
  return {
    path,
    place: present.length > 0 ? range : `removed ${range}`,
    quote: chosen.map(signed),
    around: linesAround(lines, from, to),
    near: from,
  };
}

function linesAround(lines: Line[], from: number, to: number): Comment['around'] {
  const texts = (some: Line[]) => some.filter(isCode).map(({ text }) => text);
  return [texts(lines.slice(Math.max(0, from - AROUND), from)).reverse(), texts(lines.slice(to + 1, to + 1 + AROUND))];
}

/** Finds a comment's lines in the diff as it is now. Undefined if they have been changed, or if it is not sure which they are. */
export function locate(files: DiffFile[], { path, quote, around, near }: Comment): Selection | undefined {
  const places = files.flatMap(({ path: name, lines }, file) => {
    const fits = (from: number) =>
      quote.every((text, at) => lines[from + at] && signed(lines[from + at] as Line) === text);
    return (name === path ? [...lines.keys()].filter(fits) : []).map((from) => {
      const to = from + quote.length - 1;
      const now = linesAround(lines, from, to);
      const likeness = around.flatMap((side, which) => side.filter((text, at) => text === now[which]?.[at])).length;
      return { where: { file, from, to }, likeness };
    });
  });
  const most = places.reduce((highest, { likeness }) => Math.max(highest, likeness), 0);
  const best = places.filter(({ likeness }) => likeness === most).map(({ where }) => where);
  const hasSameNeighbours = most === around.flat().length;
  if (best.length > 1) return hasSameNeighbours ? best.find(({ from }) => from === near) : undefined;
  const isTelling = quote.join('').replace(/\s/g, '').length >= TELLING_CHARS;
  return hasSameNeighbours || isTelling || most > 1 ? best[0] : undefined;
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
