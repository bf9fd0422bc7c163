/** A turn with checks is complete only once they pass. A failure goes back to its subagent, a few times at most. */

import { z } from 'zod';
import { argumentNamed, keepsZero, type Problem, SquadError } from '../base/index.ts';
import type { Caller } from './caller.ts';
import { conflictFaults, runFaults, runOutputs, trimmed } from './check-runs.ts';
import { HOW_TO_RESOLVE } from './conflicts.ts';
import type { TurnJob } from './job-kinds.ts';
import type { Checked } from './run.ts';
import type { Subagent } from './subagent.ts';
import type { CommandRun, WorktreeCommand } from './worktree-command.ts';

export const MAX_ROUNDS = 10;
const MAX_CHECKS = 10;
const USUAL_ROUNDS = 3;

export interface TurnChecks {
  commands: string[];
  /** How often a failed check may be sent back for repair, and how often one has been. */
  rounds: number;
  used: number;
  /** The commands came in a tool call or over HTTP, so the user may never have read them. */
  is_unread?: true;
  /** The results of the latest round. */
  runs?: CommandRun[];
  /** Why the work is back with its subagent. */
  faults?: string[];
}

export const checkOptions = {
  checks: z
    .array(z.string().trim().min(1).max(10_000))
    .max(MAX_CHECKS)
    .optional()
    .describe('Commands that must pass afterwards'),
  rounds: keepsZero(z.int().nonnegative().max(MAX_ROUNDS)).optional().describe('Repairs of failed checks. Default: 3'),
};

export function checksOf(
  caller: Caller,
  { checks = [], rounds }: { checks?: string[]; rounds?: number },
): TurnChecks | undefined {
  if (checks.length > 0)
    return { commands: checks, rounds: rounds ?? USUAL_ROUNDS, used: 0, is_unread: caller.isPerson ? undefined : true };
  // Only a person is refused for `rounds` without checks, since a model fills in numbers that it has no use for.
  if (rounds === undefined || !caller.isPerson) return undefined;
  throw new SquadError(
    'validation_error',
    `${argumentNamed('rounds')} counts the repairs of a failed check, and there is no check.`,
    `Add ${argumentNamed('checks')}.`,
  );
}

export function checksCommandOf({ checks, settings }: TurnJob): WorktreeCommand | undefined {
  return (
    checks && { type: 'check', commands: checks.commands, commandMs: settings.timeout_ms, isUnread: checks.is_unread }
  );
}

/**
 * The checks that were last asked of these turns, with their latest runs. The turn that resolves a conflict has a list
 * of its own, which is empty and does not count.
 */
export function standingChecksOf({ worktree }: Pick<Subagent, 'worktree'>, turns: TurnJob[]) {
  const asked = turns.flatMap(({ checks }) => (checks?.commands.length ? checks : []));
  const latest = asked.at(-1);
  const runs = asked.findLast((checks) => checks.runs?.length)?.runs ?? [];
  const outdated = worktree !== undefined && runs.some(({ commit }) => commit !== worktree.head);
  return latest && { commands: latest.commands, rounds: latest.rounds, runs, outdated };
}

/** The checks of a turn that has begun and has not run them. */
export function checksNotRun({ checks, started_at }: TurnJob): string[] {
  return started_at && checks && !checks.runs?.length ? checks.commands : [];
}

/** Gives the text that announces the checks with the request, so that the subagent can run them first. */
export function checksAnnounced({ commands }: TurnChecks): string {
  if (commands.length === 0) return '';
  return `When you have finished, Squad runs these checks, which must pass:\n${commands.map((command) => `- ${command}`).join('\n')}`;
}

export function repairRequest({ faults = [], runs = [], commands }: TurnChecks): string {
  return [
    "[squad] Squad's checks did not pass. Mend the cause, and do not weaken a check:",
    ...faults.map((fault) => `- ${fault}`),
    ...(commands.length === 0 ? [HOW_TO_RESOLVE] : runOutputs(runs)),
    'Then give your final reply again, for the whole request.',
  ].join('\n');
}

/** Notes what the checks found, and says what follows. */
export function judgeTurn(
  { alias, writes_in }: TurnJob,
  checks: TurnChecks,
  checked: Checked | undefined,
): 'pass' | 'repair' | Problem {
  const failure = (message: string, hint: string): Problem => ({
    code: 'check_failed',
    message,
    hint: `${hint} What it changed stays changed.`,
  });
  checks.faults = undefined;
  if (!checked || 'refused' in checked)
    return failure(
      `The checks of "${alias}" were not run: ${checked?.refused ?? 'its keeper is of an older release'}.`,
      'Remove the cause, and retry the job.',
    );
  checks.runs = trimmed(checked.runs);
  const faults = [...conflictFaults(checked), ...runFaults(checked.runs)];
  if (faults.length === 0) return 'pass';
  // A check that could not be started says nothing about the work, so the subagent has nothing to mend.
  if (checked.unresolved.length === 0 && !checked.runs.some(({ result }) => result === 'fail'))
    return failure(faults.join(' '), 'Correct the command, or install what it needs.');
  if (!writes_in) return failure(faults.join(' '), `"${alias}" is read-only, so it was not asked to mend that.`);
  if (checks.used >= checks.rounds) {
    const tries = checks.used > 0 ? ` It was sent back ${checks.used === 1 ? 'once' : `${checks.used} times`}.` : '';
    return failure(
      `${faults.join(' ')}${tries}`,
      `Send "${alias}" a hint with the same checks, or retry the job for more rounds.`,
    );
  }
  checks.used++;
  checks.faults = faults;
  return 'repair';
}
