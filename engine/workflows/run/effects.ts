/** The steps that the run's own processor carries out. Each may be done again after a crash, and then changes nothing more. */

import type { Usage } from '../../../adapters/common/adapter.ts';
import { type Fault, listFaults, repositoryOf, SquadError } from '../../base/index.ts';
import { awaitJob, CANCEL_WAIT_MS, type Engine, sessionUsage } from '../../core/index.ts';
import {
  type Caller,
  fairDiff,
  NO_USAGE,
  overrun,
  type PlanSpec,
  planId,
  remainder,
  type Step,
  type StepOutcome,
  usageSince,
  type WorkflowJob,
} from '../../model/index.ts';
import { addPlan, awaitRest, STEER } from '../../plans/index.ts';
import { keys } from '../../store/index.ts';
import { acceptClose, applyChanges, type WorktreeOwner, worktreePlaceOf } from '../../turns/index.ts';
import type { OptionsOf } from '../calls/options.ts';
import { runUsage } from './records.ts';

/** How much of a diff a script is given. It leaves room for a few of them in one prompt. */
const DIFF_CHARS = 200_000;

/** A step's outcome, with what the run should know besides. */
export interface Effect {
  outcome: StepOutcome;
  notices?: string[];
  /** What was spent outside the run's session. */
  usage?: Usage;
}

export async function diffStep(engine: Engine, caller: Caller, owner: WorktreeOwner): Promise<Effect> {
  const site = worktreePlaceOf(engine, caller, owner);
  const { diff, files } = await engine.ports.git.lookAtWork(site, owner.worktree.base);
  const shown = diff.length > DIFF_CHARS ? fairDiff(diff, DIFF_CHARS).text : diff;
  return { outcome: { json: JSON.stringify({ diff: shown, changed_files: files }) } };
}

export async function applyStep(
  engine: Engine,
  caller: Caller,
  owner: WorktreeOwner,
  { commit, message }: OptionsOf<'apply'>,
): Promise<Effect> {
  const { changed_files, notices } = await applyChanges(engine, caller, owner, commit, message);
  // A crash may have come after the files were applied, and the script must hear the same as without one.
  const site = worktreePlaceOf(engine, caller, owner);
  const { files } =
    changed_files.length > 0 ? { files: changed_files } : await engine.ports.git.lookAtWork(site, owner.worktree.base);
  return { outcome: { json: JSON.stringify({ changed_files: files }) }, notices };
}

export async function discardStep(engine: Engine, { subagent_id }: Step, signal: AbortSignal): Promise<Effect> {
  const closing = await engine.transact(async (tx) => {
    const subagent = subagent_id && (await tx.read(keys.subagent(subagent_id)));
    if (!subagent) return undefined;
    if (subagent.worktree) subagent.worktree.fate = 'discarded';
    return acceptClose(tx, subagent);
  });
  if (closing) await awaitJob(engine, closing, { timeoutMs: CANCEL_WAIT_MS, signal });
  return { outcome: {} };
}

/** Adds the plan, unless `isResumed` finds that done. It is held to what is left of the run's budget. */
export async function addPlanOfStep(
  engine: Engine,
  caller: Caller,
  run: WorkflowJob,
  spec: PlanSpec,
  isResumed: boolean,
) {
  const stored = isResumed ? await engine.store.read(keys.plan(planIdOf(run, spec))) : undefined;
  if (stored && spec.tasks.every(({ id }) => stored.nodes.some((node) => node.id === id))) return [];
  const usage = await runUsage(engine.store, run);
  const used = overrun(usage, run.budget);
  if (used) throw new SquadError('budget_exceeded', `The run has used ${used}.`, 'Give it a larger budget.');
  const left = remainder(run.budget, usage);
  const least = (...limits: (number | undefined)[]) =>
    limits.filter((limit) => limit !== undefined).sort((a, b) => a - b)[0];
  const [cost_usd, tokens] = [least(left.cost_usd, spec.budget?.cost_usd), least(left.tokens, spec.budget?.tokens)];
  const budget = (cost_usd ?? tokens) === undefined ? undefined : { cost_usd, tokens };
  const value = { ...spec, budget, defaults: { ...(run.cli && { cli: run.cli }), ...spec.defaults } };
  const refusal = (faults: Fault[]) =>
    new SquadError(
      'validation_error',
      listFaults(faults, () => 'plan(): '),
      'Correct the call.',
    );
  return (await addPlan(engine, caller, { value, refusal })).notices;
}

export function planIdOf({ host, cwd }: WorkflowJob, spec: PlanSpec): string {
  return planId(host, repositoryOf(cwd), spec.plan);
}

/** Waits until nothing more of a plan can run, and gives its tasks. `step.usage` is what the plan had spent before. */
export async function planStep(engine: Engine, step: Step, signal: AbortSignal): Promise<Effect> {
  const { id, nodes, session_id } = await awaitRest(engine, step.plan_id ?? '', { signal });
  const tasks = await Promise.all(
    nodes.map(async (node) => {
      const { spec, report, blocker } = await engine.store.require(keys.task(id, node.id));
      return {
        id: node.id,
        title: spec.title,
        status: node.status,
        summary: report?.summary,
        blocker: blocker?.reason,
      };
    }),
  );
  return {
    outcome: { json: JSON.stringify(tasks), is_unwell: tasks.some(({ status }) => status !== 'done') },
    usage: usageSince(await sessionUsage(engine.store, session_id), step.usage ?? NO_USAGE),
  };
}

/** What a plan has spent, if there is one of that id. */
export async function planUsage({ store }: Engine, id: string): Promise<Usage | undefined> {
  const plan = await store.read(keys.plan(id));
  return plan && sessionUsage(store, plan.session_id);
}

export async function cancelPlanOfStep(engine: Engine, caller: Caller, { plan_id }: Step): Promise<void> {
  const plan = plan_id && (await engine.store.read(keys.plan(plan_id)));
  if (plan) await STEER.cancel(engine, caller, plan);
}
