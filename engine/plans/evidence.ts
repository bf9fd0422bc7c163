/** Turns what Squad's own checks found into a task's evidence: a verdict and a list of faults. */
import { listed } from '../../adapters/text/text.ts';
import { type Problem, stepTo } from '../base/index.ts';
import {
  type CheckResult,
  CONFLICT_NOTE,
  conflictFaults,
  type Evidence,
  type Findings,
  type Integration,
  runFaults,
  type TaskSpec,
  trimmed,
} from '../model/index.ts';
import { keys } from '../store/index.ts';
import { LISTED_FILES, type Recording } from '../turns/index.ts';
import { outsideScope } from './scope.ts';

const named = (paths: string[]) => listed(paths, 20);

export function judge(
  { scope, expect_changes }: TaskSpec,
  { commit, tree, base, changed, unresolved, nested, submodules = [], runs }: Findings,
): Evidence {
  const outside = outsideScope(
    scope,
    changed.filter(({ path }) => !path.endsWith(CONFLICT_NOTE)),
  );
  const wrong = [
    changed.length + submodules.length === 0 &&
      expect_changes &&
      'Nothing was changed, and this task expects a change.',
    changed.length > 0 &&
      !expect_changes &&
      `This task is to change nothing, but changed ${named(changed.map(({ path }) => path))}.`,
    outside.length > 0 &&
      `These changes are outside the scope (${scope.join(', ') || 'the repository'}): ${named(outside)}.`,
    ...conflictFaults({ unresolved }),
    submodules.length > 0 && `These submodules were changed, which Squad cannot carry: ${named(submodules)}.`,
    nested.length > 0 &&
      `These folders have a .git of their own, so their files cannot be committed: ${named(nested)}.`,
  ].filter((fault) => fault !== false);
  const has = (verdict: CheckResult) => runs.some(({ result }) => result === verdict);
  return {
    result: wrong.length > 0 || has('fail') ? 'fail' : has('could_not_run') ? 'could_not_run' : 'pass',
    faults: [...wrong, ...runFaults(runs)],
    commit,
    tree,
    base,
    changed_files: changed.slice(0, LISTED_FILES).map(({ path }) => path),
    outside_scope: outside.slice(0, LISTED_FILES),
    checks: trimmed(runs),
  };
}

export function integrationFaults(integration: Integration): string[] {
  if (integration.outcome === 'conflict')
    return [`It conflicts with work that was accepted before it, in ${named(integration.files)}.`];
  if (integration.outcome === 'changed') return ['Its worktree has changed since it was checked.'];
  return integration.outcome === 'merged'
    ? []
    : runFaults(integration.runs).map((fault) => `Together with the work accepted before it, ${fault}`);
}

/** Stores what a check or a merge found under its job's id. Returns the job's error if it did not pass. */
export async function keepFindings(
  { tx, subagent, job }: Recording,
  result: Findings | Integration,
): Promise<Problem | undefined> {
  const { plan_id = '', task_id = '' } = subagent.task ?? {};
  const kept = 'outcome' in result ? result : judge((await tx.store.require(keys.task(plan_id, task_id))).spec, result);
  tx.set(keys.text(job.id), JSON.stringify(kept));
  const faults = 'outcome' in kept ? integrationFaults(kept) : kept.faults;
  return faults.length > 0
    ? {
        code: 'check_failed',
        message: faults.join(' '),
        hint: `${stepTo('plans.list')} shows what became of the task.`,
      }
    : undefined;
}
