/** Describes the results of checks in words, for a subagent or a person. */
import { listed } from '../../adapters/text/text.ts';
import { CONFLICT_NOTE } from './conflicts.ts';
import type { CommandRun, Findings } from './worktree-command.ts';

const PASSED_OUTPUT_CHARS = 1000;

export function runFaults(runs: CommandRun[]): string[] {
  return runs.flatMap(({ command, result, exit_code, timed_out }) => {
    if (result === 'could_not_run') return [`\`${command}\` could not be run (exit ${exit_code}).`];
    return result === 'fail' ? [`\`${command}\` ${timed_out ? 'ran out of time' : `failed (exit ${exit_code})`}.`] : [];
  });
}

export function conflictFaults({ unresolved }: Pick<Findings, 'unresolved'>): string[] {
  const [notes, marked] = [true, false].map((isNote) =>
    unresolved.filter((path) => path.endsWith(CONFLICT_NOTE) === isNote),
  );
  return [
    ...(marked?.length ? [`These files still have conflict markers: ${listed(marked, 20)}.`] : []),
    ...(notes?.length ? [`These notes tell of conflicts that are still to be settled: ${listed(notes, 20)}.`] : []),
  ];
}

/** Gives the output of the checks that did not pass, for the subagent that is to mend them. */
export function runOutputs(runs: CommandRun[]): string[] {
  return runs
    .filter(({ result }) => result !== 'pass')
    .map(({ command, output, first_error, log }) =>
      [
        ...(log && first_error ? [`The first error of \`${command}\`:\n${first_error}\n`] : []),
        `${log ? 'The end of the output' : 'Output'} of \`${command}\`:\n${output}`,
        ...(log ? [`All of it is in ${log}`] : []),
      ].join('\n'),
    );
}

export function trimmed(runs: CommandRun[]): CommandRun[] {
  return runs.map((run) => (run.result === 'pass' ? { ...run, output: run.output.slice(-PASSED_OUTPUT_CHARS) } : run));
}
