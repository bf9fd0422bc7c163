import { listFaults, SquadError, stepTo } from '../base/index.ts';
import { loadConfig } from '../config/index.ts';
import { type Engine, senderOf } from '../core/index.ts';
import { type Caller, type Plan, type Task, type TaskAction, waitOptionsOf } from '../model/index.ts';
import { keys } from '../store/index.ts';
import { changePlan, type PlanChange, type TaskEntry } from './change.ts';
import { DECIDE, taskRefusal } from './decisions.ts';
import { defineTasks } from './define.ts';
import { savePlanEnvironment } from './environment.ts';
import { actorOf, findNode, findPlan, taskStep } from './find.ts';
import { settleResult, UNCHECKED_NOTICE } from './result.ts';
import { mergedDependents, runningStep } from './schedule.ts';
import { watchPlan } from './wait.ts';

interface Decision {
  plan: string;
  task: string;
  action: TaskAction;
  note?: string;
  /** The start of the commit that the coordinator has seen. Only `accept` takes it. */
  commit?: string;
  /** The CLI that goes on with the task. Only `reopen` takes it. */
  cli?: string;
  wait_ms?: number;
}

/** Carries out the coordinator's decision on a task, and waits until the task is merged or its job has stopped. */
export async function decideOnTask(engine: Engine, caller: Caller, decision: Decision) {
  const { plan: name, task: taskId, action, note, commit, cli, wait_ms } = decision;
  checkFits(action, { commit, cli });
  const found = await findPlan(engine, caller, name);
  const { id } = findNode(found, taskId);
  const known = await engine.store.require(keys.task(found.id, id));
  const followNewSpec = action === 'reopen' ? await prepareReopening(engine, caller, found, known, cli) : undefined;
  const decide = async (change: PlanChange) => {
    const entry = await change.entry(findNode(change.plan, id));
    if (entry.node.busy && runningStep(entry.node) === 'integrate' && action !== 'accept') {
      const hint = `Wait for that, or stop it with ${stepTo('jobs.cancel', { job_id: entry.node.busy.job_id })}.`;
      throw taskRefusal(change, entry, 'is being merged', hint);
    }
    if (commit) checkSeen(change, entry, commit);
    if (wasMerged(entry.task) !== wasMerged(known) && action !== 'accept')
      throw taskRefusal(change, entry, 'was merged just now', 'Try again.');
    await DECIDE[action](change, entry, actorOf(caller), note || undefined);
    followNewSpec?.(change, entry);
    change.plan.sender = senderOf(engine, caller) ?? change.plan.sender;
  };

  const notices: string[] = [];
  if ((action === 'cancel' || action === 'drop') && wasMerged(known)) {
    checkNothingBuildsOn(found, id);
    const { plan, removed } = await settleResult(engine, caller, found, { without: [id], also: decide });
    notices.push(...afterDropping(plan, removed.includes(id)));
  } else {
    await changePlan(engine, found.id, decide);
  }
  // An acceptance is not the last word: the merge and the plan's checks may still send the task back.
  const isSettled = (plan: Plan) => {
    const { step, busy, status } = findNode(plan, id);
    return action === 'accept'
      ? step !== 'integrate' || status === 'blocked'
      : !busy || status === 'in_progress' || status === 'todo';
  };
  const plan = await watchPlan(engine, found.id, isSettled, waitOptionsOf(caller, wait_ms));
  return { plan, id, notices };
}

const wasMerged = ({ history }: Task) => history.some(({ status }) => status === 'done');

function checkFits(action: TaskAction, given: { commit?: string; cli?: string }): void {
  const owner =
    given.commit && action !== 'accept' ? ['commit', 'accept'] : given.cli && action !== 'reopen' && ['cli', 'reopen'];
  if (owner) throw new SquadError('validation_error', `Only ${owner[1]} takes ${owner[0]}.`, 'Leave it out.');
}

function checkSeen(change: PlanChange, entry: TaskEntry, seen: string): void {
  const commit = entry.task.evidence?.commit;
  if (!commit || commit.startsWith(seen)) return;
  const hint = `Look at it again with ${taskStep('show', change.nameOf(entry.node))}.`;
  throw taskRefusal(
    change,
    entry,
    `is now at ${commit.slice(0, 12)}, not at ${seen.slice(0, 12)}, so it was not accepted`,
    hint,
  );
}

function checkNothingBuildsOn(plan: Plan, id: string): void {
  const { name } = plan;
  const merged = mergedDependents(plan, id);
  if (merged.length === 0) return;
  throw new SquadError(
    'validation_error',
    `${name}:${id} stays in the result, because these merged tasks depend on it: ${merged.map((node) => node.id).join(', ')}.`,
    `Drop those first, beginning with ${taskStep('drop', `${name}:${merged.at(-1)?.id}`)}.`,
  );
}

function afterDropping(plan: Plan, isRemoved: boolean): string[] {
  if (!isRemoved) return ['The result has none of its work.'];
  return [
    plan.applied &&
      `Your checkout may still have its work. ${stepTo('plans.apply', { plan: plan.name, commit: plan.committed !== undefined })} takes that out.`,
    plan.draft_url && `The draft has its work until ${stepTo('plans.apply', { plan: plan.name, draft_pr: true })}.`,
    plan.checks.length > 0 && plan.head !== plan.base && UNCHECKED_NOTICE,
  ].filter((notice) => typeof notice === 'string');
}

/**
 * Refreshes the plan's environment and result before a task is reopened, since the fix is often a new key, PATH or
 * commit on the result branch. Returns a function that hands the task to another CLI, if one is named.
 */
async function prepareReopening(engine: Engine, caller: Caller, plan: Plan, task: Task, cli?: string) {
  if (plan.host !== engine.host && !cli) return undefined;
  // A conflict is ignored here. It is reported when the result is applied, and must not keep a task from going on.
  await settleResult(engine, caller, plan).catch((error) => {
    if (!(error instanceof SquadError) || error.code !== 'apply_conflict') throw error;
  });
  const { config } = loadConfig(engine.home, plan.repository, caller.env);
  const texts = new Map<string, string>();
  const { level, is_granted } = task.worker.setup;
  const stage = {
    config,
    repository: plan.repository,
    texts,
    notices: [],
    granted: is_granted && caller.isPerson ? level : undefined,
  };
  // A model, an effort and a CLI's own profile mean nothing to another CLI. The level of a profile does.
  const profile = task.spec.profile || is_granted ? level : undefined;
  const spec = { ...task.spec, cli, model: undefined, effort: undefined, profile, reviewer: undefined };
  const refuse: Parameters<typeof defineTasks>[4] = (faults) =>
    new SquadError(
      'validation_error',
      listFaults(
        faults.map((fault) => ({ ...fault, path: ['cli'] })),
        () => '',
      ),
      '',
    );
  const definitions = cli ? await defineTasks(engine, caller, stage, [spec], refuse) : [];
  await savePlanEnvironment(engine, caller, config, plan, definitions);
  return ({ tx }: PlanChange, entry: TaskEntry) => {
    for (const [id, text] of texts) tx.set(keys.text(id), text);
    entry.task.worker = definitions[0]?.worker ?? entry.task.worker;
  };
}
