/** What Squad's own checks found, and what that comes to. */
import type { Recording } from '../attempts/record.ts';
import type { Problem } from '../errors.ts';
import { keys } from '../store/keys.ts';
import { LISTED_FILES } from '../worktrees/record.ts';
import type { CommandRun, Findings, Integration } from '../worktrees/worktree.ts';
import { outsideScope } from './scope.ts';
import type { TaskSpec } from './spec.ts';

export type Verdict = CommandRun['result'];

export interface Evidence {
  result: Verdict;
  /** Why it is no pass, a sentence each. */
  faults: string[];
  commit: string;
  tree: string;
  base: string;
  changed_files: string[];
  outside_scope: string[];
  checks: CommandRun[];
  /** The plan's checks, on the combination. */
  integration?: CommandRun[];
}

const NAMED_PATHS = 20;
const PASSED_OUTPUT_CHARS = 1000;

function named(paths: string[]): string {
  return (
    paths.slice(0, NAMED_PATHS).join(', ') +
    (paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : '')
  );
}

function runFaults(runs: CommandRun[]): string[] {
  return runs.flatMap(({ command, result, exit_code, timed_out }) => {
    if (result === 'could_not_run') return [`\`${command}\` could not be run (exit ${exit_code}).`];
    return result === 'fail' ? [`\`${command}\` ${timed_out ? 'ran out of time' : `failed (exit ${exit_code})`}.`] : [];
  });
}

/** The output of those that did not pass, for the subagent that is to mend them. */
export function runOutputs(runs: CommandRun[]): string[] {
  return runs
    .filter(({ result }) => result !== 'pass')
    .map(({ command, output }) => `Output of \`${command}\`:\n${output}`);
}

export function trimmed(runs: CommandRun[]): CommandRun[] {
  return runs.map((run) => (run.result === 'pass' ? { ...run, output: run.output.slice(-PASSED_OUTPUT_CHARS) } : run));
}

export function judge(
  { scope, expect_changes }: TaskSpec,
  { commit, tree, base, changed, unresolved, nested, runs }: Findings,
): Evidence {
  const outside = outsideScope(scope, changed);
  const wrong = [
    changed.length === 0 && expect_changes && 'Nothing was changed, and this task expects a change.',
    changed.length > 0 &&
      !expect_changes &&
      `This task is to change nothing, but changed ${named(changed.map(({ path }) => path))}.`,
    outside.length > 0 &&
      `These changes are outside the scope (${scope.join(', ') || 'the repository'}): ${named(outside)}.`,
    unresolved.length > 0 && `These files still have conflict markers: ${named(unresolved)}.`,
    nested.length > 0 &&
      `These folders have a .git of their own, so their files cannot be committed: ${named(nested)}.`,
  ].filter((fault) => fault !== false);
  const has = (verdict: Verdict) => runs.some(({ result }) => result === verdict);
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

/** Stores a chore's result under its job's id. Gives the job's error if the result is no pass. */
export async function keepFindings(
  { tx, job }: Recording,
  result: Findings | Integration,
): Promise<Problem | undefined> {
  const { plan_id = '', task_id = '' } = job.task ?? {};
  const kept = 'outcome' in result ? result : judge((await tx.store.require(keys.task(plan_id, task_id))).spec, result);
  tx.command('SET', keys.text(job.id), JSON.stringify(kept));
  const faults = 'outcome' in kept ? integrationFaults(kept) : kept.faults;
  return faults.length > 0
    ? { code: 'check_failed', message: faults.join(' '), hint: '`squad tasks ls` shows what became of the task.' }
    : undefined;
}
