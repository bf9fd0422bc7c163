import { styleText } from 'node:util';
import type { Environment } from '../../engine/base/index.ts';

export type Tone = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan' | 'inverse';
export type Line = { text: string; tone?: Tone };
export type Paint = (tone: Tone | undefined, text: string) => string;

export function isTerminal(stream: { isTTY?: boolean }, env: Environment): boolean {
  return stream.isTTY === true && env.TERM !== 'dumb';
}

export function painter(stream: { isTTY?: boolean }, env: Environment): Paint {
  if (!isTerminal(stream, env) || env.NO_COLOR) return (_tone, text) => text;
  return (tone, text) => (tone && text ? styleText(tone, text, { validateStream: false }) : text);
}

const STATE_TONES: Record<string, Tone> = {
  completed: 'green',
  ready: 'green',
  running: 'cyan',
  starting: 'cyan',
  delayed: 'yellow',
  parked: 'yellow',
  choice_requested: 'yellow',
  native_cli_blocked: 'yellow',
  done: 'green',
  pass: 'green',
  in_progress: 'cyan',
  needs_review: 'yellow',
  could_not_run: 'yellow',
  blocked: 'red',
  fail: 'red',
  warn: 'yellow',
  block: 'red',
  failed: 'red',
  timeout: 'red',
  cancelled: 'dim',
  closed: 'dim',
};

export function toneOfState(state: string): Tone | undefined {
  return STATE_TONES[state];
}
