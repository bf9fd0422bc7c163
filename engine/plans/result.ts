/** Changes a plan's result branch other than by a merge: takes tasks out, or moves it onto a newer commit. */

import { listed } from '../../adapters/text/text.ts';
import { SquadError } from '../base/index.ts';
import { variablesOf } from '../config/index.ts';
import type { Engine } from '../core/index.ts';
import {
  type Caller,
  type GitPlace,
  type Plan,
  type ResultBranch,
  type ResultChange,
  type Rewritten,
  resultBranch,
  waitOptionsOf,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import { PlanChange } from './change.ts';
import { actorOf, taskStep } from './find.ts';
import { runningStep } from './schedule.ts';
import { watchPlan } from './wait.ts';

export const UNCHECKED_NOTICE = "The plan's checks have not run on the result as it is now. They do at its next merge.";

export function siteOf(engine: Engine, caller: Caller, { name, host, repository }: Plan): GitPlace {
  if (host === engine.host) return { repository, env: variablesOf(caller.env) };
  throw new SquadError('validation_error', `The plan ${name} lives on ${host}.`, 'Run the command there.');
}

export function resultRecordOf(plan: Plan): ResultBranch {
  const { origin, base, head, replaced, applied, committed, absorbed } = plan;
  return { branch: resultBranch(plan), origin, base, head, replaced, applied, committed, absorbed };
}

export const isMerging = ({ nodes }: Plan) => nodes.some((node) => runningStep(node) === 'integrate');

interface Change {
  /** The tasks to take out, besides those that are cancelled. */
  without?: string[];
  ontoHead?: boolean;
  /** A further change to the plan, which is stored in the same transaction. */
  also?(change: PlanChange): Promise<void>;
}

/**
 * Brings the plan's record and its result branch into line, and makes the change. `tip` is the result afterwards. The
 * record is written first, and whoever finds the branch still at `replaced` moves it, so a crash loses nothing.
 */
export async function settleResult(
  engine: Engine,
  caller: Caller,
  found: Plan,
  { without = [], ontoHead, also }: Change = {},
) {
  const site = siteOf(engine, caller, found);
  const { git } = engine.ports;
  for (let seen = found; ; ) {
    const made = await git.rewriteResult(site, resultRecordOf(seen), {
      ...(await tasksOf(engine, seen, without)),
      ontoHead,
    });
    if ('stuck' in made) throw misfit(seen, made, ontoHead);
    const { tip, removed, wasMovedBack, ...result } = made;
    const isRewritten = result.head !== tip || result.base !== seen.base;
    if (isRewritten) await git.keepCommit(site, seen.session_id, tip);
    const plan = await engine.transact(async (tx) => {
      const change = new PlanChange(tx, await tx.require(keys.plan(found.id)));
      const { plan } = change;
      const isCurrent = plan.head === seen.head && plan.applied === seen.applied && !isMerging(plan);
      if (isRewritten && !isCurrent) return undefined;
      if (isRewritten) (await tx.require(keys.session(plan.session_id))).keeps_commits = true;
      if (isRewritten || (isCurrent && !wasMovedBack && tip !== plan.head)) {
        Object.assign(plan, result, { replaced: result.head === tip ? undefined : tip });
        const news = [
          removed.length > 0 && `took ${removed.join(', ')} out of the result`,
          result.base !== seen.base && `moved the result onto ${result.origin.slice(0, 12)}`,
        ].filter(Boolean);
        const summary = isRewritten ? `${news.join('; ')}; it was ${tip}` : 'added commits to the result branch';
        change.log({ actor: actorOf(caller), kind: 'plan', summary, revision: plan.head });
      }
      await also?.(change);
      change.finish(true);
      return plan;
    });
    if (plan) return { plan: await moveBranch(engine, site, plan), tip: result.head, removed, wasMovedBack };
    seen = await watchPlan(engine, found.id, (now) => !isMerging(now), {
      ...waitOptionsOf(caller),
      onAccepted: undefined,
    });
    if (isMerging(seen))
      throw new SquadError('validation_error', `A task of ${seen.name} is being merged.`, 'Try again after that.');
  }
}

async function tasksOf({ store }: Engine, { id, nodes }: Plan, leaving: string[]): Promise<ResultChange> {
  const having = (wanted: string) => nodes.filter(({ status }) => status === wanted).map((node) => node.id);
  const without = [...having('cancelled'), ...leaving];
  const done = without.length > 0 ? await store.readAll(having('done').map((task) => keys.task(id, task))) : [];
  const changes = done.flatMap(({ spec, evidence }) =>
    evidence ? { task: spec.id, from: evidence.base, to: evidence.commit, subject: spec.title } : [],
  );
  const isLeaving = ({ task }: { task: string }) => leaving.includes(task);
  return { without, dropped: changes.find(isLeaving), kept: changes.filter((change) => !isLeaving(change)) };
}

async function moveBranch(engine: Engine, site: GitPlace, plan: Plan): Promise<Plan> {
  if (!plan.replaced) return plan;
  await engine.ports.git.placeResult(site, resultRecordOf(plan));
  return engine.transact(async (tx) => {
    const stored = await tx.require(keys.plan(plan.id));
    if (stored.replaced === plan.replaced) stored.replaced = undefined;
    return stored;
  });
}

function misfit({ name }: Plan, { stuck, task, conflicts }: Extract<Rewritten, { stuck: string }>, ontoHead = false) {
  const what = task ? `the work of ${name}:${task}` : `the commit "${stuck}"`;
  const cause = ontoHead ? 'conflicts with your newer commits' : 'builds on the work that is to be taken out';
  const way = task
    ? `Take it out with ${taskStep('drop', `${name}:${task}`)} and try again. ${taskStep('reopen', `${name}:${task}`)} then does it anew.`
    : 'Change the result branch with git instead.';
  return new SquadError(
    'apply_conflict',
    `The result stays as it is, because ${what} ${cause}, in ${listed(conflicts)}.`,
    way,
  );
}
