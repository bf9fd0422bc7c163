/** The coordinator's actions on a whole plan: sync, pause, resume, cancel and remove. */

import { listed } from '../../adapters/text/text.ts';
import { messageOf, SquadError, stepTo } from '../base/index.ts';
import { removeSubagentFiles } from '../config/index.ts';
import { CANCEL_WAIT_MS, type Engine } from '../core/index.ts';
import {
  type Caller,
  leftBehind,
  type Plan,
  type PlanAction,
  resultBranch,
  type Worktree,
  waitOptionsOf,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import { acceptClose, ifNotSaved, wayBack } from '../turns/index.ts';
import { changePlan, removePlanRecords, SQUAD } from './change.ts';
import { DECIDE } from './decisions.ts';
import { actorOf } from './find.ts';
import { isMerging, resultRecordOf, settleResult, siteOf, UNCHECKED_NOTICE } from './result.ts';
import { isLive, mergedDependents, runningStep } from './schedule.ts';
import { watchPlan } from './wait.ts';

/** The result of an action. `summary` says in a sentence what was done. */
type Outcome = { plan: Plan; summary: string; notices?: string[] };
type Steer = (engine: Engine, caller: Caller, plan: Plan) => Promise<Outcome>;

const WITH_ITS_PLAN = 'its plan was cancelled';

export const STEER: Record<PlanAction, Steer> = { sync, pause: setPaused(true), resume: setPaused(false), cancel, rm };

async function sync(engine: Engine, caller: Caller, found: Plan): Promise<Outcome> {
  const { plan } = await settleResult(engine, caller, found, { ontoHead: true });
  const commit = plan.origin.slice(0, 12);
  if (plan.origin === found.origin)
    return { plan, summary: `${plan.name} builds on your last commit, ${commit}, already.` };
  const notices = plan.checks.length > 0 && plan.head !== plan.base ? [UNCHECKED_NOTICE] : [];
  return { plan, summary: `${plan.name} now builds on ${commit}.`, notices };
}

function setPaused(paused: boolean): Steer {
  return async (engine, caller, found) => {
    const plan = await changePlan(engine, found.id, (change) => {
      if (Boolean(change.plan.paused) === paused) return;
      change.plan.paused = paused || undefined;
      change.log({ actor: actorOf(caller), kind: 'plan', summary: paused ? 'paused' : 'resumed' });
    });
    if (!paused) return { plan, summary: `${plan.name} goes on.` };
    const busy = plan.nodes.filter((node) => node.busy).map(({ id }) => id);
    const notices = busy.length > 0 ? [`These finish the step that they are in: ${busy.join(', ')}.`] : [];
    return {
      plan,
      summary: `${plan.name} starts nothing new until ${stepTo('plans.steer', { plan: plan.name, action: 'resume' })}.`,
      notices,
    };
  };
}

/** Cancels a plan's unfinished tasks. What is merged stays, and a merge that is under way may finish. */
async function cancel(engine: Engine, caller: Caller, found: Plan): Promise<Outcome> {
  const [cancelled, blocked] = [new Set<string>(), new Set<string>()];
  const cancelOpen = () =>
    changePlan(engine, found.id, async (change) => {
      for (const node of change.plan.nodes) {
        if (node.status === 'done' || node.status === 'cancelled' || runningStep(node) === 'integrate') continue;
        // Cancelling one that was reopened would take its earlier work from under those that were merged after it.
        const isBuiltOn = mergedDependents(change.plan, node.id).length > 0;
        await DECIDE[isBuiltOn ? 'block' : 'cancel'](change, await change.entry(node), actorOf(caller), WITH_ITS_PLAN);
        (isBuiltOn ? blocked : cancelled).add(node.id);
      }
    });
  const first = await cancelOpen();
  const isStill = ({ nodes }: Plan) =>
    !nodes.some(({ busy, status }) => busy && ['cancelled', 'blocked'].includes(status));
  // A merge that fails sends its task back to work, so cancel again once it has ended.
  if (isMerging(first))
    await watchPlan(engine, found.id, (now) => !isMerging(now), waitOptionsOf(caller)).then(cancelOpen);
  const stopped = await watchPlan(engine, found.id, isStill, waitOptionsOf(caller, CANCEL_WAIT_MS));
  const news = [
    cancelled.size > 0 && `Cancelled ${[...cancelled].join(', ')}.`,
    blocked.size > 0 && `Blocked ${[...blocked].join(', ')}, whose earlier work stays since merged tasks build on it.`,
  ];
  const summary = news.filter(Boolean).join(' ') || `${found.name} has no unfinished task.`;
  if (found.host !== engine.host) return { plan: stopped, summary };
  // A cancelled task that had been reopened still has earlier work in the result, which is taken out here.
  return settleResult(engine, caller, stopped).then(
    ({ plan }) => ({ plan, summary }),
    (error) => ({ plan: stopped, summary, notices: [messageOf(error)] }),
  );
}

/** Removes a plan, which frees its name and its branch. Its work can be recovered until its session is pruned. */
async function rm(engine: Engine, caller: Caller, plan: Plan): Promise<Outcome> {
  const { git } = engine.ports;
  const site = siteOf(engine, caller, plan);
  const branch = resultBranch(plan);
  const running = () =>
    new SquadError(
      'validation_error',
      `${plan.name} is still running.`,
      `Run ${stepTo('plans.steer', { plan: plan.name, action: 'cancel' })} first.`,
    );
  if (isLive(plan)) throw running();
  const tip = await git.placeResult(site, resultRecordOf(plan));
  await git.keepCommit(site, plan.session_id, tip);
  const unmerged = await engine.transact(async (tx) => {
    const stored = await tx.require(keys.plan(plan.id));
    if (isLive(stored) || stored.head !== plan.head) throw running();
    removePlanRecords(tx, stored);
    tx.emit({ type: 'plan', plan_id: plan.id, session_id: plan.session_id });
    (await tx.require(keys.session(plan.session_id))).keeps_commits = true;
    const ways: string[] = [];
    for (const id of await tx.store.ids(keys.subagents(plan.session_id))) {
      const subagent = await tx.require(keys.subagent(id));
      const { worktree } = subagent;
      // The link to the task is cut, because a new plan of the same name would have the same id.
      subagent.task = undefined;
      if (!worktree || worktree.fate) continue;
      ways.push(...waysBackTo(subagent.alias, worktree));
      worktree.fate = 'discarded';
      await acceptClose(tx, subagent);
    }
    return ways;
  });
  removeSubagentFiles(engine.home, plan.id);
  const isRemoved = await git.removeResult(site, branch, tip);
  const committed = (plan.absorbed ?? []).map(
    (commit) => `Part of its work is in your own commits up to ${commit.slice(0, 12)}.`,
  );
  const ofResult = isRemoved
    ? tip !== plan.base && `To get its result back: git branch restored-${plan.name} ${tip}`
    : `${branch} stays, since it is in use.`;
  return {
    plan,
    summary: `Removed ${plan.name}.`,
    notices: [...(ofResult ? [ofResult] : []), ...unmerged, ...committed],
  };
}

/** Reopens those of these tasks that Squad had blocked by that time, or that were stopped with their whole plan. */
export function reopenStopped(engine: Engine, { id }: Plan, taskIds: string[], before: number): Promise<Plan> {
  return changePlan(engine, id, async (change) => {
    for (const node of change.plan.nodes) {
      if (!taskIds.includes(node.id) || node.busy || !['blocked', 'cancelled'].includes(node.status)) continue;
      const entry = await change.entry(node);
      const last = entry.task.history.at(-1);
      if (last && last.at < before && (last.actor === SQUAD || last.note === WITH_ITS_PLAN))
        await DECIDE.reopen(change, entry, SQUAD);
    }
  });
}

function waysBackTo(alias: string, worktree: Worktree): string[] {
  const { head, applied, changed_files, save_error, unsaved, path } = worktree;
  const isUnmerged = save_error || (head !== applied && changed_files.length > 0);
  return [
    ...(isUnmerged ? [`To get the unmerged work of ${alias} back: ${wayBack(worktree)}`] : []),
    ...ifNotSaved(worktree),
    ...(unsaved ? [`Only ${path} has these, until it is pruned: ${listed(leftBehind(unsaved), 10)}.`] : []),
  ];
}
