import { basename } from 'node:path';
import type { PlanView, TaskSummary } from '../../../client/engine.ts';
import type { StoreEvent } from '../../../engine/model/index.ts';
import { planHeadline, taskRows } from '../../tasks/draw.ts';
import { age } from '../../terminal/format.ts';
import { align, fitLine } from '../../terminal/layout.ts';
import { toneOfState } from '../../terminal/paint.ts';
import { planBindings } from '../parts/actions.ts';
import { titled } from '../parts/chrome.ts';
import type { Call } from '../parts/link.ts';
import { List } from '../parts/list.ts';
import { type Binding, bind, hint, type Pane, type Section, type Shell, type View } from '../parts/view.ts';
import { TasksView } from './tasks.ts';

export class PlansView implements View {
  private readonly list = new List<PlanView>(({ id }) => id);
  private preview?: { plan: PlanView; tasks: TaskSummary[] };

  constructor(private readonly shell: Shell) {}

  matters(event: StoreEvent): boolean {
    return event.type === 'plan';
  }

  async read(call: Call): Promise<void> {
    const { list, shell } = this;
    list.show(shell.summary.plans);
    if (list.selected) this.preview = await call('plans.show', { plan: list.selected.id });
  }

  sections(): Section[] {
    const { list, preview } = this;
    const cellsOf = (plan: PlanView) => [
      age(plan.updated_at),
      fitLine(basename(plan.repository), 20),
      { text: planHeadline(plan), tone: plan.state === 'waiting' ? ('yellow' as const) : toneOfState(plan.state) },
    ];
    const plans: Pane = (size) => ({
      title: titled('Plans'),
      ...list.draw(size, [], cellsOf, 'No plans yet. `squad tasks add FILE` adds one.'),
    });
    if (!list.selected) return [{ panes: [plans] }];
    const { id, name } = list.selected;
    const tasks: Pane = ({ columns }) => ({
      title: titled(`Tasks of ${name}`),
      rows: align(taskRows(preview?.plan.id === id ? preview.tasks : []), columns - 2).map((row) => [
        { text: '  ' },
        ...row,
      ]),
    });
    return [{ panes: [plans], wants: { rows: list.total, share: 0.4 } }, { panes: [tasks] }];
  }

  bindings(): Binding[] {
    const { shell, list } = this;
    const plan = list.selected;
    if (!plan) return [];
    const open = () => {
      list.hold();
      shell.open(new TasksView(shell, plan));
    };
    return [hint('↑↓ select'), bind('return', 'tasks', open), ...planBindings(shell, plan), ...list.bindings()];
  }
}
