import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { Home, inWords, MAX_RUN_STEPS, messageOf, SquadError, shown, textInWords } from '../engine/base/index.ts';
import { variablesOf } from '../engine/config/index.ts';
import type { Step, StepOutcome } from '../engine/model/index.ts';
import { readOutput } from '../engine/turns/index.ts';
import { type CheckedCall, findWorkflow, rehearse, UNANSWERED } from '../engine/workflows/index.ts';
import { ports } from '../workers/ports.ts';
import { COMMAND_WORDING } from './wording.ts';

/** Lets users test their own workflows: the real script, with scripted steps and skipped time. It needs no Redis and no CLI. */

export interface TestedStep {
  id: string;
  kind: string;
  label: string;
  phase?: string;
  state: 'completed' | 'failed' | 'cancelled';
  /** Its whole prompt, command or question. */
  text?: string;
}

type Answer<Value> = Value | undefined | Promise<Value | undefined>;

/** Each function gives a step's result, or undefined for a made-up one. A throw makes the step fail. */
export interface TestOptions {
  args?: unknown;
  /** Where the workflow is looked up and runs. Default: this process's directory. */
  cwd?: string;
  /** What `Date` begins at. Default: now. */
  now?: Date;
  /** For `agent()` and `send()`. It gives text, or an object that must fit the call's schema. Null fails it. */
  agent?(prompt: string, options: Record<string, unknown>): Answer<unknown>;
  sh?(command: string): Answer<{ code?: number; stdout?: string; stderr?: string }>;
  /** Null leaves the question unanswered, so that its timeout passes. */
  ask?(question: string, options: string[]): Answer<string | null>;
  /** Without a result, the step's own function runs. */
  step?(name: string): Answer<unknown>;
  /** For `plan()` and `clis()`, and for a subagent's `diff()`, `apply()` and `discard()`. */
  other?(kind: string, label: string): Answer<unknown>;
}

export interface TestResult {
  state: 'completed' | 'failed';
  output: unknown;
  error?: { code: string; message: string };
  steps: TestedStep[];
  log: string[];
  /** The time that its sleeps would have taken. */
  skipped_ms: number;
}

const OPTION_NAMES = ['args', 'cwd', 'now', 'agent', 'sh', 'ask', 'step', 'other'];

/** `workflow` is a name, a path or a file's URL. */
export async function testWorkflow(workflow: string | URL, options: TestOptions = {}): Promise<TestResult> {
  const unknown = Object.keys(options).find((key) => !OPTION_NAMES.includes(key));
  if (unknown)
    throw new TypeError(`testWorkflow() has no option ${shown(unknown)}. It takes ${OPTION_NAMES.join(', ')}.`);
  const host = { home: Home.of(process.env), ports };
  const asker = { cwd: resolve(options.cwd ?? '.'), env: process.env };
  try {
    const { program } = await findWorkflow(host, asker, workflow instanceof URL ? fileURLToPath(workflow) : workflow);
    const { problem, output, steps, lines, skippedMs } = await rehearse(host, {
      program,
      children: new Map(),
      args: JSON.stringify(options.args),
      seed: 'test',
      clock_start: options.now?.getTime() ?? Date.now(),
      // The test itself runs unconfined, and the workflow is its user's own.
      place: { cwd: asker.cwd, env: variablesOf(process.env), level: 'full' },
      asker,
      maxAgents: MAX_RUN_STEPS,
      answer: (call, step) => scripted(options, call, step),
    });
    return {
      state: problem ? 'failed' : 'completed',
      output,
      error: problem && inWords({ code: problem.code, message: problem.message }, COMMAND_WORDING),
      steps: steps.map(({ id, kind, label, phase, state, text }) => ({
        id,
        kind,
        label,
        phase,
        state: state === 'running' ? 'cancelled' : state,
        text,
      })),
      log: lines,
      skipped_ms: skippedMs,
    };
  } catch (error) {
    if (!(error instanceof SquadError)) throw error;
    throw new SquadError(error.code, error.message, textInWords(error.hint, COMMAND_WORDING));
  }
}

async function scripted(options: TestOptions, call: CheckedCall, { label }: Step): Promise<StepOutcome | undefined> {
  let value: unknown;
  try {
    value = await valueFor(options, call, label);
  } catch (error) {
    return { error: { code: 'cli_failed', message: messageOf(error), hint: '' } };
  }
  if (value === undefined) return undefined;
  if (call.kind === 'ask' && value === null) return UNANSWERED;
  if (call.kind === 'sh') {
    const result = z.strictObject({
      code: z.int().default(0),
      stdout: z.string().default(''),
      stderr: z.string().default(''),
    });
    const { data } = result.safeParse(value);
    if (!data)
      throw new TypeError(`The sh of testWorkflow() must give { code, stdout, stderr }, not ${JSON.stringify(value)}.`);
    return { json: JSON.stringify(data) };
  }
  if (!('who' in call)) return { json: JSON.stringify(value) };
  if (value === null) return { error: { code: 'cli_failed', message: 'The scripted agent gave null.', hint: '' } };
  const reply = typeof value === 'string' ? value : JSON.stringify(value);
  const read = call.turn?.schema ? await readOutput(reply, call.turn.schema) : { output: reply };
  if ('output' in read) return { json: JSON.stringify(read.output) };
  return {
    error: { code: 'output_invalid', message: `The scripted reply does not fit the schema: ${read.faults}.`, hint: '' },
  };
}

function valueFor(options: TestOptions, call: CheckedCall, label: string): unknown {
  if ('who' in call) return call.turn && options.agent?.(call.turn.prompt, { ...call.who, ...call.turn.options });
  if (call.kind === 'sh') return options.sh?.(call.command);
  if (call.kind === 'ask') return options.ask?.(call.question, call.options);
  return call.kind === 'step' ? options.step?.(label) : options.other?.(call.kind, label);
}
