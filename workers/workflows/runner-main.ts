import { Socket } from 'node:net';
import { Worker } from 'node:worker_threads';
import { programPath } from '../../adapters/common/programs.ts';
import { readJsonLines } from '../../adapters/process/lines.ts';
import type { ScriptEvent, ScriptOrder } from '../../engine/model/index.ts';
import { CHANNEL_FD, JOURNAL_FD, sayLastWords } from './last-words.ts';
import type { Execution } from './runtime/execution.ts';
import { StepJournal } from './runtime/journal.ts';
import { startScript } from './runtime/program.ts';

/** The process that executes one run's script. It has no state that a replay cannot rebuild, so it may be killed at any time. */

const BEAT_MS = 100;

// A trace must reach the script's own frames, however deep in a library something is thrown.
Error.stackTraceLimit = 30;

const beats = new Int32Array(new SharedArrayBuffer(4));
setInterval(() => Atomics.add(beats, 0, 1), BEAT_MS).unref();
new Worker(programPath('workflow-watchdog'), { workerData: beats.buffer, execArgv: [] }).unref();

const channel = new Socket({ fd: CHANNEL_FD });
let execution: Execution | undefined;

function post(events: ScriptEvent[]): void {
  if (events.length > 0) channel.write(events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  // With no order to wait for, only the script's own work keeps the process going. Without any, `beforeExit` comes.
  if (execution?.expectsOrders === false) channel.unref();
  else channel.ref();
}

readJsonLines<ScriptOrder>(channel, (order) => {
  if (order.type === 'start') execution = startScript(order, post, order.stored && new StepJournal(JOURNAL_FD));
  else execution?.obey(order);
});
// The worker has gone, and the next one starts the script again.
for (const event of ['end', 'error']) channel.on(event, () => process.kill(process.pid, 'SIGKILL'));

process.on('beforeExit', () =>
  execution?.stop(
    'The workflow waits for a promise that nothing will ever settle.',
    'Look for one that is never resolved.',
  ),
);
process.on('exit', () =>
  sayLastWords(
    { message: 'The workflow called process.exit().', hint: 'Return or throw instead.' },
    new Error().stack ?? '',
  ),
);
process.on('uncaughtException', (error) => execution?.fail(error));
process.on('unhandledRejection', (error, promise) => execution?.unawaited.set(promise, error));
process.on('rejectionHandled', (promise) => execution?.unawaited.delete(promise));
