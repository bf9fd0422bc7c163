import { setTimeout as sleep } from 'node:timers/promises';
import { CliFailure } from '../common/failure.ts';
import { findMenu, type Menu } from './menus.ts';
import type { TerminalProcess } from './terminal.ts';

export const ENTER = '\r';
export const ESCAPE = '\x1b';

/** A terminal that edits lines itself drops what goes beyond this. */
const LINE_BYTES = process.platform === 'darwin' ? 1000 : 4000;
const LOOK_EVERY_MS = 50;

/** Types text and then Enter. Nothing in the text acts as a key. */
export async function typeLine(terminal: TerminalProcess, given: string): Promise<void> {
  const text = given.replace(/\r\n?/g, '\n').replace(/(?![\n\t])\p{Cc}/gu, '');
  const isPaste = terminal.screen.modes.bracketedPasteMode;
  if (!isPaste && Buffer.byteLength(text) > LINE_BYTES) {
    const message = `${terminal.program} takes at most ${LINE_BYTES} bytes on a line. Put {prompt_file} in its command to send more`;
    throw new CliFailure({ kind: 'input_too_large', message });
  }
  const shown = () => terminal.screen.visible().lines.join('\n');
  const before = shown();
  terminal.press(isPaste ? `\x1b[200~${text}\x1b[201~` : text.replace(/[\n\t]+/g, ' '));
  // Enter that arrives with the text is taken for part of it. A password is never echoed, hence the limit.
  await lookUntil(terminal, 2000, () => shown() !== before);
  await sleep(4 * LOOK_EVERY_MS);
  terminal.press(ENTER);
}

/** Moves to a row, and presses Enter only once the screen shows that row selected. */
export async function pick(terminal: TerminalProcess, menu: Menu, label: string): Promise<void> {
  const target = menu.labels.indexOf(label);
  const prefix = terminal.screen.modes.applicationCursorKeysMode ? '\x1bO' : '\x1b[';
  for (let row = menu.selected; row !== target; ) {
    terminal.press(prefix + (target > row ? 'B' : 'A'));
    row += Math.sign(target - row);
    const hasMoved = () => findMenu(terminal.screen.visible().lines)?.selected === row;
    if (!(await lookUntil(terminal, 10_000, hasMoved))) return;
  }
  terminal.press(ENTER);
}

async function lookUntil(terminal: TerminalProcess, ms: number, isDone: () => boolean): Promise<boolean> {
  for (let waited = 0; waited < ms && !terminal.exit; waited += LOOK_EVERY_MS) {
    if (isDone()) return true;
    await sleep(LOOK_EVERY_MS);
  }
  return false;
}
