/** Records where the keys and items of a YAML text are, since js-yaml gives only the values. */
import type { EventType, State } from 'js-yaml';
import { isMap } from './lenient.ts';

/** A value with the offsets of its text. The children of a map are its keys and values in turn. */
export interface Node {
  start: number;
  end: number;
  value: unknown;
  children: Node[];
}

export class Outline {
  private readonly open: Node[] = [];
  private readonly collections = new WeakMap<object, Node>();

  /** `onMap` is called with each map as soon as it is complete, before an alias can copy from it. */
  constructor(private readonly onMap: (map: Node) => void) {}

  readonly listener = (event: EventType, { input, position, result }: State): void => {
    if (event === 'open') {
      const gap = /(?:\s|#.*)*/y;
      gap.lastIndex = position;
      gap.test(input);
      this.open.push({ start: gap.lastIndex, end: position, value: undefined, children: [] });
      return;
    }
    const node = Object.assign(this.open.pop() as Node, { end: position, value: result });
    // js-yaml first tries a value as the key of a map, and then reports it a second time.
    const [inner] = node.children;
    const isRepeat = inner && Object.is(inner.value, result);
    this.open.at(-1)?.children.push(isRepeat ? inner : node);
    if (isRepeat || !inner || !(result instanceof Object)) return;
    if (Array.isArray(result)) node.children = itemsOf(result, node);
    else this.onMap(node);
    this.collections.set(result, node);
  };

  /** The offset of a key of a map, or of an item of a list. */
  offsetOf(collection: object, key: string): number | undefined {
    const children = this.collections.get(collection)?.children ?? [];
    if (Array.isArray(collection)) return children[Number(key)]?.start;
    return children.find(({ value }, index) => index % 2 === 0 && String(value) === key)?.start;
  }
}

/** Gives one node for each item. js-yaml reports none for an empty item, and two for the pair in `[a: b]`. */
function itemsOf(items: unknown[], { start, children }: Node): Node[] {
  let next = 0;
  return items.map((value) => {
    if (Object.is(children[next]?.value, value)) return children[next++] as Node;
    const pair = isMap(value) ? [children[next++], children[next++]].filter((node) => node !== undefined) : [];
    return { start: pair[0]?.start ?? start, end: pair.at(-1)?.end ?? start, value, children: pair };
  });
}
