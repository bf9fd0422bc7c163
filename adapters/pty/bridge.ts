/** Watches a program's screen, and answers what it asks: as the profile says, or as a person does. */

import type { Listener, Option } from '../common/adapter.ts';
import { decide } from '../common/approval.ts';
import { invalid } from '../common/failure.ts';
import { within } from '../process/within.ts';
import { oneLine } from '../text/text.ts';
import { ENTER, ESCAPE, pick, typeLine } from './keyboard.ts';
import { tailOf } from './lines.ts';
import { cursorText, recognise, type Waiting } from './recognise.ts';
import type { View } from './screen.ts';
import type { TerminalProcess } from './terminal.ts';

/** Stillness is counted in looks, so that a machine that slept or lagged does not pass for a program that waits. */
const LOOK_EVERY_MS = 100;
const LOOKS = { approval: 5, input: 15, likely: 30, doubtful: 150 };
const BUSY = /[\u2801-\u28ff\u{1f311}-\u{1f318}]|\b(esc|ctrl.c) to (interrupt|cancel|stop)/iu;

const KEYS: Record<string, string> = { enter: ENTER, escape: ESCAPE };
const KEY_OPTIONS: Option[] = [
  { id: 'enter', label: 'Press Enter' },
  { id: 'escape', label: 'Press Escape' },
  { id: 'wait', label: 'Type nothing and wait' },
];
const PROMPT_OPTION: Option = { id: 'prompt', label: "Type the job's prompt here" };

export interface Policy {
  profile: string;
  approvals: 'allow' | 'ask' | 'deny';
}

/** The line at which a program that stays alive takes its next prompt. */
export interface InputLine {
  matches(text: string): boolean;
  /** Absent until the prompt is typed. Many programs keep their input line up while they work. */
  hasAnswered?(): boolean;
}

type Asking = Exclude<Waiting, { kind: 'input' }>;

export class Bridge {
  /** The prompt that was last answered, for as long as it stays on the screen. */
  private answered?: string;
  private waitsAt?: string;

  constructor(
    private readonly terminal: TerminalProcess,
    private readonly listener: Listener,
    private readonly policy: Policy,
  ) {}

