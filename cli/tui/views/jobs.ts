import type { JobRow } from '../../../client/engine.ts';
import { JOB_STATES, type StoreEvent } from '../../../engine/model/index.ts';
import { age } from '../../terminal/format.ts';
import { questionOr, stateCell } from '../../terminal/held-up.ts';
import { type Cell, fitLine } from '../../terminal/layout.ts';
import { titled } from '../parts/chrome.ts';
import type { Call } from '../parts/link.ts';
import { List } from '../parts/list.ts';
import { type Binding, bind, type Pane, type Section, type Shell, type View } from '../parts/view.ts';
import { TurnPane, turnView } from './turn.ts';

const FILTERS = [undefined, ...JOB_STATES];
const COLUMNS_FOR_IDS = 120;

export class JobsView implements View {
  private list = jobList();
  private filter = 0;
  private readonly turn: TurnPane;

  constructor(private readonly shell: Shell) {
    this.turn = new TurnPane(shell, () => this.list.selected?.job_id);
  }

  matters(event: StoreEvent): boolean {
    return event.type === 'job' || this.turn.matters(event);
  }

  async read(call: Call): Promise<void> {
    const { list, shell } = this;
    list.show(await call('jobs.browse', { ...list.place(shell.size), all: shell.all, state: FILTERS[this.filter] }));
    await this.turn.read(call);
  }

  sections(): Section[] {
    const state = FILTERS[this.filter];
    const jobs: Pane = (size) => {
      const from = size.columns >= COLUMNS_FOR_IDS ? 0 : 1;
      const heading = ['JOB', 'STATE', 'ALIAS', 'CLI', 'AGE', 'PROMPT OR QUESTION'].slice(from);
      const ifEmpty = state ? `No job is ${state}.` : 'No jobs yet. `squad run` starts one.';
      return {
        title: titled(state ? `Jobs: ${state}` : 'Jobs'),
        ...this.list.draw(size, heading, (job) => cellsOf(job).slice(from), ifEmpty),
      };
    };
    if (this.list.total === 0) return [{ panes: [jobs] }];
    return [{ panes: [jobs], wants: { rows: this.list.total + 1, share: 0.5 } }, { panes: [this.turn.draw] }];
  }

  bindings(): Binding[] {
    const { shell, list } = this;
    const job = list.selected;
    const filter = (step: number) => {
      this.filter = (this.filter + step + FILTERS.length) % FILTERS.length;
      this.list = jobList();
    };
    return [
      ...(job ? [bind('return', 'open', () => shell.open(turnView(shell, job.job_id)))] : []),
      ...this.turn.bindings(false, job),
      ...list.bindings(),
      bind('tab', 'state', () => filter(1)),
      { keys: ['shift+tab'], run: () => filter(-1) },
    ];
  }
}

function jobList() {
  return new List<JobRow>(({ job_id }) => job_id);
}

function cellsOf({ job_id, kind, state, alias, cli, created_at, prompt, ...held }: JobRow): Cell[] {
  return [
    { text: job_id, tone: 'dim' },
    stateCell(state, held),
    fitLine(alias ?? '-', 20),
    fitLine(cli ?? '-', 12),
    age(created_at),
    questionOr(kind === 'turn' ? prompt : `(${kind}) ${prompt}`, held),
  ];
}
