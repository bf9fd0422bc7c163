import { createRequire } from 'node:module';
import type { Terminal } from '@xterm/headless';
import { programPath } from '../common/programs.ts';
import type * as Emulator from './emulator.ts';

export const COLUMNS = 200;
export const ROWS = 50;
export const SCROLLBACK_ROWS = 10_000;

/** Rendered text, with the rows that the terminal wrapped joined again. */
export interface View {
  lines: string[];
  /** The index of the cursor's line. */
  cursor: number;
  /** What stands on that line left of the cursor. */
  beforeCursor: string;
}

/** What a person would see. Programs redraw and move about, so their bytes alone do not tell. */
export class Screen {
  private readonly terminal: Terminal;

  /** `respond` gets the terminal's answers to queries, such as where the cursor is. */
  constructor(respond: (data: string) => void) {
    const emulator: typeof Emulator = createRequire(import.meta.url)(programPath('emulator'));
    const size = { cols: COLUMNS, rows: ROWS, scrollback: SCROLLBACK_ROWS };
    this.terminal = new emulator.Terminal({ ...size, allowProposedApi: true, logLevel: 'off' });
    this.terminal.onData(respond);
  }

  /** Resolves once this, and all before it, is rendered. */
  write(data: string): Promise<void> {
    return new Promise((resolve) => this.terminal.write(data, resolve));
  }

  /** Calls back when the output reaches this private escape sequence, with all before it rendered. */
  onMark(code: number, take: (data: string) => void): void {
    this.terminal.parser.registerOscHandler(code, (data) => {
      take(data);
      return true;
    });
  }

  get modes(): Terminal['modes'] {
    return this.terminal.modes;
  }

  get hasLostRows(): boolean {
    return this.terminal.buffer.active.baseY >= SCROLLBACK_ROWS;
  }

  forgetScrollback(): Promise<void> {
    return this.write('\x1b[3J');
  }

  visible(): View {
    return this.viewFrom(this.terminal.buffer.active.baseY);
  }

  withScrollback(): View {
    return this.viewFrom(0);
  }

  private viewFrom(top: number): View {
    const buffer = this.terminal.buffer.active;
    const view: View = { lines: [], cursor: 0, beforeCursor: '' };
    for (let y = top; y < buffer.length; y++) {
      const row = buffer.getLine(y);
      const start = (row?.isWrapped && view.lines.pop()) || '';
      if (y === buffer.baseY + buffer.cursorY) {
        view.cursor = view.lines.length;
        view.beforeCursor = start + (row?.translateToString(false, 0, buffer.cursorX) ?? '');
      }
      view.lines.push(start + (row?.translateToString(true) ?? ''));
    }
    return { ...view, lines: view.lines.map((line) => line.trimEnd()) };
  }
}
