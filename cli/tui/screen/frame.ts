import type { Line } from '../../terminal/paint.ts';
import type { Size } from '../../terminal/turn-view.ts';

/** One line of the screen, in pieces that each have a tone. */
export type Row = Line[];

export interface DrawnPane {
  columns: number;
  title: Row;
  /** Shown at the right end of the title's rule. */
  note?: string;
  rows: Row[];
}

/** All that is on the screen at one moment. Bands lie one above the other, and their panes side by side. */
export interface Frame extends Size {
  header: { left: Row; right: Row };
  sections: { rows: number; panes: DrawnPane[] }[];
  footer: Row[];
}

/** The divider between two panes, with a space on either side. */
export const DIVIDER_COLUMNS = 3;
