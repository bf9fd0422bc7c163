import { once } from 'node:events';
import { existsSync, watch } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { countSharedArrival } from './journal.ts';
import { ask, choiceBlock } from './questions.ts';
import type { Reply } from './reply.ts';
import { AUTH_REQUIRED, INTERNAL_ERROR, INVALID_PARAMS, RpcError } from './rpc.ts';
import { argumentOf, type Directive, type DirectiveName, type Script, splitOnce } from './script.ts';
import type { Session } from './session.ts';
import type { Steers } from './steers.ts';
import { becomeStubborn } from './stubborn.ts';
import { edit, shell, showTool, write } from './tools.ts';

/** The counts that a script dictates. The others are estimated. */
export interface Tokens {
  input?: number;
  cached?: number;
  output?: number;
  context?: number;
  /** The turn's cost in dollars. */
  cost?: number;
}

export interface ScriptedAction extends Directive {
  session: Session;
  script: Script;
  steers: Steers;
  /** The message that began this turn. */
  message: string;
  reply: Reply;
  signal: AbortSignal;
  tokens: Tokens;
  /** How often this directive has stopped the script before. */
  reached: number;
}

const FAILURES = new Map<string, [code: number, message: string]>([
  ['500', [INTERNAL_ERROR, '500 The mock service had an internal error']],
  ['401', [AUTH_REQUIRED, '401 The mock is not logged in']],
  ['429', [INTERNAL_ERROR, '429 The mock hit its rate limit']],
  ['billing', [INTERNAL_ERROR, "402 The mock's credit balance is too low"]],
  ['offline', [INTERNAL_ERROR, 'Unable to connect to the mock service (ENETUNREACH)']],
  ['overloaded', [INTERNAL_ERROR, '529 The mock service is overloaded']],
  ['invalid', [INVALID_PARAMS, '400 The mock rejected the request']],
]);
const FLOOD_LINE = `${'x'.repeat(63)}\n`;

/** Each gives what it adds to the reply. */
export const DIRECTIVES: Record<
  DirectiveName,
  (step: ScriptedAction) => string | undefined | Promise<string | undefined>
> = {
  say: ({ argument }) => argument,
  sleep: (step) => sleep(numberAt(step, 0), undefined, { signal: step.signal }),
  wait: ({ argument, session, signal }) => fileAppears(resolve(session.cwd, argument.trim()), signal),
  write,
  edit,
  shell,
  tool: showTool,
  async progress(step) {
    const { argument, session, steers, signal } = step;
    const [intervalMs, line] = [numberAt(step, 0), argument.replace(/^\s*\d+\s*/, '')];
    const steersBefore = steers.taken;
    for (let count = 1; steers.taken === steersBefore; count++) {
      session.say(`${line.replaceAll('#', String(count))}\n\n`);
      await sleep(intervalMs, undefined, { signal });
    }
    return undefined;
  },
  ask,
  choice: choiceBlock,
  history({ session }) {
    const prompts = session.journal.read().flatMap((happening) => (happening.event === 'prompt' ? happening.text : []));
    return prompts.slice(0, -1).join('\n') || '(no earlier prompts)';
  },
  instructions: ({ session }) => session.instructions || '(no instructions)',
  env: ({ argument }) => process.env[argument.trim()] ?? '(unset)',
  cwd: () => process.cwd(),
  async flood(step) {
    const chunk = FLOOD_LINE.repeat(1024);
    for (let left = numberAt(step, 0); left > 0 && !step.signal.aborted; left -= chunk.length) {
      step.session.say(chunk.slice(0, left));
      await (process.stdout.writableNeedDrain ? once(process.stdout, 'drain') : new Promise(setImmediate));
    }
    return undefined;
  },
  empty: () => undefined,
  usage(step) {
    Object.assign(step.tokens, { input: numberAt(step, 0), cached: numberAt(step, 1), output: numberAt(step, 2) });
  },
  cost(step) {
    if (!/^\d{1,6}(\.\d+)?$/.test(step.argument.trim())) throw misuse(step, 'an amount of dollars, such as 0.25');
    step.tokens.cost = Number(step.argument);
  },
  context(step) {
    step.tokens.context = numberAt(step, 0);
    step.session.window = numberAt(step, 1);
    step.session.reportSize(step.tokens.context);
  },
  compact({ session, tokens }) {
    tokens.context = Math.ceil((tokens.context ?? session.journal.tokens) / 10);
    session.update('compaction_update', { compactionId: crypto.randomUUID(), status: 'completed' });
  },
  stubborn: () => void becomeStubborn(),
  defer({ steers }) {
    steers.isDeferring = true;
  },
  // These two do nothing in their own turn. They say how to read a later message from Squad.
  repair: () => undefined,
  takeover: () => undefined,
  fail(given) {
    const [argument, wording] = splitOnce(given.argument, '|');
    const step = { ...given, argument };
    const failure = FAILURES.get(wordsOf(step)[0] ?? '');
    if (!failure) throw misuse(step, `one of ${[...FAILURES.keys()].join(', ')}`);
    const [code, message] = failure;
    if (strikes(step)) throw new RpcError(code, wording || message);
  },
  limit(step) {
    const message = `429 The mock hit its rate limit. Try again in ${numberAt(step, 0)}ms`;
    if (strikes(step)) throw new RpcError(INTERNAL_ERROR, message);
  },
  crash(step) {
    if (strikes(step)) process.kill(process.pid, 'SIGKILL');
  },
};

function wordsOf({ argument }: ScriptedAction): string[] {
  return argument.trim().split(/\s+/);
}

function misuse({ name }: ScriptedAction, needs: string): RpcError {
  return new RpcError(INVALID_PARAMS, `The mock's [${name}] takes ${needs}`);
}

function numberAt(step: ScriptedAction, index: number): number {
  const word = wordsOf(step)[index] ?? '';
  if (!/^\d{1,9}$/.test(word)) throw misuse(step, `a whole number of up to nine digits as argument ${index + 1}`);
  return Number(word);
}

/** Whether a failing directive fails this time. The count is saved first, since the process may not survive. */
function strikes(step: ScriptedAction): boolean {
  const times = /^x(\d+)$/.exec(wordsOf(step).at(-1) ?? '')?.[1];
  if (times !== undefined && timesReached(step) >= Number(times)) return false;
  step.session.journal.record({ event: 'reached' });
  return true;
}

/** A request with `[takeover NAME]` counts across conversations, so that `x2` fails on two CLIs and not on a third. */
function timesReached({ script, reached }: ScriptedAction): number {
  const name = argumentOf(script, 'takeover');
  return name === undefined ? reached : countSharedArrival(`${name} ${script.outputs.length}`);
}

function fileAppears(file: string, signal: AbortSignal): Promise<undefined> {
  let directory = dirname(file);
  while (!existsSync(directory)) directory = dirname(directory);
  return new Promise((done, fail) => {
    const watcher = watch(directory, { signal, recursive: directory !== dirname(file) }, look).on('error', fail);
    function look() {
      if (!existsSync(file)) return;
      watcher.close();
      done(undefined);
    }
    look();
  });
}
