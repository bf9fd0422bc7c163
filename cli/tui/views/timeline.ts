import type { ResultOf } from '../../../client/index.ts';
import type { MessageKind } from '../../../engine/model/index.ts';
import { clock } from '../../terminal/format.ts';
import { fitLine, wrap } from '../../terminal/layout.ts';
import type { Line, Tone } from '../../terminal/paint.ts';
import type { Size } from '../../terminal/turn-view.ts';
import type { Call } from '../parts/link.ts';
import { remembered, Scroller } from '../parts/scroller.ts';
import { type Binding, expandHint, type Shell } from '../parts/view.ts';

type Messages = ResultOf<'messages.skim'>['messages'];

const MOST_MESSAGES = 200;
const BYTES = { collapsed: 400, expanded: 4000 };
const TONES: Partial<Record<MessageKind, Tone>> = {
  user_task: 'bold',
  choice_request: 'yellow',
  choice_resolved: 'green',
  sub_status: 'dim',
  system: 'dim',
};

/** A session's latest messages: a line for each, or with Ctrl+O their text. */
export class Timeline {
  private shown = { messages: [] as Messages, expanded: false };
  private readonly scroller = new Scroller(true);
  private readonly linesOf = remembered(({ messages, expanded }: typeof this.shown, columns) =>
    messages.flatMap(({ created_at, from, to, kind, content }): Line[] => {
      const head = `${clock(created_at)} ${[from, to].map(this.nameOf).filter(Boolean).join(' → ')}`.trimEnd();
      if (!expanded) return [{ text: fitLine(`${head}: ${content}`, columns), tone: TONES[kind] }];
      const body = wrap(content.trim(), columns - 2).map((text) => ({ text: `  ${text}`, tone: TONES[kind] }));
      return [{ text: head, tone: 'cyan' }, ...body];
    }),
  );

  constructor(
    private readonly shell: Shell,
    private readonly sessionId: string,
    private readonly nameOf: (peer: string | null) => string,
  ) {}

  async read(call: Call): Promise<void> {
    const { expanded } = this.shell;
    const session_id = this.sessionId;
    if (expanded === this.shown.expanded) {
      const [latest] = (await call('messages.skim', { session_id, limit: 1, bytes: 1 })).messages;
      if (latest?.id === this.shown.messages.at(-1)?.id) return;
    }
    const bytes = expanded ? BYTES.expanded : BYTES.collapsed;
    this.shown = {
      messages: (await call('messages.skim', { session_id, limit: MOST_MESSAGES, bytes })).messages,
      expanded,
    };
  }

  bindings(): Binding[] {
    return [...this.scroller.bindings(), expandHint(this.shell)];
  }

  draw({ columns, rows }: Size) {
    return this.scroller.draw(this.linesOf(this.shown, columns), rows);
  }
}
