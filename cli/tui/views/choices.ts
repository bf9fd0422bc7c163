import type { StoreEvent } from '../../../engine/model/index.ts';
import { choiceText } from '../../terminal/choices.ts';
import { age } from '../../terminal/format.ts';
import { type Cell, fitLine, wrapLines } from '../../terminal/layout.ts';
import type { Line } from '../../terminal/paint.ts';
import type { Size } from '../../terminal/turn-view.ts';
import { choiceBindings } from '../parts/actions.ts';
import { titled } from '../parts/chrome.ts';
import type { Call } from '../parts/link.ts';
import { List } from '../parts/list.ts';
import { remembered, Scroller } from '../parts/scroller.ts';
import { gistOf, type PendingChoice } from '../parts/summary.ts';
import { type Binding, bind, type Pane, type Section, type Shell, type View } from '../parts/view.ts';
import { TurnPane, turnView } from './turn.ts';

const WORDS = {
  choices: { title: 'Choices', ifEmpty: 'Nothing waits for an answer.' },
  blocked: { title: 'Blocked at a prompt', ifEmpty: 'No subagent is stuck at a prompt.' },
};

const shortAsker = ({ alias, workflow }: PendingChoice) => alias ?? workflow ?? 'main agent';

export function choiceCells(choice: PendingChoice): Cell[] {
  return [
    fitLine(shortAsker(choice), 20),
    { text: choice.kind, tone: 'yellow' },
    age(choice.created_at),
    gistOf(choice),
  ];
}

function choiceLines(choice: PendingChoice, columns: number): Line[] {
  const asked = choiceText(shortAsker(choice), { ...choice, options: [] });
  const options = choiceText(shortAsker(choice), choice, true).slice(asked.length);
  // The options begin with a line break, which sets them off from a question of several lines.
  const below = asked.includes('\n') ? options : options.slice(1);
  return wrapLines([{ text: asked }, { text: below, tone: 'cyan' }], columns);
}

/** The choice console and the blocked console. A prompt in a terminal is a choice too, read from its end. */
export class ChoicesView implements View {
  private readonly list = new List<PendingChoice>(({ choice_id }) => choice_id);
  private scroll?: { id: string; scroller: Scroller };
  private readonly linesOf = remembered(choiceLines);
  private readonly turn: TurnPane;

  constructor(
    private readonly shell: Shell,
    private readonly kind: keyof typeof WORDS,
    first?: PendingChoice,
  ) {
    // A prompt comes with its terminal's screen, which is all of the output.
    this.turn = new TurnPane(shell, () => (kind === 'choices' ? this.selected()?.job_id : undefined), true);
    this.list.show(shell.summary[kind]);
    if (first) this.list.hold(shell.summary[kind].findIndex(({ choice_id }) => choice_id === first.choice_id));
  }

  matters(event: StoreEvent): boolean {
    return event.type === 'choice' || this.turn.matters(event);
  }

  /** The pulse has read the choices. */
  read(call: Call): Promise<void> {
    return this.turn.read(call);
  }

  sections({ columns }: Size): Section[] {
    const { title, ifEmpty } = WORDS[this.kind];
    const choice = this.selected();
    const list: Pane = (size) => ({
      title: titled(title),
      ...this.list.draw(size, [], choiceCells, ifEmpty),
    });
    if (!choice) return [{ panes: [list] }];
    const detail: Pane = ({ columns, rows }) => ({
      title: [{ text: choice.choice_id, tone: 'dim' }],
      ...this.scrollerOf(choice).draw(this.linesOf(choice, columns), rows),
    });
    const listed = { panes: [list], wants: { rows: this.list.total, share: 0.35 } };
    if (!this.turn.job) return [listed, { panes: [detail] }];
    // The turn that led to the question gets only the room that the question leaves.
    const wants = { rows: this.linesOf(choice, columns).length + 1, share: 1 };
    return [listed, { panes: [detail], wants }, { panes: [this.turn.draw] }];
  }

  bindings(): Binding[] {
    const { shell } = this;
    const choice = this.list.selected;
    if (!choice) return [];
    const { job_id } = choice;
    return [
      ...choiceBindings(shell, choice),
      ...(job_id ? [bind('o', 'output', () => shell.open(turnView(shell, job_id)))] : []),
      ...this.list.bindings(false),
      ...this.scrollerOf(choice).bindings(false),
    ];
  }

  private selected(): PendingChoice | undefined {
    this.list.show(this.shell.summary[this.kind]);
    return this.list.selected;
  }

  private scrollerOf({ choice_id: id, kind }: PendingChoice): Scroller {
    if (this.scroll?.id !== id) this.scroll = { id, scroller: new Scroller(kind === 'terminal') };
    return this.scroll.scroller;
  }
}
