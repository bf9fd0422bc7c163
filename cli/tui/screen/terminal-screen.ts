import { Writable } from 'node:stream';

/**
 * Takes whole frames from Ink and paints the rows that changed. Left to itself, Ink draws nothing where CI is set, and
 * for a frame as tall as the terminal it clears the screen and the scrollback each time.
 */
export class TerminalScreen extends Writable {
  private painted: string[] = [];

  constructor(private readonly terminal: NodeJS.WriteStream) {
    super({ decodeStrings: false });
  }

  get columns(): number {
    return this.terminal.columns || 80;
  }

  /** For when the terminal no longer shows what was painted. */
  forget(): void {
    this.painted = [];
  }

  override _write(frame: string, _encoding: string, done: () => void): void {
    const rows = frame.split('\n');
    const changes = rows.map((row, at) => (row === this.painted[at] ? '' : `\x1b[${at + 1}H\x1b[2K${row}`)).join('');
    this.painted = rows;
    // Between these marks, a terminal that knows them shows nothing half drawn.
    if (frame && changes) this.terminal.write(`\x1b[?2026h${changes}\x1b[?2026l`);
    done();
  }
}
