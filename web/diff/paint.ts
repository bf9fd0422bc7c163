/** The colours of a diff's lines, worked out for a block of lines when one of them first comes into view. */

import { diffWordsWithSpace } from 'diff';
import type { Highlighter, Token } from '../text/highlight.ts';
import { tokenize } from '../text/highlight.ts';
import { lastPart } from '../ui/format.ts';
import type { DiffFile, Line } from './parse.ts';
import { sideBySide } from './rows.ts';

const BLOCK_LINES = 200;
const WORD_DIFF_CHARS = 400;

export class Painter {
  private readonly painted = new Map<Line, Token[]>();
  private readonly partners = new Map<DiffFile, Map<number | undefined, number | undefined>>();

  constructor(private readonly highlighter?: Highlighter) {}

  tokensOf(file: DiffFile, at: number): Token[] {
    const line = file.lines[at] as Line;
    if (!this.painted.has(line)) this.paintBlock(file, at);
    const tokens = this.painted.get(line) ?? [{ text: line.text }];
    const partner = file.lines[this.partnersIn(file).get(at) ?? -1];
    return partner && partner !== line ? marked(tokens, changedStretches(line, partner)) : tokens;
  }

  /** The old text and the new are each read as code of their own. A block ends with its hunk. */
  private paintBlock({ path, lines }: DiffFile, at: number): void {
    const first = at - (at % BLOCK_LINES);
    let [from, to] = [at, at];
    while (from > first && lines[from - 1]?.sign !== '@') from--;
    while (to < first + BLOCK_LINES && lines[to] && lines[to]?.sign !== '@') to++;
    const language = lastPart(path).split('.').at(-1)?.toLowerCase() ?? '';
    for (const side of ['old', 'new'] as const) {
      const own = lines.slice(from, to).filter((line) => line[side] !== undefined);
      const tokens = tokenize(
        this.highlighter,
        language,
        own.map(({ text }) => text),
      );
      for (const [index, line] of own.entries()) this.painted.set(line, tokens[index] ?? []);
    }
  }

  private partnersIn(file: DiffFile) {
    const known = this.partners.get(file);
    if (known) return known;
    const pairs = sideBySide(file.lines).flatMap(
      ([left, right]) =>
        [
          [left, right],
          [right, left],
        ] as const,
    );
    return this.partners.set(file, new Map(pairs)).get(file) as NonNullable<typeof known>;
  }
}

/** Where a line differs from its partner. Nowhere, if the two have so little in common that marks would not help. */
function changedStretches(line: Line, partner: Line): [number, number][] {
  if (Math.max(line.text.length, partner.text.length) > WORD_DIFF_CHARS) return [];
  const stretches: [number, number][] = [];
  let [at, changed] = [0, 0];
  for (const { value, added, removed } of diffWordsWithSpace(partner.text, line.text)) {
    if (removed) continue;
    if (added) stretches.push([at, at + value.length]);
    changed += added ? value.length : 0;
    at += value.length;
  }
  return changed > line.text.trim().length * 0.6 ? [] : stretches;
}

function marked(tokens: Token[], stretches: [number, number][]): Token[] {
  let end = 0;
  return tokens.flatMap(({ text, style = '' }) => {
    const start = end;
    end += text.length;
    const cuts = [start, ...stretches.flat().filter((cut) => cut > start && cut < end), end];
    return cuts.slice(1).map((to, index) => {
      const from = cuts[index] as number;
      const isChanged = stretches.some(([first, last]) => from >= first && from < last);
      return { text: text.slice(from - start, to - start), style: isChanged ? `${style} word` : style };
    });
  });
}
