/** Takes the terminal over, and gives it back. */
import { emitKeypressEvents, type Interface, type Key } from 'node:readline';

/** `name` is the character itself, or a word such as `up`, `return` or `ctrl+o`. A paste is one press, named `paste`. */
export interface Press {
  name: string;
  text?: string;
  key?: Key;
}

// The alternate screen, no cursor, no wrapping at the edge, and marks around a paste.
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';
const ESCAPE_MS = 50;

export function takeTerminal(onPress: (press: Press) => void) {
  const { stdin, stdout } = process;
  let pasted: string | undefined;
  const listen = (text: string | undefined, key: Key) => {
    if (key.name === 'paste-start') pasted = '';
    else if (key.name === 'paste-end') {
      onPress({ name: 'paste', text: pasted });
      pasted = undefined;
    } else if (pasted !== undefined) pasted += text ?? '';
    else onPress({ name: nameOf(text, key), text, key });
  };
  const enter = () => {
    stdin.setRawMode(true).resume();
    stdout.write(ENTER);
  };
  const leave = () => {
    stdout.write(LEAVE);
    stdin.setRawMode(false).pause();
  };
  emitKeypressEvents(stdin, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  // A terminal that has gone away cannot be restored, and the hang-up ends the program.
  stdin.on('keypress', listen).on('error', () => {});
  process.on('exit', leave);
  enter();
  return {
    /** Returns when the shell brings the program back. */
    suspend(): void {
      leave();
      process.kill(0, 'SIGTSTP');
      enter();
    },
    release(): void {
      process.off('exit', leave);
      stdin.off('keypress', listen);
      leave();
    },
  };
}

function nameOf(text: string | undefined, { name = '', ctrl, meta, shift }: Key): string {
  if (ctrl) return `ctrl+${name}`;
  if (meta && name !== 'escape') return `alt+${name}`;
  if (name === 'tab' && shift) return 'shift+tab';
  return name.length > 1 ? name : (text ?? name);
}
