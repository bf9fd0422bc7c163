/** People write sentences without quotes, and YAML takes a colon in one for a key and `#12` for a comment. */
import { type Document, isMap, isScalar, isSeq, type Node, Scalar, visit } from 'yaml';
import { matchKey } from './conform.ts';

/** Restores the sentences under these keys, alone or in a list, to what was typed. */
export function restoreProse(document: Document, text: string, keys: string[]): void {
  const isProse = (key: unknown) => isScalar(key) && matchKey(String(key.value), keys) !== undefined;
  const restored = (node: unknown, isItem: boolean): unknown => {
    if (!(isScalar(node) || isMap(node)) || !node.range) return node;
    const [start, end] = node.range;
    const isPlain = isScalar(node)
      ? node.type === Scalar.PLAIN && end > start
      : isItem && text[start] !== '{' && node.items.length === 1 && !isProse(node.items[0]?.key);
    if (!isPlain) return node;
    const last = isMap(node) ? ((node.items[0]?.value as Node | null)?.range?.[1] ?? end) : end;
    // A real comment has a space after its mark.
    const rest = /^ +#\S.*/.exec(text.slice(last))?.[0] ?? '';
    if (isScalar(node) && !rest) return node;
    const typed = isScalar(node) ? node.source : text.slice(start, last);
    return Object.assign(new Scalar(`${typed}${rest}`.trim()), { range: node.range });
  };
  visit(document, {
    Pair(_key, pair) {
      if (!isProse(pair.key)) return;
      if (isSeq(pair.value)) pair.value.items = pair.value.items.map((item) => restored(item, true));
      else pair.value = restored(pair.value, false);
    },
  });
}
