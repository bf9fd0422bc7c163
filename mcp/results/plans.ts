/** A plan as a model should see it. */
import type { PlanView, TaskSummary } from '../../client/engine.ts';
import { decisionOn, type Standing, type ToolAnswer } from './answer.ts';
import { type Fields, fits } from './envelope.ts';
import { withoutEmpty } from './lean.ts';

interface PlanResult {
  plan: PlanView;
  tasks: TaskSummary[];
}

export function standingOfPlan({ plan, tasks }: PlanResult): Standing {
  const standing: Standing = {
    work: { plan: plan.id },
    isGoing: plan.state === 'running',
    questions: [],
    permissions: [],
  };
  for (const { id, job_id, choice_id, choice_kind } of tasks.filter(({ id }) => plan.needs_you.includes(id))) {
    if (choice_kind === 'permission' && choice_id && job_id) standing.permissions.push({ choice_id, job_id });
    else standing.questions.push(choice_id ?? decisionOn(plan.id, id));
  }
  return standing;
}

export function planAnswer(result: PlanResult): ToolAnswer {
  const whole = { next: nextStepOfPlan(result.plan), ...result };
  return {
    value: fitted(withoutEmpty(whole), result.tasks),
    whole: fitted(whole, result.tasks),
    standing: standingOfPlan(result),
  };
}

export function nextStepOfPlan({ state, needs_you, actions, applied }: PlanView): string {
  const isNeeded = needs_you.length > 0;
  if (state === 'running') {
    const first = isNeeded ? 'See to the tasks in needs_you, or add until "rest" to wait past them. ' : '';
    return `The plan goes on. ${first}Call get_tasks with wait_ms.`;
  }
  if (isNeeded) return 'Read each task in needs_you with get_tasks, and follow its next_action.';
  if (state === 'paused') return 'To let it go on, call update_task with action resume.';
  if (state === 'waiting') return "Follow the tasks' next_action.";
  return actions.includes('apply') && !applied
    ? 'Call update_task with action diff, then apply.'
    : 'Nothing is left to call.';
}

/** Shortens the tasks of a plan that is too large. Those that need the coordinator come first, so they are not cut. */
function fitted(value: Fields, all: TaskSummary[]): Fields {
  if (fits(value)) return value;
  const order = ['blocked', 'needs_review', 'in_progress', 'todo', 'cancelled', 'done'];
  const tasks = all
    .toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status))
    .map(({ id, status, blocker }) => ({ id, status, blocker: blocker ?? undefined }));
  return { ...value, tasks };
}
