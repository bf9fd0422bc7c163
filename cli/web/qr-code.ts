import { renderUnicodeCompact } from 'uqr';

/** The blank margin that the standard asks for, in modules. */
const QUIET_ZONE = 4;
/** From the fixed part of the 256 colours, which a terminal's theme leaves alone. */
const BLACK_ON_WHITE = '\x1b[38;5;16;48;5;231m';
const RESET = '\x1b[0m';

/**
 * Draws the dark modules as blocks. On a terminal it sets both colours, even under NO_COLOR: with a dark theme's own, the
 * code would be a negative, which many cameras cannot read.
 */
export function qrCode(text: string, onTerminal: boolean): string {
  const lines = renderUnicodeCompact(text, { border: QUIET_ZONE, invert: true }).split('\n');
  return lines.map((line) => `${onTerminal ? BLACK_ON_WHITE + line + RESET : line}\n`).join('');
}
