import { plain } from '../../adapters/text/plain.ts';
import type { LogEntry } from '../../engine/model/index.ts';
import type { Paint } from './paint.ts';
import { entryLines } from './turn-view.ts';

/** Prints a job's text and tool calls in the order that they happened. */
export class LogPrinter {
  private inLine = false;
  private inText = false;

  constructor(
    private readonly stream: NodeJS.WritableStream,
    private readonly paint: Paint,
  ) {}

  print(entries: LogEntry[]): void {
    for (const entry of entries) {
      if (entry.type === 'text') {
        // The blank lines that set a text off from the one before are not needed after a tool call.
        const text = this.inText ? plain(entry.text) : plain(entry.text).replace(/^\n+/, '');
        this.inText ||= text !== '';
        this.write(text);
      } else {
        this.inText = false;
        this.endLine();
        for (const { text, tone } of entryLines(entry)) this.write(`${this.paint(tone, text)}\n`);
      }
    }
  }

  endLine(): void {
    if (this.inLine) this.write('\n');
  }

  private write(text: string): void {
    if (text === '') return;
    this.stream.write(text);
    this.inLine = !text.endsWith('\n');
  }
}
