/** What surrounds every view: the header, the help line, and the division of the space between them. */

import type { Problem } from '../../../engine/base/index.ts';
import { widthOf } from '../../terminal/layout.ts';
import type { Line } from '../../terminal/paint.ts';
import type { Size } from '../../terminal/turn-view.ts';
import { DIVIDER_COLUMNS, type Frame, type Row } from '../screen/frame.ts';
import type { Summary } from './summary.ts';
import type { Section } from './view.ts';

export const TABS = { s: 'Sessions', c: 'Choices', b: 'Blocked', j: 'Jobs', p: 'Plans' };
export type Tab = keyof typeof TABS;

export function header(current: Tab, summary: Summary, all: boolean): Frame['header'] {
  const waiting = { s: 0, c: summary.choices.length, b: summary.blocked.length, j: 0, p: summary.waitingTasks };
  const left = (Object.keys(TABS) as Tab[]).flatMap((tab): Row => {
    const text = `${tab} ${TABS[tab]}${waiting[tab] > 0 ? ` (${waiting[tab]})` : ''}`;
    if (tab === current) return [{ text: `[${text}]`, tone: 'bold' }];
    return [{ text: ` ${text} `, tone: waiting[tab] > 0 ? 'yellow' : 'dim' }];
  });
  const { length } = summary.running;
  return {
    left,
    right: [
      { text: all ? '' : 'here · ', tone: 'dim' },
      length > 0 ? { text: `${length} running`, tone: 'cyan' } : { text: 'idle', tone: 'dim' },
    ],
  };
}

/** Each entry is a key and what it does. The `kept` ones stay when the others do not all fit. */
export function helpLine(entries: string[], kept: string[], columns: number): Row {
  const shown = [...entries];
  while (shown.length > 0 && widthOf([...shown, ...kept].join('  ')) > columns) shown.pop();
  return [...shown, ...kept].flatMap((entry, at): Row => {
    const [key = '', ...words] = entry.split(' ');
    return [{ text: at > 0 ? '  ' : '' }, { text: key, tone: 'cyan' }, { text: ` ${words.join(' ')}`, tone: 'dim' }];
  });
}

export function drawBands(sections: Section[], size: Size): Frame['sections'] {
  let left = size.rows;
  return sections.flatMap(({ panes, wants }) => {
    const most = wants ? Math.min(Math.max(1, wants.rows) + 1, Math.max(3, Math.floor(size.rows * wants.share))) : left;
    const rows = Math.min(most, left);
    left -= rows;
    if (rows < 1) return [];
    const room = size.columns - DIVIDER_COLUMNS * (panes.length - 1);
    const drawn = panes.map((pane, at) => {
      const columns = Math.floor((room + at) / panes.length);
      const content = pane({ columns, rows: rows - 1 });
      return { ...content, columns, rows: content.rows.slice(0, rows - 1) };
    });
    return [{ rows, panes: drawn }];
  });
}

export function titled(text: string): Row {
  return [{ text, tone: 'bold' }];
}

export function problemLines({ message, hint }: Problem): Line[] {
  return [{ text: `✗ ${message}`, tone: 'red' }, ...(hint ? [{ text: `  ${hint}` }] : [])];
}
