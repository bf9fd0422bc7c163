import { basename } from 'node:path';
import type { StoreEvent } from '../../../engine/model/index.ts';
import { age, dollars } from '../../terminal/format.ts';
import { align, type Cell, fitLine } from '../../terminal/layout.ts';
import type { Tone } from '../../terminal/paint.ts';
import { titled } from '../parts/chrome.ts';
import type { Call } from '../parts/link.ts';
import { List } from '../parts/list.ts';
import { type Binding, bind, hint, type Pane, type Section, type Shell, type View } from '../parts/view.ts';
import { type Session, SessionView } from './session.ts';
import { asTree, type Branch, SUBAGENT_HEADING, subagentCells } from './subagents.ts';

const HEADING = ['AGE', 'WHERE', 'OWNER', 'SUBS', 'RUN', 'ASK', 'BLOCK', 'COST', 'TASK'];

export class SessionsView implements View {
  private readonly list = new List<Session>(({ id }) => id);
  private preview?: { id: string; tree: Branch[] };
  /** Sessions that commands start have no task, so their latest prompt stands for one. */
  private readonly prompts = new Map<string, { as_of: string; text: string }>();

  constructor(private readonly shell: Shell) {}

  matters(event: StoreEvent): boolean {
    // A gauge and a cost move on in mid-turn.
    if (event.type === 'output') return event.session_id === this.preview?.id;
    return event.type === 'session' || event.type === 'job' || event.type === 'subagent';
  }

  async read(call: Call): Promise<void> {
    const { list, shell } = this;
    const page = await call('sessions.browse', { ...list.place(shell.size), all: shell.all });
    await Promise.all(page.items.map((session) => this.readPrompt(call, session)));
    list.show(page);
    const id = list.selected?.id;
    if (id)
      this.preview = {
        id,
        tree: asTree((await call('subagents.list', { session_id: id, limit: shell.size.rows })).subagents),
      };
  }

  sections(): Section[] {
    const { selected, total } = this.list;
    const sessions: Pane = (size) => ({
      title: titled('Sessions'),
      ...this.list.draw(
        size,
        HEADING,
        (session) => this.cellsOf(session, size.columns),
        'No sessions yet. `squad run` starts one, and so does an agent that delegates.',
      ),
    });
    if (total === 0) return [{ panes: [sessions] }];
    const subagents: Pane = ({ columns }) => {
      const tree = this.preview?.id === selected?.id ? (this.preview?.tree ?? []) : [];
      const heading = SUBAGENT_HEADING.map((text): Cell => ({ text, tone: 'dim' }));
      const rows = tree.length > 0 ? align([heading, ...tree.map((branch) => subagentCells(branch, columns))]) : [];
      return {
        title: [{ text: selected ? `${selected.id} · ${selected.repo_path}` : '', tone: 'dim' }],
        rows: rows.map((row) => [{ text: '  ' }, ...row]),
      };
    };
    return [{ panes: [sessions], wants: { rows: total + 1, share: 0.7 } }, { panes: [subagents] }];
  }

  bindings(): Binding[] {
    const { shell, list } = this;
    const session = list.selected;
    if (!session) return list.bindings();
    const open = () => {
      list.hold();
      shell.open(new SessionView(shell, session));
    };
    return [hint('↑↓ select'), bind('return', 'open', open), ...list.bindings()];
  }

  private async readPrompt(call: Call, { id, root_task, updated_at }: Session): Promise<void> {
    if (root_task || this.prompts.get(id)?.as_of === updated_at) return;
    const [latest] = (await call('jobs.list', { session_id: id, limit: 1 })).jobs;
    this.prompts.set(id, { as_of: updated_at, text: latest ? `${latest.alias}: ${latest.prompt}` : '' });
  }

  private cellsOf(
    { id, updated_at, repo_path, main_peer_id, subagent_count, usage, root_task }: Session,
    columns: number,
  ): Cell[] {
    const { choices, blocked, running } = this.shell.summary;
    const waiting = [...choices, ...blocked].filter(({ session_id }) => session_id === id);
    const stuck = waiting.filter(({ kind }) => kind === 'terminal').length;
    const countCell = (count: number, tone: Tone): Cell =>
      count > 0 ? { text: String(count), tone } : { text: '-', tone: 'dim' };
    return [
      age(updated_at),
      fitLine(basename(repo_path), Math.floor(columns / 7)),
      fitLine(main_peer_id, 11),
      String(subagent_count),
      countCell(running.filter(({ session_id }) => session_id === id).length, 'cyan'),
      countCell(waiting.length - stuck, 'yellow'),
      countCell(stuck, 'yellow'),
      usage.cost_usd ? dollars(usage.cost_usd) : '-',
      root_task || { text: this.prompts.get(id)?.text ?? '', tone: 'dim' },
    ];
  }
}
