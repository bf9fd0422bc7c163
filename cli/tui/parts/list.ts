import { align, type Cell, widthOf } from '../../terminal/layout.ts';
import type { Size } from '../../terminal/turn-view.ts';
import type { Row } from '../screen/frame.ts';
import type { Binding } from './view.ts';

/** Rows of which one is selected. The selection stays on its item while others come and go. */
export class List<Item> {
  private page?: Page<Item>;
  private index = 0;
  /** Unset until the person moves, so that an untouched list shows what is newest. */
  private anchor?: string;
  private moved = false;
  private top = 0;
  private height = 10;

  constructor(private readonly idOf: (item: Item) => string) {}

  get selected(): Item | undefined {
    return this.page?.items[this.index - this.page.first];
  }

  get total(): number {
    return this.page?.total ?? 0;
  }

  /** The part of a long listing that the screen can show. */
  place({ rows }: Size) {
    return { anchor: this.anchor, index: this.index, radius: rows };
  }

  show(given: Page<Item> | Item[]): void {
    const page = Array.isArray(given) ? { items: given, first: 0, total: given.length } : given;
    const at = page.items.findIndex((item) => this.idOf(item) === this.anchor);
    this.page = page;
    this.select(at === -1 ? this.index : page.first + at);
  }

  /** Keeps the selection on its item from now on. */
  hold(index = this.index): void {
    this.moved = true;
    this.select(index);
  }

  /** `paging`: false where those keys belong to a text below the list. */
  bindings(paging = true): Binding[] {
    const [page, all] = [this.height, this.total];
    const steps = { up: -1, down: 1, ...(paging && { pageup: -page, pagedown: page, home: -all, end: all }) };
    return Object.entries(steps).map(([key, step]) => ({ keys: [key], run: () => this.hold(this.index + step) }));
  }

  draw({ columns, rows }: Size, heading: string[], cellsOf: (item: Item) => Cell[], ifEmpty: string) {
    const { page, index, total } = this;
    if (!page || total === 0) return { rows: [[{ text: page ? `  ${ifEmpty}` : '', tone: 'dim' }] as Row] };
    const head = heading.length > 0 && rows > 1 ? [heading.map((text): Cell => ({ text, tone: 'dim' }))] : [];
    this.height = Math.max(1, rows - head.length);
    this.top = Math.max(0, index - this.height + 1, Math.min(this.top, index, total - this.height));
    const from = Math.max(0, this.top - page.first);
    const items = page.items.slice(from, from + this.height);
    const drawn = align([...head, ...items.map(cellsOf)], columns - 2).map((row, at): Row => {
      if (at < head.length || items[at - head.length] !== this.selected) return [{ text: '  ' }, ...row];
      const text = `› ${row.map((cell) => cell.text).join('')}`;
      return [{ text: text + ' '.repeat(Math.max(0, columns - widthOf(text))), tone: 'inverse' }];
    });
    return { rows: drawn, note: total > this.height ? `${index + 1} of ${total}` : undefined };
  }

  private select(index: number): void {
    this.index = Math.max(0, Math.min(index, this.total - 1));
    this.anchor = this.moved && this.selected ? this.idOf(this.selected) : undefined;
  }
}

/** The part of a long list around one place. `first` is the position of its first item in the whole. */
interface Page<Item> {
  items: Item[];
  first: number;
  total: number;
}
