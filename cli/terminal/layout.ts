/** Fits text to a terminal's columns, wide characters included. */
import stringWidth from 'string-width';
import { plain } from '../../adapters/text/plain.ts';
import type { Line, Paint } from './paint.ts';

export type Cell = string | Line;

/** Measuring is slow, so the characters that are known to take one column, Squad's own marks among them, skip it. */
const NARROW = /^[ -~·…›→─-▟✓✗]*$/;
const TAB = '    ';
const GAP = '  ';
const LEAST_LAST_COLUMN = 12;

/** Made on first need, since it loads Unicode's tables. */
let graphemes: Intl.Segmenter | undefined;

export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

/** The longest start of a line that fits. */
export function clip(line: string, columns: number): string {
  if (NARROW.test(line)) return line.slice(0, Math.max(0, columns));
  let kept = '';
  let room = columns;
  graphemes ??= new Intl.Segmenter();
  for (const { segment } of graphemes.segment(line.slice(0, columns * 16))) {
    room -= widthOf(segment);
    if (room < 0) break;
    kept += segment;
  }
  return kept;
}

/** Any text as one plain line, cut with an ellipsis where it is too long. */
export function fitLine(text: string, columns = Number.POSITIVE_INFINITY): string {
  const line = plain(text.slice(0, columns * 16 + 1000)).replace(/[\t\n]+\s*/g, ' ');
  return widthOf(line) <= columns ? line : `${clip(line, columns - 1)}…`;
}

/** Any text as plain lines that fit, broken between words where it can be. A line that goes on keeps its indent. */
export function wrap(text: string, columns: number): string[] {
  return plain(text)
    .replaceAll('\t', TAB)
    .split('\n')
    .flatMap((line) => wrapLine(line.trimEnd(), Math.max(2, columns)));
}

function wrapLine(line: string, columns: number): string[] {
  const lead = /^(?:[├✗!] |│ [✓✗] |[ │]*)/.exec(line)?.[0] ?? '';
  const indent = lead.length < columns / 2 ? lead.replace('├', '│').replace(/[✓✗!]/, ' ') : '';
  const room = columns - indent.length;
  const lines: string[] = [];
  let at = indent.length;
  do {
    const ahead = line.slice(at, at + room * 4);
    const fits = clip(ahead, room) || ahead;
    const space = at + fits.length < line.length ? ahead.lastIndexOf(' ', fits.length) : -1;
    const breaksAtSpace = space > fits.length / 2;
    lines.push((lines.length > 0 ? indent : line.slice(0, at)) + (breaksAtSpace ? fits.slice(0, space) : fits));
    at += breaksAtSpace ? space + 1 : fits.length;
  } while (at < line.length);
  return lines;
}

export function wrapLines(lines: Line[], columns: number): Line[] {
  return lines.flatMap(({ text, tone }) => wrap(text, columns).map((part) => ({ text: part, tone })));
}

/** Pads cells into columns. Only the last column is cut to the width, so that ids can always be copied. */
export function align(rows: Cell[][], columns = Number.POSITIVE_INFINITY): Line[][] {
  const cells = rows.map((row) =>
    row.map(
      (cell): Line => (typeof cell === 'string' ? { text: fitLine(cell) } : { ...cell, text: fitLine(cell.text) }),
    ),
  );
  const widths = (cells[0] ?? [])
    .slice(0, -1)
    .map((_, column) => cells.reduce((most, row) => Math.max(most, widthOf(row[column]?.text ?? '')), 0));
  const room = Math.max(LEAST_LAST_COLUMN, columns - widths.reduce((sum, width) => sum + width + GAP.length, 0));
  return cells.map((row) =>
    row.flatMap(({ text, tone }, column) => {
      const width = widths[column];
      return width === undefined
        ? [{ text: fitLine(text, room), tone }]
        : [{ text, tone }, { text: ' '.repeat(width - widthOf(text)) + GAP }];
    }),
  );
}

export function table(rows: Cell[][], paint: Paint, columns?: number): string {
  return align(rows, columns)
    .map((row) =>
      row
        .map(({ text, tone }) => paint(tone, text))
        .join('')
        .trimEnd(),
    )
    .join('\n');
}
