import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import stripAnsi from 'strip-ansi';
import { within } from '../../adapters/process/within.ts';
import { hideSecrets, OutputTail } from '../../adapters/secrets/hide.ts';
import type { CommandRun } from '../../engine/model/index.ts';
import { endTree, TREE_VARIABLE } from '../processes/tree.ts';
import { WorkClock } from '../processes/work-clock.ts';

/** The end of the output, where test runners put their summary. */
const OUTPUT_CHARS = 8000;
/** Its start, where the first error is. */
const START_CHARS = 4_000_000;
/** The cut may have halved a secret, which could then not be known for one. */
const UNSAFE_END_CHARS = 20_000;
const DRAIN_MS = 500;
const NOT_RUNNABLE = [126, 127];

export interface ShellPlace {
  cwd: string;
  env: Record<string, string>;
  /** Marks all that the command starts, which is ended with it. */
  marker: string;
  /** The words that start it inside a sandbox. */
  wrapper: string[];
  onOutput(text: string, stream: 'stdout' | 'stderr'): void;
}

/**
 * Runs a command that the user wrote, with no input. It is ended at `limitMs`, or after `stallMs` without output.
 * `whole` is all that a failure printed, as far as that is kept.
 */
export async function runShell(
  command: string,
  { cwd, env, marker, wrapper, onOutput }: ShellPlace,
  { limitMs, stallMs = limitMs }: { limitMs: number; stallMs?: number },
): Promise<Omit<CommandRun, 'commit'> & { whole: string }> {
  const [started_at, began] = [new Date().toISOString(), performance.now()];
  const [program = '', ...args] = [...wrapper, '/bin/sh', '-c', '--', command];
  const child = spawn(program, args, {
    cwd,
    env: { CI: '1', ...env, PWD: cwd, [TREE_VARIABLE]: marker },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = new OutputTail(OUTPUT_CHARS, env);
  let start = '';
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output.add(text);
      if (start.length <= START_CHARS) start += text;
      silence.reset();
      onOutput(text, name);
    });
  }
  let timed_out: true | undefined;
  const stopClocks = () => {
    clock.stop();
    silence.stop();
  };
  const timeOut = () => {
    stopClocks();
    timed_out = true;
    void endTree(marker);
  };
  const [clock, silence] = [new WorkClock(limitMs, timeOut), new WorkClock(stallMs, timeOut)];
  const closed = once(child, 'close').catch(() => {});
  const [code, signal] = await once(child, 'exit').catch((error) => {
    output.add(error.message);
    return [NOT_RUNNABLE[0]];
  });
  stopClocks();
  // A command that something else killed gets the number that a shell would show.
  const exit_code = signal && !timed_out ? 128 + constants.signals[signal as NodeJS.Signals] : code;
  const duration_ms = Math.round(performance.now() - began);
  // A server that a test left running would hold its port against the next check.
  await endTree(marker);
  await within(DRAIN_MS, closed);
  const result = exit_code === 0 && !timed_out ? 'pass' : NOT_RUNNABLE.includes(exit_code) ? 'could_not_run' : 'fail';
  return {
    command,
    result,
    exit_code,
    timed_out,
    started_at,
    duration_ms,
    output: output.text,
    whole: result === 'pass' ? '' : wholeOutput(start, output.text, env),
  };
}

function wholeOutput(start: string, end: string, env: Record<string, string>): string {
  const hidden = hideSecrets(stripAnsi(start), env);
  if (start.length <= START_CHARS) return hidden;
  return `${hidden.slice(0, -UNSAFE_END_CHARS)}\n[squad] The middle of the output is left out.\n${end}`;
}
