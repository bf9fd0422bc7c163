import { distance } from 'fastest-levenshtein';

/** A name without what people vary: letter case, and `-`, `_` or spaces between its words. */
export function fold(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[-_\s]/g, '');
}

/** The candidate that a word is most likely a misspelling of, if any is close. */
export function suggestion(word: string, candidates: Iterable<string>): string | undefined {
  const typed = fold(word);
  let fewestEdits = typed.length < 3 ? 1 : typed.length < 7 ? 2 : 3;
  let best: string | undefined;
  for (const candidate of candidates) {
    const meant = fold(candidate);
    if (Math.abs(meant.length - typed.length) >= fewestEdits) continue;
    const edits = swapsNeighbours(typed, meant) ? 1 : distance(typed, meant);
    if (edits < fewestEdits) [best, fewestEdits] = [candidate, edits];
  }
  return best;
}

/** One slip of the fingers, though Levenshtein counts it as two. */
function swapsNeighbours(typed: string, meant: string): boolean {
  const at = typed.split('').findIndex((letter, index) => letter !== meant[index]);
  return at >= 0 && `${typed.slice(0, at)}${typed.charAt(at + 1)}${typed.charAt(at)}${typed.slice(at + 2)}` === meant;
}
