import { isDeepStrictEqual } from 'node:util';
import type { PlanView, TaskSummary, TaskView } from '../../../client/engine.ts';
import type { StoreEvent } from '../../../engine/model/index.ts';
import { planHeadline, taskLines, taskRows } from '../../tasks/draw.ts';
import { drawGraph } from '../../tasks/graph.ts';
import { type Cell, wrapLines } from '../../terminal/layout.ts';
import type { Line } from '../../terminal/paint.ts';
import { planBindings, taskBindings } from '../parts/actions.ts';
import { titled } from '../parts/chrome.ts';
import type { Call } from '../parts/link.ts';
import { List } from '../parts/list.ts';
import { remembered, Scroller } from '../parts/scroller.ts';
import { type Binding, bind, hint, type Pane, type Section, type Shell, type View } from '../parts/view.ts';
import { turnView } from './turn.ts';

type Detail = TaskView & { diff: string };

/** A plan's tasks above the one that is selected, or with `only` that one on the whole screen. */
export class TasksView implements View {
  private readonly list = new List<{ task: TaskSummary; cells: Cell[] }>(({ task }) => task.id);
  private detail?: { task: Detail; scroller: Scroller; lines: Line[] };
  private readonly linesOf = remembered((task: Detail, columns) =>
    wrapLines(taskLines(task, task.diff).slice(1), columns),
  );

  constructor(
    private readonly shell: Shell,
    private plan: PlanView,
    private readonly only?: string,
  ) {}

  matters(event: StoreEvent): boolean {
    return event.type === 'plan' && event.plan_id === this.plan.id;
  }

  async read(call: Call): Promise<void> {
    const { list } = this;
    const { plan, tasks } = await call('plans.show', { plan: this.plan.id });
    const rows = taskRows(tasks);
    const items = drawGraph(tasks).map(({ task }, at) => ({ task, cells: rows[at] ?? [] }));
    const isFirst = list.total === 0;
    this.plan = plan;
    list.show(items);
    if (isFirst)
      list.hold(
        items.findIndex(({ task }) =>
          this.only ? task.id === this.only : ['needs_review', 'blocked'].includes(task.status),
        ),
      );
    if (!list.selected) return;
    const task = await call('tasks.show', { plan: plan.id, task: list.selected.task.id });
    // An unchanged task keeps its wrapped lines, which matters with a long diff.
    if (isDeepStrictEqual(task, this.detail?.task)) return;
    this.detail = {
      task,
      scroller: this.detail?.task.id === task.id ? this.detail.scroller : new Scroller(),
      lines: [],
    };
  }

  private get shown() {
    return this.detail?.task.id === this.list.selected?.task.id ? this.detail : undefined;
  }

  sections(): Section[] {
    const { list, shown } = this;
    const detail: Pane = ({ columns, rows }) => {
      if (!shown) return { title: titled('Task'), rows: [] };
      shown.lines = this.linesOf(shown.task, columns);
      return { title: taskLines(shown.task, '').slice(0, 1), ...shown.scroller.draw(shown.lines, rows) };
    };
    if (this.only) return [{ panes: [detail] }];
    const tasks: Pane = (size) => ({
      title: titled(planHeadline(this.plan)),
      ...list.draw(size, [], ({ cells }) => cells, ''),
    });
    return [{ panes: [tasks], wants: { rows: list.total, share: 0.4 } }, { panes: [detail] }];
  }

  bindings(): Binding[] {
    const { shell, plan, list, shown, only } = this;
    const task = list.selected?.task;
    if (!task) return [];
    const { job_id } = task;
    const jump = (key: string, section: string) => {
      const at = shown?.lines.findIndex(({ text, tone }) => text === section && tone === 'bold') ?? -1;
      return at === -1 ? [] : [bind(key, section.toLowerCase(), () => shown?.scroller.goTo(at))];
    };
    return [
      ...(only
        ? []
        : [bind('return', 'open', () => shell.open(new TasksView(shell, plan, task.id))), ...list.bindings(false)]),
      ...jump('d', 'Diff'),
      ...jump('e', 'Evidence'),
      ...taskBindings(shell, plan, shown?.task ?? task),
      ...(job_id ? [bind('w', 'watch', () => shell.open(turnView(shell, job_id)))] : []),
      ...planBindings(shell, plan),
      hint('PgDn page'),
      ...(shown?.scroller.bindings(only !== undefined) ?? []),
    ];
  }
}
