import type { Line } from '../../terminal/paint.ts';
import type { Binding } from './view.ts';

/** A window on a long text. One that follows stays at the end until the person scrolls back. */
export class Scroller {
  private top: number;
  private lastTop = 0;
  private height = 10;

  constructor(private readonly follows = false) {
    this.top = follows ? Number.POSITIVE_INFINITY : 0;
  }

  get isPaused(): boolean {
    return this.follows && this.top !== Number.POSITIVE_INFINITY;
  }

  goTo(line: number): void {
    this.top = line >= this.lastTop && this.follows ? Number.POSITIVE_INFINITY : Math.max(0, line);
  }

  /** `arrows`: false where those keys belong to a list above the text. */
  bindings(arrows = true): Binding[] {
    const [page, all] = [Math.max(1, this.height - 1), Number.POSITIVE_INFINITY];
    const steps = { pageup: -page, pagedown: page, home: -all, end: all, ...(arrows && { up: -1, down: 1 }) };
    return [
      ...Object.entries(steps).map(([key, step]) => ({
        keys: [key],
        run: () => this.goTo(Math.min(this.top, this.lastTop) + step),
      })),
      ...(this.isPaused ? [{ keys: ['f'], help: 'f follow', run: () => this.goTo(all) }] : []),
    ];
  }

  draw(lines: Line[], rows: number) {
    this.height = rows;
    this.lastTop = Math.max(0, lines.length - rows);
    const top = Math.min(this.top, this.lastTop);
    const shown = lines.slice(top, top + rows);
    const place = `${top + 1}-${top + shown.length} of ${lines.length}`;
    return {
      rows: shown.map((line) => [line]),
      note: this.isPaused ? `paused · ${place}` : this.lastTop > 0 ? place : undefined,
    };
  }
}

/** Wrapping a long text is slow, so it is done again only for another source or width. */
export function remembered<Source>(draw: (source: Source, columns: number) => Line[]) {
  let last: { source: Source; columns: number; lines: Line[] } | undefined;
  return (source: Source, columns: number): Line[] => {
    if (!last || last.source !== source || last.columns !== columns)
      last = { source, columns, lines: draw(source, columns) };
    return last.lines;
  };
}
