/** A program that takes its prompt on its command line, and whose turn is over when it exits. */
import type { Listener, Place, TurnResult } from '../common/adapter.ts';
import { CliFailure } from '../common/failure.ts';
import { Bridge, type Policy } from './bridge.ts';
import { textOf } from './lines.ts';
import { SCROLLBACK_ROWS } from './screen.ts';
import { TerminalProcess } from './terminal.ts';

/** Linux takes 128 KiB in one argument. */
const ARGUMENT_BYTES = 120_000;

/** A prompt as an argument, which no program will take for a flag, a command of its own or a file of arguments. */
export function asArgument(text: string): string {
  if (Buffer.byteLength(text) > ARGUMENT_BYTES) {
    const message = `a prompt on a command line can have at most ${ARGUMENT_BYTES} bytes`;
    throw new CliFailure({ kind: 'input_too_large', message });
  }
  return text.replaceAll('\0', '').replace(/^[-/@]/, ' $&');
}

export async function runToExit(place: Place, listener: Listener, policy: Policy, signal: AbortSignal) {
  const terminal = await TerminalProcess.start(place);
  try {
    await new Bridge(terminal, listener, policy).follow(signal);
    return resultOf(terminal, textOf(terminal.screen.withScrollback().lines), listener);
  } finally {
    await terminal.stop();
  }
}

export function resultOf({ screen, failure }: TerminalProcess, reply: string, listener: Listener): TurnResult {
  if (reply) listener.event({ type: 'text', text: reply });
  if (screen.hasLostRows) {
    listener.event({ type: 'notice', text: `The reply has only the last ${SCROLLBACK_ROWS} rows of the output.` });
  }
  return failure ? { end: 'failed', failure } : { end: 'completed', reply };
}
