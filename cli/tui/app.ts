/** The state of the TUI: which view is open, what it asks, and what the last action came to. */

import { type Home, problemOf } from '../../engine/base/index.ts';
import type { Caller } from '../../engine/model/index.ts';
import { wrapLines } from '../terminal/layout.ts';
import type { Line } from '../terminal/paint.ts';
import { type Previews, previewsFor } from '../terminal/previews.ts';
import type { Size } from '../terminal/turn-view.ts';
import { drawBands, header, helpLine, problemLines, TABS, type Tab } from './parts/chrome.ts';
import type { Dialog } from './parts/dialogs.ts';
import type { Press } from './parts/keyboard.ts';
import { type Call, Link } from './parts/link.ts';
import { type PendingChoice, Summary } from './parts/summary.ts';
import type { Binding, Shell, View } from './parts/view.ts';
import type { Frame, Row } from './screen/frame.ts';
import { ChoicesView } from './views/choices.ts';
import { helpView } from './views/help.ts';
import { JobsView } from './views/jobs.ts';
import { PlansView } from './views/plans.ts';
import { SessionsView } from './views/sessions.ts';

const ROOTS: Record<Tab, (shell: Shell) => View> = {
  s: (shell) => new SessionsView(shell),
  c: (shell) => new ChoicesView(shell, 'choices'),
  b: (shell) => new ChoicesView(shell, 'blocked'),
  j: (shell) => new JobsView(shell),
  p: (shell) => new PlansView(shell),
};

const OUTAGES = {
  stopped: 'Squad is stopped, so this may be out of date. Press u to start it.',
  reconnecting: 'Redis does not answer, so this may be out of date. Reconnecting…',
};

type Place = { tab: Tab; view: View };

export interface Surface {
  size(): Size;
  redraw(): void;
  quit(): void;
}

export class App implements Shell {
  readonly summary = new Summary(this);
  readonly previews: Previews;
  readonly link: Link;
  expanded = false;
  lastKeyAt = 0;
  private place: Place = { tab: 's', view: ROOTS.s(this) };
  private earlier: Place[] = [];
  private dialog?: Dialog;
  /** It stays until the next key. */
  private outcome: Line[] = [];

  constructor(
    home: Home,
    caller: Caller,
    public all: boolean,
    private readonly surface: Surface,
  ) {
    this.previews = previewsFor(home, caller);
    this.link = new Link(home, caller, () => [...this.summary.readers, this.place.view], surface.redraw);
  }

  get size(): Size {
    return this.surface.size();
  }

  open(view: View, tab = this.place.tab): void {
    this.earlier.push(this.place);
    this.place = { tab, view };
  }

  openChoice(choice: PendingChoice): void {
    const isPrompt = choice.kind === 'terminal';
    this.open(new ChoicesView(this, isPrompt ? 'blocked' : 'choices', choice), isPrompt ? 'b' : 'c');
  }

  ask(dialog: Dialog): void {
    this.dialog = dialog;
  }

  async act(doing: string, work: (call: Call) => Promise<string>): Promise<boolean> {
    this.outcome = [{ text: `${doing}…`, tone: 'cyan' }];
    try {
      this.outcome = [{ text: `✓ ${await work(this.link.call)}`, tone: 'green' }];
      return true;
    } catch (error) {
      this.outcome = problemLines(problemOf(error));
      return false;
    } finally {
      this.link.refresh();
      this.surface.redraw();
    }
  }

  press(press: Press): void {
    const { dialog } = this;
    const { name } = press;
    this.lastKeyAt = Date.now();
    this.outcome = [];
    if (dialog) {
      const isOver = name === 'escape' || name === 'ctrl+c' || dialog.press(press);
      if (isOver && this.dialog === dialog) this.dialog = undefined;
    } else {
      [...this.place.view.bindings(), ...this.bindings()].find(({ keys }) => keys.includes(name))?.run(name);
      this.link.refresh([this.place.view]);
    }
  }

  frame(): Frame {
    const { size, dialog, place } = this;
    const { columns, rows } = size;
    const half = Math.max(1, Math.floor(rows / 2) - 1);
    const notes = wrapLines(this.notes(), columns).map((line): Row => [line]);
    const above = [...notes, ...(dialog?.draw({ columns, rows: half }) ?? [])].slice(0, half + 1);
    const rule: Row[] = above.length > 0 ? [[{ text: '─'.repeat(columns), tone: 'dim' }]] : [];
    // Drawn first, since the keys depend on what the view shows.
    const body = { columns, rows: rows - 2 - rule.length - above.length };
    const sections = drawBands(place.view.sections(size), body);
    const keys = dialog?.help ?? place.view.bindings().flatMap(({ help }) => help ?? []);
    const always = dialog ? [] : ['? help', this.earlier.length > 0 ? 'q back' : 'q quit'];
    const footer = [...rule, ...above, helpLine(keys, always, columns)].slice(-Math.max(1, rows - 1));
    return { ...size, header: header(place.tab, this.summary, this.all), sections, footer };
  }

  private notes(): Line[] {
    const { state, trouble } = this.link;
    if (state !== 'live') return [{ text: OUTAGES[state], tone: 'yellow' }, ...this.outcome];
    return this.outcome.length === 0 && trouble ? problemLines(trouble) : this.outcome;
  }

  private bindings(): Binding[] {
    const back = () => {
      this.place = this.earlier.pop() ?? this.place;
    };
    const start = () => this.act('Starting Squad', () => this.link.open().then(() => 'Squad runs again.'));
    return [
      { keys: Object.keys(TABS), run: (tab) => this.switchTo(tab as Tab) },
      { keys: this.earlier.length > 0 ? ['ctrl+c'] : ['ctrl+c', 'q'], run: this.surface.quit },
      { keys: ['q', 'escape', 'left'], run: back },
      { keys: ['?'], run: () => (this.place.view === helpView ? back() : this.open(helpView)) },
      { keys: this.link.state === 'stopped' ? ['u'] : [], run: start },
      {
        keys: ['ctrl+o'],
        run: () => {
          this.expanded = !this.expanded;
        },
      },
      {
        keys: ['.'],
        run: () => {
          this.all = !this.all;
          this.outcome = [{ text: this.all ? 'Showing every repository.' : 'Showing only this repository.' }];
          this.link.refresh();
        },
      },
    ];
  }

  /** The way back from another tab leads to where one was among the sessions. */
  private switchTo(tab: Tab): void {
    const sessions = [...this.earlier, this.place].filter((place) => place.tab === 's' && place.view !== helpView);
    this.earlier = tab === 's' ? [] : sessions;
    this.place = (tab === 's' && sessions[0]) || { tab, view: ROOTS[tab](this) };
  }
}
