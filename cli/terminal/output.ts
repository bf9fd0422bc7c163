import { plain } from '../../adapters/text/plain.ts';
import { COMMAND_WORDING } from '../../client/wording.ts';
import { type Environment, inWords, type Problem, textInWords } from '../../engine/base/index.ts';
import { type Cell, table } from './layout.ts';
import { type Line, type Paint, painter, type Tone } from './paint.ts';
import { safeJson } from './safe-json.ts';

/** Data goes to stdout and everything else to stderr. Whatever passes through here is made plain first. */
export class Output {
  readonly paint: Paint;
  readonly paintNote: Paint;

  constructor(
    readonly json: boolean,
    env: Environment,
  ) {
    this.paint = painter(process.stdout, env);
    this.paintNote = painter(process.stderr, env);
  }

  /** A command's one result: the value with `--json`, else what `show` prints. */
  result(value: unknown, show: () => void): void {
    if (this.json) process.stdout.write(`${safeJson(inWords(value, COMMAND_WORDING))}\n`);
    else show();
  }

  line(text = '', tone?: Tone): void {
    process.stdout.write(`${this.paint(tone, this.safe(text).replace(/\n$/, ''))}\n`);
  }

  lines(lines: Line[]): void {
    process.stdout.write(lines.map(({ text, tone }) => `${this.paint(tone, this.safe(text))}\n`).join(''));
  }

  /** Rows under a heading, or the note `ifEmpty` where there are none. */
  list(heading: string[], rows: Cell[][], ifEmpty: string): void {
    if (rows.length === 0) this.note(ifEmpty);
    else this.table([heading.map((text) => ({ text, tone: 'dim' })), ...rows], process.stdout.columns);
  }

  /** Names and values side by side. Those with no value are left out. */
  fields(fields: Record<string, Cell | null | undefined | false>): void {
    this.table(Object.entries(fields).flatMap(([text, value]) => (value ? [[{ text, tone: 'dim' }, value]] : [])));
  }

  table(rows: Cell[][], columns?: number): void {
    process.stdout.write(`${table(rows, this.paint, columns || undefined)}\n`);
  }

  note(text: string, tone?: Tone): void {
    process.stderr.write(`${this.paintNote(tone, plain(textInWords(text, COMMAND_WORDING)))}\n`);
  }

  /** A patch with CRLF lines must survive a pipe, and there a carriage return before a line break hides nothing. */
  private safe(text: string): string {
    return process.stdout.isTTY
      ? plain(text)
      : text
          .split(/\r(?=\n|$)/)
          .map(plain)
          .join('\r');
  }

  problem({ message, hint }: Problem): void {
    this.note(`squad: ${message}`, 'red');
    if (hint) this.note(hint);
  }
}
