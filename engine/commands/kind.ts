import { type ErrorCode, formatDuration, type Home, stepTo } from '../base/index.ts';
import { loadConfig, readEnvironment } from '../config/index.ts';
import {
  appendLog,
  closeAttempt,
  end,
  hostSlot,
  type JobKind,
  move,
  newAttempt,
  type Transaction,
  tryAgain,
} from '../core/index.ts';
import { addNotice, afterSetback, type CommandJob, type RunOutcome } from '../model/index.ts';
import { keys, type Store } from '../store/index.ts';
import { acceptCommand } from './accept.ts';

/** A shell command that runs in a keeper of its own. It is not run twice unless its job says that it may be. */
export const COMMAND: JobKind<CommandJob> = {
  slots: ({ host }) => [hostSlot(host)],

  async begin(tx, job) {
    // Whoever retried a job that came from a backup wants it run, whatever became of its last run.
    if (job.restored) Object.assign(job, { restored: undefined, attempt: undefined, runs: tx.now });
    if (job.attempt) return;
    job.has_begun = undefined;
    job.attempt = newAttempt(tx, ++job.runs);
  },

  async order({ home }, { id, command, cwd, level, settings }, { run }) {
    const permissions = { level, writable: writablePaths(home, cwd, id), mayDelegate: false };
    return { run, command, cwd, permissions, timeoutMs: settings.timeout_ms };
  },

  async record(tx, job, attempt, entries) {
    const log = entries.flatMap(({ worked: _, ...event }) =>
      event.type === 'text' || event.type === 'notice' ? [event] : [],
    );
    appendLog(tx, job, log);
    for (const entry of log) {
      if (entry.type === 'notice') addNotice(job, entry.text);
      else Object.assign(job.output, { events: job.output.events + 1, last_at: tx.now });
    }
    if (entries.some(({ type }) => type === 'delivery')) job.has_begun = true;
    const ending = entries.find((entry) => entry.type === 'ended');
    if (!ending) return;
    closeAttempt(tx, job, attempt, { end: ending.outcome.end });
    await settleCommand(tx, job, ending.outcome);
  },

  retry: (engine, caller, { id, command, cwd, level, rerun, session_id, settings }) =>
    acceptCommand(engine, caller, {
      command,
      cwd,
      profile: level,
      rerun,
      session_id,
      hard_timeout_ms: settings.timeout_ms,
      retry_of: id,
    }),
};

/** What a command printed. Both are empty until its run has ended. */
export async function commandOutput(store: Store, { id }: CommandJob): Promise<{ stdout: string; stderr: string }> {
  return JSON.parse((await store.text(id)) || '{"stdout":"","stderr":""}');
}

async function settleCommand(tx: Transaction, job: CommandJob, outcome: RunOutcome): Promise<void> {
  const fail = (code: ErrorCode, message: string, hint: string, how: 'fail' | 'expire' = 'fail') =>
    end({ tx, job }, how, '', { code, message, hint });
  const seeOutput = 'Read its stdout and stderr.';
  const printed = outcome.end === 'exited' ? outcome : 'printed' in outcome ? outcome.printed : undefined;
  // A run whose keeper died leaves none, and must not be given that of the run before.
  tx.set(keys.text(job.id), JSON.stringify({ stdout: printed?.stdout ?? '', stderr: printed?.stderr ?? '' }));

  if (outcome.end === 'exited') {
    const { code } = outcome;
    job.exit_code = code;
    return code === 0
      ? move(tx, job, 'complete')
      : fail('command_failed', `The command failed (exit ${code}).`, seeOutput);
  }
  if (outcome.end === 'cancelled' || job.cancel_requested) return end({ tx, job }, 'cancel', '');
  if (outcome.end === 'timeout')
    return fail(
      'send_timeout',
      `The command was ended after ${formatDuration(job.settings.timeout_ms)}.`,
      seeOutput,
      'expire',
    );
  if (outcome.end === 'broken')
    return fail(
      'command_failed',
      `The command was not run: ${outcome.message}`,
      'Remove the cause, and retry the job.',
    );

  const { setbacks, next } = afterSetback(job, { kind: 'lost_keeper' }, tx);
  job.setbacks = setbacks;
  if (next.action === 'retry' && (job.rerun || !job.has_begun))
    return tryAgain({ tx, job }, 'The command was cut off, and starts again.', next.at);
  const hint = `It may have done a part of its work. If it is safe to run twice, run ${stepTo('jobs.retry', { job_id: job.id })}.`;
  return fail('command_interrupted', 'The command was cut off by a crash or a stop, and was not run again.', hint);
}

/** The paths that the user has added to the sandbox. A config with a typo adds none, and must not stop the job. */
export function writablePaths(home: Home, cwd: string, jobId: string): string[] {
  try {
    return loadConfig(home, cwd, readEnvironment(home, jobId) ?? {}).config.sandbox.writable;
  } catch {
    return [];
  }
}
