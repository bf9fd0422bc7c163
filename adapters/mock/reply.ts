import { head } from '../text/text.ts';
import type { DirectiveName, Script } from './script.ts';
import type { Session } from './session.ts';

const REPLACE_THE_ECHO: DirectiveName[] = ['say', 'history', 'instructions', 'env', 'cwd', 'flood', 'empty'];
const CHUNK_CHARS = 64 * 1024;

/**
 * Streams a script's outputs. A client takes the text after the last tool call for the reply, so everything but
 * `say` is held back until the end or the next `say`.
 */
export class Reply {
  text = '';
  private streamed = 0;
  private isLineOpen = false;

  constructor(
    private readonly session: Session,
    private readonly script: Script,
  ) {}

  /** Streams what the finished directives have to say. */
  flush(): void {
    const { directives, outputs } = this.script;
    for (; this.streamed < outputs.length; this.streamed++) {
      if (directives[this.streamed]?.name !== 'choice') this.addLine(outputs[this.streamed]);
    }
  }

  restartAfterTool(): void {
    this.isLineOpen = false;
  }

  finish(): void {
    const { directives, outputs, text } = this.script;
    const echoes = !directives.some(({ name }) => REPLACE_THE_ECHO.includes(name));
    if (echoes && (text || !outputs.some(Boolean))) this.addLine(text ? `mock: ${text}` : 'mock: done');
    this.flush();
    for (const [index, { name }] of directives.entries()) if (name === 'choice') this.addLine(outputs[index]);
  }

  private addLine(line: string | undefined): void {
    if (!line) return;
    let rest = this.isLineOpen ? `\n${line}` : line;
    this.isLineOpen = true;
    this.text += rest;
    while (rest) {
      const chunk = head(rest, CHUNK_CHARS);
      this.session.say(chunk);
      rest = rest.slice(chunk.length);
    }
  }
}
