import { ReplyBuffer } from '../text/text.ts';

interface TextRun {
  messageId?: string | null;
  text: ReplyBuffer;
}

/** A turn's streamed text, in passages: a tool call or a new message starts the next. */
export class TurnText {
  private passages: TextRun[] = [];
  private closingFrom = 0;
  /** The whole answers that came before the one that is being given. */
  private readonly answers: string[] = [];

  /** Gives the piece as it is to be shown. */
  add(piece: string, messageId?: string | null): string {
    const last = this.passages.at(-1);
    if (!piece) return piece;
    if (last && this.passages.length > this.closingFrom && last.messageId === messageId) {
      last.text.add(piece);
      return piece;
    }
    const text = new ReplyBuffer();
    text.add(piece);
    this.passages.push({ messageId, text });
    return gapAfter(last?.text.text ?? this.answers.at(-1) ?? '') + piece;
  }

  /** What came before a tool call is commentary. */
  endPassage(): void {
    this.closingFrom = this.passages.length;
  }

  dropAnswer(): void {
    this.passages.length = this.closingFrom;
  }

  replaceAnswer(text: string): void {
    if (!this.hasAnswer) return;
    this.dropAnswer();
    this.add(text);
  }

  /** Whether any text has come since the last tool call. */
  get hasAnswer(): boolean {
    return this.passages.slice(this.closingFrom).some(({ text }) => text.text.trim() !== '');
  }

  /** Sets the answer so far aside, so that a later tool call does not make it commentary. */
  keepAnswer(): void {
    this.answers.push(this.answer());
    this.passages = [];
    this.closingFrom = 0;
  }

  reply(isAside?: (messageId: string) => boolean): string {
    return joined([...this.answers, this.answer(isAside)].filter(Boolean));
  }

  /** The text after the last tool call, or all of it if there is none. */
  private answer(isAside?: (messageId: string) => boolean): string {
    const join = (passages: TextRun[]) =>
      joined(passages.filter(({ messageId }) => !(messageId && isAside?.(messageId))).map(({ text }) => text.text));
    const closing = join(this.passages.slice(this.closingFrom));
    return closing.trim() ? closing : join(this.passages);
  }
}

const joined = (texts: string[]) => texts.reduce((all, text) => all + gapAfter(all) + text, '');
const gapAfter = (text: string) => (text === '' || text.endsWith('\n') ? '' : '\n\n');
