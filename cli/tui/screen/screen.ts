/** Lays a frame out with Ink. This file is the entry of a bundle of its own. */
import { Box, render, Text } from 'ink';
import { createElement as element, Fragment } from 'react';
import { plain } from '../../../adapters/text/plain.ts';
import { clip, widthOf } from '../../terminal/layout.ts';
import type { Paint } from '../../terminal/paint.ts';
import { DIVIDER_COLUMNS, type DrawnPane, type Frame, type Row } from './frame.ts';
import { TerminalScreen } from './terminal-screen.ts';

export type Screen = ReturnType<typeof openScreen>;

export function openScreen(terminal: NodeJS.WriteStream, paint: Paint) {
  const screen = new TerminalScreen(terminal);
  // `debug` is Ink's name for writing each frame whole.
  const ink = render(null, {
    stdout: screen as unknown as NodeJS.WriteStream,
    debug: true,
    patchConsole: false,
    isScreenReaderEnabled: false,
  });
  let shown = '';
  return {
    draw(frame: Frame): void {
      const next = JSON.stringify(frame);
      if (next !== shown) ink.rerender(element(Layout, { frame, paint }));
      shown = next;
    },
    forget(): void {
      shown = '';
      screen.forget();
    },
  };
}

function Layout({ frame: { columns, rows, header, sections, footer }, paint }: { frame: Frame; paint: Paint }) {
  const gap = ' '.repeat(Math.max(1, columns - rowWidth(header.left) - rowWidth(header.right)));
  const drawn = sections.map((section) => {
    const panes = section.panes.map((pane, at) =>
      element(Pane, { pane, dividerRows: at > 0 ? section.rows : 0, paint }),
    );
    return element(Box, { height: section.rows, flexShrink: 0 }, ...panes);
  });
  return element(
    Box,
    { flexDirection: 'column', width: columns, height: rows },
    element(Rows, { rows: [[...header.left, { text: gap }, ...header.right]], columns, paint }),
    ...drawn,
    element(Rows, { rows: footer, columns, paint }),
  );
}

function Pane({ pane, dividerRows, paint }: { pane: DrawnPane; dividerRows: number; paint: Paint }) {
  const { columns, title, note, rows } = pane;
  const end = note ? ` ${note} ─` : '';
  const start = fitRow([{ text: '─ ', tone: 'dim' }, ...title, { text: ' ' }], columns - widthOf(end));
  const rule: Row = [
    ...start,
    { text: '─'.repeat(Math.max(0, columns - rowWidth(start) - widthOf(end))) + end, tone: 'dim' },
  ];
  const divider = Array.from({ length: dividerRows }, (_, at): Row => [{ text: at === 0 ? '─┬─' : ' │', tone: 'dim' }]);
  return element(
    Fragment,
    null,
    dividerRows > 0 && element(Rows, { rows: divider, columns: DIVIDER_COLUMNS, paint }),
    element(Rows, { rows: [rule, ...rows], columns, paint }),
  );
}

function Rows({ rows, columns, paint }: { rows: Row[]; columns: number; paint: Paint }) {
  const lines = rows.map(
    (row) =>
      fitRow(row, columns)
        .map(({ text, tone }) => paint(tone, text))
        .join('') || ' ',
  );
  return element(Box, { width: columns, height: rows.length, flexShrink: 0 }, element(Text, null, lines.join('\n')));
}

function rowWidth(row: Row): number {
  return row.reduce((sum, { text }) => sum + widthOf(text), 0);
}

/** Every character on the screen passes through here, so no view can let an escape sequence or an overlong row by. */
function fitRow(row: Row, columns: number): Row {
  let room = columns;
  return row.map(({ text, tone }) => {
    const line = plain(text).replace(/[\t\n]/g, ' ');
    const width = widthOf(line);
    const kept = width <= room ? line : room > 0 ? `${clip(line, room - 1)}…` : '';
    room -= width;
    return { text: kept, tone };
  });
}
