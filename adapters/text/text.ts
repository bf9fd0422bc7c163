/** Bounds on text that a CLI produces. */

export const MAX_REPLY_CHARS = 4_000_000;
/** How much of an overlong reply is kept from its end, where its conclusion and its questions are. */
const REPLY_END_CHARS = 1_000_000;
const PREVIEW_CHARS = 2000;

/** The start of a text, never ending in half a character. */
export function head(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const last = text.charCodeAt(chars - 1);
  return text.slice(0, last >= 0xd800 && last <= 0xdbff ? chars - 1 : chars);
}

export function preview(text: string, chars = PREVIEW_CHARS): string {
  return text.length <= chars ? text : `${head(text, chars - 1)}…`;
}

export function oneLine(text: string, chars: number): string {
  return preview(
    head(text, chars * 8)
      .replace(/\s+/g, ' ')
      .trim(),
    chars,
  );
}

/** Gathers streamed text. Past the reply limit it keeps the start and the end, and marks what it left out between them. */
export class ReplyBuffer {
  private start = '';
  private end = '';
  private length = 0;

  add(piece: string): void {
    const room = MAX_REPLY_CHARS - REPLY_END_CHARS - this.start.length;
    this.start += piece.slice(0, room);
    this.end += piece.slice(room);
    this.length += piece.length;
    // Cutting copies the text, so it is not done for every piece.
    if (this.end.length > 2 * REPLY_END_CHARS) this.end = this.end.slice(-REPLY_END_CHARS);
  }

  get text(): string {
    if (this.length <= MAX_REPLY_CHARS) return this.start + this.end;
    // Neither side of the gap keeps half a character.
    const start = this.start.replace(/[\ud800-\udbff]$/, '');
    const end = this.end.slice(-REPLY_END_CHARS).replace(/^[\udc00-\udfff]/, '');
    const dropped = this.length - start.length - end.length;
    return `${start}\n[${dropped} characters over the reply limit are left out here]\n${end}`;
  }
}

/** Names for a message. Of very many, the first stand for the rest. */
export function listed(names: string[], most = 25): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}
