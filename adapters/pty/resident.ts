import type { Listener, TurnResult } from '../common/adapter.ts';
import { CliFailure } from '../common/failure.ts';
import { Bridge, type Policy } from './bridge.ts';
import { typeLine } from './keyboard.ts';
import { shownSince } from './lines.ts';
import { resultOf } from './one-shot.ts';
import { cursorText, looksLikeInputLine } from './recognise.ts';
import type { TerminalProcess } from './terminal.ts';

/** An input line may count its turns. */
const withoutNumbers = (text: string) => text.replace(/\d+/g, '');

/** A program that has its prompts typed at an input line. Its turn is over when it is back there, or exits. */
export class Resident {
  private readonly bridge: Bridge;
  /** Where the first prompt was typed. Any other line that takes input is then a question. */
  private learned?: string;

  constructor(
    readonly terminal: TerminalProcess,
    private readonly listener: Listener,
    policy: Policy,
    private readonly configured?: string,
  ) {
    this.bridge = new Bridge(terminal, listener, policy);
  }

  async turn(prompt: string, signal: AbortSignal): Promise<TurnResult> {
    const { screen } = this.terminal;
    const matches = (text: string) => this.isInputLine(text);
    if (!this.learned || !matches(cursorText(screen.visible()))) await this.bridge.follow(signal, { matches });
    if (this.terminal.exit) throw new CliFailure(this.terminal.failure ?? this.endedEarly());

    await screen.forgetScrollback();
    const before = screen.withScrollback();
    this.learned = withoutNumbers(cursorText(before));
    const reply = () => {
      const { lines, cursor } = screen.withScrollback();
      return shownSince(before, this.terminal.exit ? lines : lines.slice(0, cursor), prompt);
    };
    // The space keeps it from running as a slash command or a shell escape.
    await typeLine(this.terminal, prompt.replace(/^[/!]/, ' $&'));
    await this.bridge.follow(signal, { matches, hasAnswered: () => reply() !== '' });
    return resultOf(this.terminal, reply(), this.listener);
  }

  private isInputLine(text: string): boolean {
    if (this.configured) return text.endsWith(this.configured);
    return this.learned ? withoutNumbers(text) === this.learned : looksLikeInputLine(text);
  }

  private endedEarly() {
    const { program } = this.terminal;
    const message = `${program} exited before it took the prompt. If it takes one as an argument, put {prompt} in its command. It said: ${this.terminal.lastLines(8)}`;
    return { kind: 'invalid' as const, message };
  }
}
