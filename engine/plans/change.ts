import { oneLine } from '../../adapters/text/text.ts';
import { SquadError, stepTo } from '../base/index.ts';
import { type Engine, holdJob, type JobRequest, noteHappening, postNotice, type Transaction } from '../core/index.ts';
import {
  type Job,
  NEXT_STATES,
  type Plan,
  type PlanEvent,
  type Task,
  type TaskNode,
  type TaskStatus,
  type TaskStep,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import { acceptClose } from '../turns/index.ts';
import { isLive } from './schedule.ts';

/** The name that a plan's history gives to Squad itself. */
export const SQUAD = 'squad';

const KEPT_HISTORY = 200;
const NOTE_CHARS = 2000;

/**
 * The two halves of a task. `node` is its place in the plan's graph, and is all that scheduling reads. `task` is its
 * own record, with its definition, evidence and history.
 */
export interface TaskEntry {
  node: TaskNode;
  task: Task;
}

/**
 * A plan that is being changed inside one transaction. Every change of a task's status goes through here, and so into
 * the task's history and the plan's log. Call `finish` last.
 */
export class PlanChange {
  private changed = false;

  readonly engine: Engine;

  constructor(
    readonly tx: Transaction,
    readonly plan: Plan,
  ) {
    this.engine = tx.engine;
  }

  async entry(node: TaskNode): Promise<TaskEntry> {
    return { node, task: await this.tx.require(keys.task(this.plan.id, node.id)) };
  }

  move({ node, task }: TaskEntry, to: TaskStatus, actor: string, note?: string): void {
    if (node.status !== to && !NEXT_STATES[node.status].includes(to)) {
      throw new SquadError(
        'validation_error',
        `${this.nameOf(node)} is ${node.status}, so it cannot become ${to}.`,
        `From there it can become ${NEXT_STATES[node.status].join(', ')}.`,
      );
    }
    if (node.status === to && !note) return;
    if (node.status !== to) this.announce(node.id, to);
    node.status = to;
    if (to !== 'blocked') task.blocker = undefined;
    if (to === 'todo' || to === 'done' || to === 'cancelled') node.step = undefined;
    task.history = [
      ...task.history,
      { at: this.tx.now, status: to, actor, note: note && oneLine(note, NOTE_CHARS) },
    ].slice(-KEPT_HISTORY);
    this.log({
      actor,
      task: node.id,
      kind: 'status',
      summary: note ? `${to}: ${note}` : to,
      revision: task.evidence?.commit,
    });
  }

  announce(task: string, status: TaskStatus): void {
    const { id, name, session_id } = this.plan;
    this.tx.emit({ type: 'task', session_id, plan_id: id, plan: name, task, status });
  }

  /** Blocks a task. `step` is where the task goes on from when it is reopened. */
  block(entry: TaskEntry, reason: string, step?: TaskStep, actor = SQUAD): void {
    this.move(entry, 'blocked', actor, reason);
    entry.node.step = step;
    entry.task.acceptance = undefined;
    entry.task.blocker = { reason: oneLine(reason, NOTE_CHARS) };
    if (actor === SQUAD) this.tell(entry.node, `is blocked: ${oneLine(reason, 200)}`);
  }

  log({
    at = this.tx.now,
    evidence = [],
    ...event
  }: Omit<PlanEvent, 'at' | 'recorded_at' | 'evidence'> & Partial<PlanEvent>): void {
    const stored: PlanEvent = {
      at,
      recorded_at: this.tx.now,
      ...event,
      summary: oneLine(event.summary, NOTE_CHARS),
      evidence,
    };
    this.tx.append(keys.planLog(this.plan.id), JSON.stringify(stored));
    this.changed = true;
  }

  /** Tells the user, and the main agent that added the plan if one did. */
  tell(node: TaskNode | undefined, news: string): void {
    const { id, host, sender, session_id, name } = this.plan;
    noteHappening(this.tx, host, node ? { about: 'task', id, task: node.id } : { about: 'plan', id });
    const text = `${node ? `The task ${this.nameOf(node)}` : `The plan ${name}`} ${news} See ${stepTo('plans.show', { plan: name })}.`;
    if (sender)
      postNotice(this.tx, session_id, `${this.plan.id}-${node ? this.plan.nodes.indexOf(node) : 'all'}`, {
        text,
        to: sender,
      });
  }

  /** Returns the fields that tie a job to its task. */
  jobFields({ node }: TaskEntry): Pick<JobRequest, 'parent' | 'sender'> {
    return { parent: { kind: 'plan', id: this.plan.id, task: node.id }, sender: this.plan.sender };
  }

  /** Notes that a task has begun a step, in a job that has just been accepted. */
  async began({ node }: TaskEntry, step: TaskStep, job: Job): Promise<void> {
    if (this.plan.restored) await holdJob(this.tx, job);
    Object.assign(node, { step, busy: { job_id: job.id } });
    this.changed = true;
  }

  /** Closes a subagent that has done its part. With `merged`, its directory goes too; its commits stay. */
  async release(subagentId: string | undefined, fate?: 'merged'): Promise<void> {
    if (!subagentId) return;
    const subagent = await this.tx.require(keys.subagent(subagentId));
    if (subagent.worktree) subagent.worktree.fate ??= fate;
    if (!subagent.closed_at || fate) await acceptClose(this.tx, subagent);
  }

  /** Updates the indexes and announces the change, if any. With `due`, it wakes the plan's host to advance it. */
  finish(due = false): void {
    const { tx, plan } = this;
    if (!this.changed) return;
    plan.updated_at = tx.now;
    if (isLive(plan)) tx.addMember(keys.livePlans(plan.host), plan.id);
    else {
      tx.removeMember(keys.livePlans(plan.host), plan.id);
      if (plan.started_by) tx.wake(plan.started_by.host, plan.started_by.kind, plan.started_by.id);
    }
    for (const scope of plan.scopes.filter((scope) => scope !== plan.session_id)) tx.index(keys.plans(scope), plan.id);
    tx.emit({ type: 'plan', plan_id: plan.id, session_id: plan.session_id });
    if (due) tx.wake(plan.host, 'plan', plan.id);
  }

  nameOf({ id }: TaskNode): string {
    return `${this.plan.name}:${id}`;
  }
}

/** Changes a stored plan in one transaction, and wakes its host to advance it. Returns the changed plan. */
export function changePlan(
  engine: Engine,
  id: string,
  step: (change: PlanChange) => Promise<void> | void,
): Promise<Plan> {
  return engine.transact(async (tx) => {
    const change = new PlanChange(tx, await tx.require(keys.plan(id)));
    await step(change);
    change.finish(true);
    return change.plan;
  });
}

export function removePlanRecords(tx: Transaction, { id, nodes, scopes, host }: Plan): void {
  tx.write(keys.plan(id), undefined);
  for (const node of nodes) tx.delete(keys.task(id, node.id));
  for (const scope of scopes) tx.unindex(keys.plans(scope), id);
  tx.removeMember(keys.livePlans(host), id);
  tx.delete(keys.planLog(id));
}
