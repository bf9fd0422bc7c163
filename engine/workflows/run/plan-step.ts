/** The step `plan()`. A run has plans of its own, which only its reruns share. */

import { listed } from '../../../adapters/text/text.ts';
import { repositoryOf, SquadError, stepTo } from '../../base/index.ts';
import { type Engine, sessionUsage } from '../../core/index.ts';
import {
  type Budget,
  type Caller,
  NO_USAGE,
  overrun,
  type PlanSpec,
  planId,
  remainder,
  repositoryScope,
  type Step,
  usageSince,
  type WorkflowJob,
} from '../../model/index.ts';
import {
  addPlan,
  awaitRest,
  freePlanName,
  PlanNameTaken,
  planWithoutFile,
  reopenStopped,
  STEER,
} from '../../plans/index.ts';
import { keys } from '../../store/index.ts';
import type { Effect } from './effects.ts';
import { runUsage } from './records.ts';

/** The plan's id, and what it had spent before this step. */
type PlanFacts = Pick<Step, 'plan_id' | 'usage'>;

interface PlanCall {
  spec: PlanSpec;
  /** The step, if an earlier play had begun it. */
  resumed?: Step;
  /** Stores the step. That comes before the plan is added, so that a cancel finds it. */
  begin(facts: PlanFacts): Promise<unknown>;
}

/** Adds the plan, unless an earlier play has. */
export async function startPlan(
  engine: Engine,
  caller: Caller,
  run: WorkflowJob,
  call: PlanCall,
): Promise<{ facts: PlanFacts; notices: string[] }> {
  const { spec, resumed } = call;
  const origin = { id: run.session_id, name: spec.plan };
  const [own] = await engine.store.newest(keys.plans(repositoryScope(run.cwd)), keys.plan, {
    limit: 1,
    where: ({ made_by }) => made_by?.id === origin.id && made_by.name === origin.name,
  });
  const name = own?.name ?? (await freePlanName(engine, run.cwd, spec.plan));
  const usage = resumed ? resumed.usage : own && (await sessionUsage(engine.store, own.session_id));
  const facts = { plan_id: planId(run.host, repositoryOf(run.cwd), name), usage };
  const notices = name === spec.plan ? [] : [`There is a plan called ${spec.plan} already, so this run's is ${name}.`];
  const ids = spec.tasks.map(({ id }) => id);
  if (resumed && own && ids.every((id) => own.nodes.some((node) => node.id === id))) return { facts, notices };

  const budget = await budgetFor(engine, run, spec, usage);
  if (own && run.retry_of) await reopenStopped(engine, own, ids, run.created_at);
  await call.begin(facts);
  const value = { ...spec, plan: name, budget, defaults: { ...(run.cli && { cli: run.cli }), ...spec.defaults } };
  try {
    const added = await addPlan(engine, caller, planWithoutFile(value, 'Correct the call.', 'plan(): '), {
      madeBy: origin,
    });
    return { facts, notices: [...notices, ...added.notices] };
  } catch (error) {
    if (error instanceof PlanNameTaken) return startPlan(engine, caller, run, call);
    throw error;
  }
}

/** The plan's own budget, held to what is left of the run's. A plan's budget counts what it has `spent` before. */
async function budgetFor(
  engine: Engine,
  run: WorkflowJob,
  spec: PlanSpec,
  spent = NO_USAGE,
): Promise<Budget | undefined> {
  const usage = await runUsage(engine.store, run);
  const used = overrun(usage, run.budget);
  if (used) throw new SquadError('budget_exceeded', `The run has used ${used}.`, 'Give it a larger budget.');
  const left = remainder(run.budget, usage);
  const least = (own: number | undefined, ofRun: number | undefined, before = 0) =>
    ofRun === undefined ? own : Math.min(ofRun + before, own ?? Number.POSITIVE_INFINITY);
  const cost_usd = least(spec.budget?.cost_usd, left.cost_usd, spent.cost_usd);
  const tokens = least(spec.budget?.tokens, left.tokens, spent.input_tokens + spent.output_tokens);
  return (cost_usd ?? tokens) === undefined ? undefined : { cost_usd, tokens };
}

/** Waits until nothing more of a plan can run, and gives its tasks. `step.usage` is what the plan had spent before. */
export async function awaitPlan(engine: Engine, step: Step, signal: AbortSignal): Promise<Effect> {
  const { id, name, nodes, session_id } = await awaitRest(engine, step.plan_id ?? '', { signal });
  const tasks = await Promise.all(
    nodes.map(async (node) => {
      const { spec, report, blocker } = await engine.store.require(keys.task(id, node.id));
      return {
        plan: name,
        id: node.id,
        title: spec.title,
        status: node.status,
        summary: report?.summary,
        blocker: blocker?.reason,
      };
    }),
  );
  const open = tasks.filter(({ status }) => status !== 'done').map((task) => `${task.id} (${task.status})`);
  const see = stepTo('plans.show', { plan: name });
  return {
    outcome: { json: JSON.stringify(tasks), is_unwell: open.length > 0 },
    notices: open.length > 0 ? [`The plan ${name} has tasks that are not done: ${listed(open, 5)}. See ${see}.`] : [],
    usage: usageSince(await sessionUsage(engine.store, session_id), step.usage ?? NO_USAGE),
  };
}

export async function cancelPlan(engine: Engine, caller: Caller, run: WorkflowJob, { plan_id }: Step): Promise<void> {
  const plan = plan_id && (await engine.store.read(keys.plan(plan_id)));
  if (plan && plan.made_by?.id === run.session_id) await STEER.cancel(engine, caller, plan);
}
