/** Questions at the foot of the screen. While one is open it has all keys, and what it acts on cannot change. */
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { plain } from '../../../adapters/text/plain.ts';
import { fitLine, widthOf, wrap } from '../../terminal/layout.ts';
import type { Size } from '../../terminal/turn-view.ts';
import type { Row } from '../screen/frame.ts';
import type { Press } from './keyboard.ts';
import { List } from './list.ts';

export interface Dialog {
  help: string[];
  draw(size: Size): Row[];
  /** Gives whether the dialog is over. */
  press(press: Press): boolean;
}

export function confirmation(question: string, onYes: () => void): Dialog {
  return {
    help: ['y yes', 'n no'],
    draw: ({ columns }) => wrap(question, columns).map((text) => [{ text, tone: 'yellow' }]),
    press({ name }) {
      if (name === 'y' || name === 'Y') onYes();
      return true;
    },
  };
}

export function picker(title: string, labels: string[], first: number, onPick: (index: number) => void): Dialog {
  const list = new List<number>(String);
  list.show([...labels.keys()]);
  list.hold(first);
  return {
    help: ['Enter answer', '↑↓ choose', 'Esc leave it'],
    draw: (size) => [
      [{ text: fitLine(title, size.columns), tone: 'yellow' }],
      ...list.draw({ ...size, rows: size.rows - 1 }, [], (at) => [`${at + 1}. ${labels[at]}`], '').rows,
    ],
    press({ name }) {
      if (name === 'return') onPick(list.selected ?? first);
      if (labels[Number(name) - 1] !== undefined) list.hold(Number(name) - 1);
      list
        .bindings()
        .find(({ keys }) => keys.includes(name))
        ?.run(name);
      return name === 'return' || name === 'q';
    },
  };
}

/** Stands for a line break, which would end readline's line. Unicode keeps it for such uses. */
const BREAK = '\ufdd0';
/** What was typed and not delivered, by the title of its field. */
const drafts = new Map<string, string>();

/** A line of text, with readline's editing keys. Tab goes through the `modes`. */
export function field(
  title: string,
  submit: (text: string, mode: number) => Promise<boolean>,
  modes: string[] = [],
): Dialog {
  const editor = createInterface({ input: new PassThrough(), terminal: true, historySize: 0 });
  editor.write(drafts.get(title) ?? '');
  let mode = 0;
  return {
    help: ['Enter send', ...(modes.length > 0 ? ['Tab mode'] : []), 'Ctrl+J new line', 'Esc leave it'],
    draw({ columns }) {
      const line = editor.line.replaceAll(BREAK, '↵').replaceAll('\t', ' ');
      const before = [...line.slice(Math.max(0, editor.cursor - columns), editor.cursor)];
      while (before.length > 0 && widthOf(before.join('')) > columns - 6) before.shift();
      return [
        [{ text: title, tone: 'yellow' }, { text: modes[mode] ? ` (${modes[mode]})` : '' }],
        [
          { text: `> ${before.join('')}` },
          { text: '▏', tone: 'cyan' },
          { text: line.slice(editor.cursor, editor.cursor + columns) },
        ],
      ];
    },
    press({ name, text = '', key }) {
      if (name === 'return') {
        const typed = editor.line;
        if (!typed.trim()) return false;
        drafts.delete(title);
        void submit(typed.replaceAll(BREAK, '\n'), mode).then((taken) => taken || drafts.set(title, typed));
        return true;
      }
      if (name === 'tab') mode = (mode + 1) % Math.max(1, modes.length);
      else if (['paste', 'enter', 'alt+return'].includes(name))
        editor.write(plain((text || '\n').replace(/\r\n?|[\n\u2028\u2029]/g, BREAK)));
      // On an empty line, Ctrl+D would close the editor.
      else if (name !== 'ctrl+d' || editor.line) editor.write(text, key);
      drafts.set(title, editor.line);
      return false;
    },
  };
}
