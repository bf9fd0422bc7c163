/** Restores sentences that were written without quotes, in which YAML takes a colon for a key and `#12` for a comment. */
import { matchKey } from './conform.ts';
import { isMap } from './lenient.ts';
import type { Node } from './yaml-outline.ts';

/** Changes the values of a map that are under one of `keys`, alone or in a list, to what was typed. */
export function restoreProse({ value: map, children }: Node, text: string, keys: string[]): void {
  const isProse = (key?: Node) => typeof key?.value === 'string' && matchKey(key.value, keys) !== undefined;

  /** A real comment has a space after its mark. */
  function withTail({ start, end, value }: Node): unknown {
    const typed = text.slice(start, end).trimEnd();
    const [tail] = /^ +#\S.*/.exec(text.slice(start + typed.length)) ?? [];
    if (!tail || !/^[^"'[{|>*]/.test(typed)) return value;
    return `${typeof value === 'string' ? value : typed}${tail}`.trim();
  }

  function asSentence(item: Node): unknown {
    const [key, value, another] = item.children;
    if (!isMap(item.value) || !key || another || isProse(key) || text[item.start] === '{') return withTail(item);
    // Without a value, the sentence ends with the colon. A list that follows on further lines is no sentence.
    if (!value || value.start >= value.end) return `${key.value}:`;
    if (value.children.length > 0 && !'[{'.includes(text.charAt(value.start))) return item.value;
    const end = item.start + text.slice(item.start, value.end).trimEnd().length;
    return withTail({ ...item, end, value: text.slice(item.start, end) });
  }

  for (const [index, key] of children.entries()) {
    const node = children[index + 1];
    if (index % 2 === 1 || !node || !isProse(key)) continue;
    const list = node.value;
    if (Array.isArray(list)) for (const [at, item] of node.children.entries()) list[at] = asSentence(item);
    else if (isMap(map) && map[String(key.value)] === node.value) map[String(key.value)] = withTail(node);
  }
}
