/** What a view is, and what it may ask of the program around it. */
import type { Previews } from '../../terminal/previews.ts';
import type { Size } from '../../terminal/turn-view.ts';
import type { DrawnPane } from '../screen/frame.ts';
import type { Dialog } from './dialogs.ts';
import type { Call, Reader } from './link.ts';
import type { PendingChoice, Summary } from './summary.ts';

export interface Binding {
  keys: string[];
  /** As the help line shows it. Without one, the key is only on the help page. */
  help?: string;
  run(key: string): void;
}

export type Pane = (size: Size) => Omit<DrawnPane, 'columns'>;

export interface Section {
  panes: Pane[];
  /** How many rows it has use for, and the part of the screen that it may take. The last band has the rest. */
  wants?: { rows: number; share: number };
}

export interface View extends Reader {
  sections(size: Size): Section[];
  /** Only those that can be used now. */
  bindings(): Binding[];
}

export interface Shell {
  readonly summary: Summary;
  readonly previews: Previews;
  /** Whether the work of every repository is listed. */
  readonly all: boolean;
  /** Ctrl+O. */
  readonly expanded: boolean;
  readonly size: Size;
  /** When the person last pressed a key. */
  readonly lastKeyAt: number;
  open(view: View): void;
  /** In its console, so that nobody answers a question without all of it in sight. */
  openChoice(choice: PendingChoice): void;
  ask(dialog: Dialog): void;
  /** Shows `doing` meanwhile, then what `work` says or why it was refused. Gives whether it went through. */
  act(doing: string, work: (call: Call) => Promise<string>): Promise<boolean>;
}

export function bind(key: string, help: string, run: () => void): Binding {
  const shown = { return: 'Enter', tab: 'Tab' }[key] ?? key;
  return { keys: [key], help: `${shown} ${help}`, run };
}

/** An entry of the help line for a key that is bound elsewhere. */
export function hint(help: string): Binding {
  return { keys: [], help, run() {} };
}

export function expandHint({ expanded }: Shell): Binding {
  return hint(`Ctrl+O ${expanded ? 'collapse' : 'expand'}`);
}
