import { listed } from '../../adapters/text/text.ts';
import { SquadError, stepTo } from '../base/index.ts';
import type { Engine } from '../core/index.ts';
import {
  type Applied,
  type Caller,
  leftBehind,
  type Plan,
  resultBranch,
  subjectFrom,
  type Task,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import { PlanChange } from './change.ts';
import { draftBody } from './draft-text.ts';
import { actorOf, taskStep } from './find.ts';
import { settleResult, siteOf } from './result.ts';

const OTHER_FILES = 'The checks ran together with local changes that are not on this branch.';

interface Shipped extends Pick<Applied, 'commits' | 'notices'> {
  status: 'applied' | 'nothing_to_apply' | 'draft_opened' | 'draft_updated';
  changed_files?: string[];
  url?: string;
  /** The fields to store on the plan. `summary` is the line for its log. */
  record: Partial<Plan>;
  summary: string;
}

/** Brings the result branch as it stands into the checkout, or with `draft_pr` into a draft pull request instead. */
export async function shipResult(
  engine: Engine,
  caller: Caller,
  found: Plan,
  args: { commit: boolean; draft_pr: boolean; head?: string },
) {
  if (args.commit && args.draft_pr)
    throw new SquadError(
      'validation_error',
      'A draft leaves your checkout as it is, so it commits nothing there.',
      'Ask for one of the two.',
    );
  const { plan, tip, wasMovedBack } = await settleResult(engine, caller, found);
  if (args.head && args.head !== tip) {
    const cause = `Nothing was applied, because the result of ${plan.name} has changed since you saw it.`;
    throw new SquadError('apply_conflict', cause, 'Look at its diff again.');
  }
  // An empty result is refused, unless work that was applied or pushed earlier may have to be taken back.
  if (tip === plan.base && !(args.draft_pr ? plan.drafted : (plan.applied ?? plan.absorbed)))
    throw new SquadError(
      'validation_error',
      `The plan ${plan.name} has no accepted changes yet.`,
      `See ${stepTo('plans.show', { plan: plan.name })}.`,
    );
  const tasks = await engine.store.readAll(plan.nodes.map(({ id }) => keys.task(plan.id, id)));
  const done = tasks.filter((_, index) => plan.nodes[index]?.status === 'done');
  const { record, summary, notices, ...shipped } = args.draft_pr
    ? await toDraft(engine, caller, plan, tip, done, subjectsOf(tasks))
    : await toCheckout(engine, caller, plan, tip, args.commit ? subjectsOf(tasks) : undefined);
  const after = await engine.transact(async (tx) => {
    const change = new PlanChange(tx, await tx.require(keys.plan(plan.id)));
    Object.assign(change.plan, record);
    change.log({ actor: actorOf(caller), kind: 'apply', summary, revision: tip });
    change.finish();
    return change.plan;
  });
  const moved = `${resultBranch(plan)} was moved, and lacks work that was accepted. It was taken as it stands.`;
  return {
    plan: after,
    ...shipped,
    unfinished: plan.nodes.filter(({ status }) => status !== 'done' && status !== 'cancelled').map(({ id }) => id),
    notices: [
      ...notices,
      ...(wasMovedBack ? [moved] : []),
      ...reopenedNotices(plan, tasks),
      ...(await leftBehindNotices(engine, done)),
    ],
  };
}

/** Makes commit subjects from the objectives of untitled tasks, whose ids would say nothing in a git history. */
function subjectsOf(tasks: Task[]): Record<string, string> {
  const untitled = tasks.filter(({ spec }) => spec.title === spec.id);
  return Object.fromEntries(untitled.map(({ spec }) => [spec.id, subjectFrom(spec.objective)]));
}

async function toCheckout(
  engine: Engine,
  caller: Caller,
  plan: Plan,
  head: string,
  subjects?: Record<string, string>,
): Promise<Shipped> {
  const { name, repository, base, applied, committed, absorbed } = plan;
  const work = { base, head, applied, committed, absorbed };
  const site = siteOf(engine, caller, plan);
  const done = await engine.ports.git.apply(
    engine.home,
    site,
    work,
    stepTo('plans.steer', { plan: name, action: 'sync' }),
    subjects && { subjects },
  );
  return {
    status: done.already ? 'nothing_to_apply' : 'applied',
    changed_files: done.files,
    commits: done.commits,
    notices: done.notices,
    record: { applied: head, committed: done.tip ? { head, as: done.tip, at: engine.now() } : committed },
    summary: `${done.commits?.length ? 'committed' : 'applied'} to ${repository}`,
  };
}

async function toDraft(
  engine: Engine,
  caller: Caller,
  plan: Plan,
  head: string,
  done: Task[],
  subjects: Record<string, string>,
): Promise<Shipped> {
  const { name, origin, base } = plan;
  const text = { title: name, body: draftBody(name, done, subjects), caveat: OTHER_FILES, subjects };
  const request = { origin, base, head, branch: `squad/${name}/pr`, pushed: plan.pushed, ...text };
  const { url, created, pushed, isOnOtherFiles } = await engine.ports.git.openDraft(
    siteOf(engine, caller, plan),
    request,
  );
  return {
    status: created ? 'draft_opened' : 'draft_updated',
    url,
    notices: isOnOtherFiles
      ? ['What you have not committed or pushed is left out of the draft, though the checks ran with it.']
      : [],
    record: { drafted: head, draft_url: url, pushed },
    summary: `pushed for the draft ${url}`,
  };
}

function reopenedNotices({ name, nodes }: Plan, tasks: Task[]): string[] {
  return nodes.flatMap(({ id, status }, index) => {
    const last = tasks[index]?.history.findLast((entry) => entry.status === 'done' || entry.status === 'cancelled');
    if (status === 'done' || last?.status !== 'done') return [];
    return `${id} was reopened, and its work that was accepted before is in the result. ${taskStep('drop', `${name}:${id}`)} takes that out.`;
  });
}

async function leftBehindNotices({ store }: Engine, done: Task[]): Promise<string[]> {
  const authors = await store.readAll(
    done.flatMap(({ subagent_id }) => (subagent_id ? [keys.subagent(subagent_id)] : [])),
  );
  return authors.flatMap(({ alias, worktree }) =>
    worktree?.unsaved && worktree.fate !== 'discarded'
      ? `${alias} also wrote files that no commit holds. They are in ${worktree.path}: ${listed(leftBehind(worktree.unsaved), 10)}.`
      : [],
  );
}