  /** Returns when the program has ended or is at its input line. An abort ends the program. */
  async follow(signal: AbortSignal, input?: InputLine): Promise<void> {
    const stop = () => void this.terminal.stop();
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    try {
      await this.watch(input);
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  private async watch(input?: InputLine): Promise<void> {
    const [screen, prompt] = [new QuietTimer(), new QuietTimer()];
    while (!(await within(LOOK_EVERY_MS, this.terminal.exited))) {
      const view = this.terminal.screen.visible();
      const waiting = recognise(view, (text) => input?.matches(text) ?? false);
      const picture = JSON.stringify(view);
      if (screen.see(picture) === 0) this.listener.event({ type: 'activity' });
      const identity = identityOf(waiting, view);
      prompt.see(identity);
      if (identity !== this.answered) this.answered = undefined;
      if (picture === this.waitsAt) continue;

      if (waiting?.kind === 'input') {
        if (screen.looks >= LOOKS.input && (screen.looks >= LOOKS.doubtful || isIdle(view, input))) return;
      } else if (waiting?.kind === 'approval' && !this.answered) {
        // A spinner may go on beside a menu, so only the prompt itself has to hold still.
        if (prompt.looks >= LOOKS.approval) await this.approve(waiting);
      } else {
        const isStarting = input !== undefined && !input.hasAnswered;
        if (!waiting && !isStarting) continue;
        const isLikely = waiting?.kind === 'unknown' && waiting.isLikely && !this.answered;
        if ((waiting?.menu ? prompt : screen).looks < (isLikely ? LOOKS.likely : LOOKS.doubtful)) continue;
        if ((await this.relay(view, waiting, isStarting)) === PROMPT_OPTION.id) return;
        screen.looks = 0;
        prompt.looks = 0;
      }
    }
  }

  private async approve(waiting: Extract<Waiting, { kind: 'approval' }>): Promise<void> {
    const { text, menu, yes, no, isTrust } = waiting;
    const { profile, approvals } = this.policy;
    const { program } = this.terminal;
    if (isTrust && approvals === 'deny') {
      const message = `${program} asks to trust this folder, which the profile ${profile} does not grant. Run it there once and answer that yourself`;
      throw invalid(message);
    }
    const asked = menu?.question ?? text.split('\n').at(-1) ?? '';
    const request = {
      action: `${program}: ${oneLine(this.terminal.withoutSecrets(asked), 300)}`,
      detail: text,
      canAlwaysAllow: false,
    };
    const verdict = await this.whileShown(async () =>
      approvals === 'allow' ? 'allow' : decide(this.listener, { name: profile, asks: approvals === 'ask' }, request),
    );
    if (!verdict) return;
    if (isTrust && verdict === 'allow')
      this.listener.event({ type: 'notice', text: `${program} now trusts this folder.` });
    const answer = verdict === 'allow' ? yes : no;
    await (menu ? pick(this.terminal, menu, answer) : typeLine(this.terminal, answer));
  }

  /** Puts a prompt that Squad does not know to a person. Gives the option that they chose. */
  private async relay(view: View, waiting: Asking | undefined, isStarting: boolean): Promise<string | undefined> {
    const menu = waiting?.menu;
    const rows = menu?.labels.map((label, index) => ({ id: String(index + 1), label })) ?? [];
    const options = [...rows, ...(isStarting && !menu ? [PROMPT_OPTION] : []), ...KEY_OPTIONS];
    const question = `${this.terminal.program} seems to wait for input. Its screen ends with:\n\n${this.terminal.lastLines(20)}`;
    const [answer] = (await this.whileShown(() => this.listener.ask([{ kind: 'terminal', question, options }]))) ?? [];
    const { selected, text } = answer ?? {};
    const row = rows.find(({ id }) => id === (selected ?? text?.trim()));
    if (menu && row) await pick(this.terminal, menu, row.label);
    else if (selected === 'wait') this.waitsAt = JSON.stringify(view);
    else if (selected) this.terminal.press(KEYS[selected] ?? '');
    else if (text) await typeLine(this.terminal, text);
    return selected;
  }

  /** The answer, unless the program has ended or moved on meanwhile: it would then go to some other prompt. */
  private async whileShown<T>(ask: () => Promise<T>): Promise<T | undefined> {
    const shown = () => {
      const view = this.terminal.screen.visible();
      return identityOf(
        recognise(view, () => false),
        view,
      );
    };
    const asked = shown();
    const answer = await Promise.race([ask(), this.terminal.exited.then(() => undefined)]);
    if (answer === undefined) return undefined;
    if (shown() === asked) {
      this.answered = asked;
      return answer;
    }
    this.listener.event({
      type: 'notice',
      text: `${this.terminal.program} had moved on, so the answer was not typed.`,
    });
    return undefined;
  }
}

function isIdle({ lines }: View, input?: InputLine): boolean {
  return !BUSY.test(tailOf(lines, 8)) && (input?.hasAnswered?.() ?? true);
}

/** Tells one prompt from the next by its words, without the spinners and clocks that may tick among them. */
function identityOf(waiting: Waiting | undefined, view: View): string {
  if (!waiting || waiting.kind === 'input') return cursorText(view);
  const text = waiting.menu ? tailOf(view.lines.slice(0, waiting.menu.top), 20) : waiting.text;
  const words = [text, ...(waiting.menu?.labels ?? [])].join('\n');
  return words.replace(/\b(\d+[hm] ?)*[\d.]+s\b|[^\p{L}\p{N}\x21-\x7e]/gu, '');
}

class QuietTimer {
  looks = 0;
  private last?: string;

  /** For how many looks it has been the same. */
  see(now: string): number {
    this.looks = now === this.last ? this.looks + 1 : 0;
    this.last = now;
    return this.looks;
  }
}
