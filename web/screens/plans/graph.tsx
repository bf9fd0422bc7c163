/** A plan's tasks, each after those that it builds on. */

import dagre from '@dagrejs/dagre';
import { useMemo } from 'react';
import { Virtualizer } from 'virtua';
import { Link } from 'wouter';
import { paths } from '../../data/paths.ts';
import type { Plan, TaskSummary } from '../../data/types.ts';
import { spent } from '../../ui/format.ts';
import { useIsWide } from '../../ui/media.ts';
import { Row } from '../../ui/page.tsx';
import { Status, stateOfTask, toneOf } from '../../ui/status.tsx';

const NODE = { wide: { width: 220, height: 84 }, narrow: { width: 148, height: 80 } };
/** On a phone the graph shrinks to fit, but no further than this. Then it scrolls. */
const LEAST_ZOOM = 0.75;
const PHONE_MARGINS = 54;

/** `shape` is the JSON of each task's id with its dependencies, so that a change of state lays nothing out again. */
function layOut(shape: string, isWide: boolean) {
  const tasks = JSON.parse(shape) as [string, string[]][];
  const size = isWide ? NODE.wide : NODE.narrow;
  const graph = new dagre.graphlib.Graph().setDefaultEdgeLabel(() => ({}));
  graph.setGraph({
    rankdir: isWide ? 'LR' : 'TB',
    nodesep: isWide ? 20 : 12,
    ranksep: isWide ? 56 : 36,
    ranker: 'tight-tree',
  });
  // Dagre keeps its nodes in plain objects, where an id such as "constructor" would go wrong.
  const places = new Map(tasks.map(([id], at) => [id, `n${at}`]));
  for (const name of places.values()) graph.setNode(name, { ...size });
  const edges = tasks.flatMap(([id, needs]) =>
    needs.map((need) => ({ from: need, to: id, ends: [places.get(need), places.get(id)] as [string, string] })),
  );
  for (const { ends } of edges) graph.setEdge(...ends);
  dagre.layout(graph);

  const corner = (name: string) => ({
    left: graph.node(name).x - size.width / 2,
    top: graph.node(name).y - size.height / 2,
    ...size,
  });
  const pathOf = ([from, to]: [string, string]) => {
    const [start, end] = [graph.node(from), graph.node(to)];
    const [dx, dy] = isWide ? [size.width / 2, 0] : [0, size.height / 2];
    // An edge that passes other tasks goes through the gaps that were left for it.
    const between: { x: number; y: number }[] = graph
      .edge(from, to)
      .points.slice(2, -2)
      .filter((_: unknown, at: number) => at % 2 === 0);
    const passes = between.flatMap(({ x, y }) => [
      { x: x - dx, y: y - dy },
      { x: x + dx, y: y + dy },
    ]);
    const points = [{ x: start.x + dx, y: start.y + dy }, ...passes, { x: end.x - dx, y: end.y - dy }];
    return points
      .map(({ x, y }, at) => {
        const last = points[at - 1];
        if (!last) return `M${x} ${y}`;
        const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2];
        return isWide ? `C${midX} ${last.y} ${midX} ${y} ${x} ${y}` : `C${last.x} ${midY} ${x} ${midY} ${x} ${y}`;
      })
      .join('');
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: [...places.values()].map(corner),
    edges: edges.map(({ from, to, ends }) => ({ from, to, path: pathOf(ends) })),
  };
}

/** A larger graph takes seconds to lay out, and nobody could read it. */
const MOST_DRAWN = 200;

export function Graph({ plan, tasks }: { plan: Plan; tasks: TaskSummary[] }) {
  if (tasks.length <= MOST_DRAWN) return <Drawing plan={plan} tasks={tasks} />;
  return (
    <section className="rows long task-list" aria-label="Tasks">
      <Virtualizer data={tasks}>
        {(task) => (
          <Row
            href={paths.task(plan.id, task.id)}
            state={stateOfTask(task)}
            name={task.id}
            text={task.next_action ?? task.title}
            facts={[task.cli, spent(task.usage)]}
          />
        )}
      </Virtualizer>
    </section>
  );
}

function Drawing({ plan, tasks }: { plan: Plan; tasks: TaskSummary[] }) {
  const isWide = useIsWide();
  const shape = JSON.stringify(tasks.map(({ id, depends_on }) => [id, depends_on]));
  const { width, height, boxes, edges } = useMemo(() => layOut(shape, isWide), [shape, isWide]);
  const zoom = isWide ? 1 : Math.min(1, Math.max(LEAST_ZOOM, (innerWidth - PHONE_MARGINS) / width));
  const done = new Set(tasks.filter(({ status }) => status === 'done').map(({ id }) => id));
  return (
    <section className="graph" aria-label="Tasks">
      <div className="graph-plane" style={{ width, height, zoom }}>
        <svg width={width} height={height} aria-hidden="true">
          {edges.map(({ from, to, path }) => (
            <path key={`${from} ${to}`} d={path} className={done.has(from) ? 'met' : undefined} />
          ))}
        </svg>
        {tasks.map((task, at) => (
          <Link
            key={task.id}
            href={paths.task(plan.id, task.id)}
            className={`node edge-${toneOf(stateOfTask(task))}`}
            style={boxes[at]}
            title={task.title}
          >
            <span className="node-title">{task.title}</span>
            <span className="node-foot">
              <Status state={stateOfTask(task)} />
              <span className="clip muted">
                {isWide ? [task.cli, spent(task.usage)].filter(Boolean).join(' · ') : ''}
              </span>
            </span>
            {task.depends_on.length > 0 && <span className="unseen">After {task.depends_on.join(', ')}</span>}
          </Link>
        ))}
      </div>
    </section>
  );
}
