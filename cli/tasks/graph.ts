/** A plan drawn as `git log --graph` draws commits: a row for each task, and a lane from it down to its dependents. */
import type { TaskSummary } from '../../client/engine.ts';

type Drawn = Pick<TaskSummary, 'id' | 'status' | 'depends_on'>;

/** With more lanes the picture says less than the rows' own words. */
const MAX_LANES = 10;
const MARKS = { todo: '○', in_progress: '◐', needs_review: '◆', blocked: '✗', done: '●', cancelled: '⊘' };

/** In an order in which each task follows its dependencies, and otherwise as given. */
export function drawGraph<Task extends Drawn>(tasks: Task[]): { task: Task; picture: string }[] {
  const ordered = inOrder(tasks);
  const lastUse = new Map(
    ordered.flatMap(({ depends_on }, row) => depends_on.map((id): [string, number] => [id, row])),
  );
  const lanes: (string | undefined)[] = [];
  const rows = ordered.map((task, row) => {
    const used = task.depends_on.map((id) => lanes.indexOf(id)).filter((lane) => lane >= 0);
    const ending = used.filter((lane) => lastUse.get(lanes[lane] ?? '') === row);
    const own = ending.length > 0 ? Math.min(...ending) : [...lanes, undefined].indexOf(undefined);
    const [left, right] = [Math.min(own, ...used), Math.max(own, ...used)];
    const cells = Array.from({ length: Math.max(lanes.length, own + 1) }, (_, lane) => {
      const joint = ending.includes(lane) ? '╰┴╯' : used.includes(lane) ? '├┼┤' : undefined;
      const isCrossed = lane > left && lane < right;
      const plain = lanes[lane] ? '│' : isCrossed ? '─' : ' ';
      const cell = lane === own ? MARKS[task.status] : (joint?.[lane === left ? 0 : lane === right ? 2 : 1] ?? plain);
      return cell + (lane >= left && lane < right ? '─' : ' ');
    });
    for (const lane of ending) lanes[lane] = undefined;
    lanes[own] = lastUse.has(task.id) ? task.id : undefined;
    return { task, picture: cells.join('').trimEnd() };
  });
  return lanes.length > MAX_LANES ? ordered.map((task) => ({ task, picture: MARKS[task.status] })) : rows;
}

function inOrder<Task extends Drawn>(tasks: Task[]): Task[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const ordered = new Set<Task>();
  const place = (task: Task | undefined) => {
    if (!task || ordered.has(task)) return;
    for (const id of task.depends_on) place(byId.get(id));
    ordered.add(task);
  };
  for (const task of tasks) place(task);
  return [...ordered];
}
