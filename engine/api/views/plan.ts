/** Plans and tasks as MCP, HTTP and `--json` show them. */

import { listed } from '../../../adapters/text/text.ts';
import { iso } from '../../base/ids.ts';
import { sessionUsage } from '../../core/budget.ts';
import type { Engine } from '../../core/engine.ts';
import { type Plan, resultBranch, type Scorecard, TASK_STATES, type Task, type TaskNode } from '../../model/plan.ts';
import { leftBehind } from '../../model/worktree.ts';
import { findNode } from '../../plans/find.ts';
import { packetOf } from '../../plans/packet.ts';
import { unseenByReviewer } from '../../plans/rules.ts';
import {
  holdersOf,
  isBlockedByReview,
  nextStep,
  nodesById,
  obstacle,
  openDependencies,
  runningStep,
} from '../../plans/schedule.ts';
import { jobsOf, standingOf } from '../../plans/wait.ts';
import { keys } from '../../store/keys.ts';
import { heldUp } from './held-up.ts';

export type PlanView = Awaited<ReturnType<typeof describePlan>>;
export type TaskSummary = Awaited<ReturnType<typeof summarizeTasks>>[number];
export type TaskView = Awaited<ReturnType<typeof describeTask>>;

const DOING = {
  work: 'Its subagent is at work',
  check: 'Squad is checking it',
  review: 'Its reviewer is at work',
  integrate: 'Squad is merging it',
};

export async function describePlan(engine: Engine, plan: Plan) {
  const { id, name, repository, host, session_id, base, head, checks, budget = null, nodes } = plan;
  const counts = TASK_STATES.map((state): [string, number] => [
    state,
    nodes.filter(({ status }) => status === state).length,
  ]);
  const { state, needed } = await standingOf(engine, plan);
  return {
    id,
    name,
    state,
    paused: Boolean(plan.paused),
    needs_you: needed,
    counts: Object.fromEntries(counts.filter(([, amount]) => amount > 0)),
    repository,
    host,
    session_id,
    branch: resultBranch(plan),
    base,
    head,
    applied: plan.applied === head,
    draft_url: plan.draft_url,
    checks,
    budget,
    usage: await sessionUsage(engine.store, session_id),
    updated_at: iso(plan.updated_at),
  };
}

export async function summarizeTasks(engine: Engine, plan: Plan, nodes = plan.nodes) {
  const [tasks, jobs] = await Promise.all([
    engine.store.readAll(nodes.map(({ id }) => keys.task(plan.id, id))),
    jobsOf(engine, plan),
  ]);
  const [byId, holders] = [nodesById(plan), holdersOf(plan)];
  const holdUps = new Map(
    await Promise.all([...jobs].map(async ([id, job]) => [id, await heldUp(engine.store, job)] as const)),
  );
  const nextAction = (node: TaskNode, task: Task): string | null => {
    const name = `${plan.name}:${node.id}`;
    const job = node.busy && jobs.get(node.busy.job_id);
    if (node.status === 'done' || node.status === 'cancelled') return null;
    if (node.status === 'blocked') {
      const overrule = isBlockedByReview(node) ? ', or accept it with a note' : '';
      return `Remove the cause and reopen it (squad tasks reopen ${name})${task.subagent_id ? `, or revise it with a note${overrule}` : ''}.`;
    }
    if (job?.state === 'parked') return `Answer its question: squad wait ${job.id}`;
    if (job?.state === 'delayed') return `Paused${job.retry_at ? ` until ${iso(job.retry_at)}` : ''}: ${job.reason}`;
    const running = runningStep(node);
    if (node.busy) return running ? `${DOING[running]}.` : 'Its job is being stopped.';
    if (!nextStep(node)) {
      const unseen = unseenByReviewer(task);
      return [
        `Accept it (squad tasks accept ${name}), or revise it with a note.`,
        task.report?.outcome === 'partial' && 'Its subagent says that it has not finished.',
        unseen.length > 0 && `Its reviewer was not shown all of ${listed(unseen, 5)}.`,
      ]
        .filter(Boolean)
        .join(' ');
    }
    if (plan.paused) return `Waits for squad tasks resume ${plan.name}.`;
    const open = node.status === 'todo' ? openDependencies(node, byId) : [];
    const awaited = open
      .map(({ id, status }) => (status === 'blocked' || status === 'cancelled' ? `${id} (${status})` : id))
      .join(', ');
    const dropped = open.find(({ status }) => status === 'cancelled');
    if (dropped)
      return `Waits for ${awaited}. Reopen ${dropped.id}, or take it out of depends_on and add the plan again.`;
    return `Waits for ${awaited || obstacle(plan, node, holders) || 'a worker'}.`;
  };
  return nodes.map((node, index) => {
    const task = tasks[index] as Task;
    const { title, accept } = task.spec;
    const { id, status, depends_on, busy } = node;
    return {
      id,
      plan: plan.name,
      title,
      status,
      step: runningStep(node) ?? null,
      job_id: busy?.job_id ?? null,
      ...holdUps.get(busy?.job_id ?? ''),
      cli: task.worker.setup.cli,
      depends_on,
      accept,
      commit: task.evidence?.commit ?? null,
      reviewed_by: task.reviewed_by ?? null,
      blocker: task.blocker?.reason ?? null,
      next_action: nextAction(node, task),
      usage: task.usage,
    };
  });
}

export async function describeTask(engine: Engine, plan: Plan, id: string) {
  const { store } = engine;
  const node = findNode(plan, id);
  const [task, [summary]] = await Promise.all([
    store.require(keys.task(plan.id, node.id)),
    summarizeTasks(engine, plan, [node]),
  ]);
  const worktree = task.subagent_id ? (await store.require(keys.subagent(task.subagent_id))).worktree : undefined;
  const { key, ...review } = task.scorecards.at(-1) ?? {};
  const evidence = task.evidence && { ...task.evidence, review: key ? (review as Omit<Scorecard, 'key'>) : undefined };
  return {
    ...task.spec,
    ...(summary as TaskSummary),
    subagent_id: task.subagent_id ?? null,
    base: task.evidence?.base ?? worktree?.base ?? null,
    branch: worktree && worktree.fate !== 'discarded' ? worktree.branch : null,
    path: worktree && (!worktree.fate || worktree.unsaved) ? worktree.path : null,
    left_behind: leftBehind(worktree?.unsaved),
    changed_files: task.evidence?.changed_files ?? worktree?.changed_files ?? [],
    diff_artifact_id: (task.evidence ? task.diff_artifact_id : worktree?.diff_artifact_id) ?? null,
    report: task.report ?? null,
    evidence: evidence ?? null,
    history: task.history.map((entry) => ({ ...entry, at: iso(entry.at) })),
  };
}

/** As it was sent, or as it would be now. */
export async function packetText({ store }: Engine, plan: Plan, id: string): Promise<string> {
  const node = findNode(plan, id);
  const task = await store.require(keys.task(plan.id, node.id));
  if (task.packet_id) return store.text(task.packet_id);
  return packetOf(plan, task, await store.readAll(node.depends_on.map((other) => keys.task(plan.id, other))));
}
