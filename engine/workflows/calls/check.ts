/** Turns a script's call into a request that is known to be well formed. */

import { z } from 'zod';
import { argumentNamed, asNames, checkPrompt, list, SquadError, shortText } from '../../base/index.ts';
import { commandText } from '../../commands/index.ts';
import {
  type PlanSpec,
  type Program,
  planSchema,
  type ScriptCall,
  type StepOutcome,
  type Thrown,
} from '../../model/index.ts';
import { withPlace } from '../source/place.ts';
import { type OptionsOf, readArgument, readDuration, readOptions, readSchemaOption } from './options.ts';

/** A message to a subagent, with what its reply must be. */
export interface TurnCall {
  prompt: string;
  options: OptionsOf<'send'>;
  schema?: string;
}

export type CheckedCall =
  /** `subagent` only opens a conversation, and has no turn. */
  | { kind: 'agent' | 'send' | 'subagent'; who: OptionsOf<'subagent'>; turn?: TurnCall }
  | ({ kind: 'sh'; command: string } & OptionsOf<'sh'>)
  | ({ kind: 'ask'; question: string } & OptionsOf<'ask'>)
  | { kind: 'sleep'; ms: number }
  | { kind: 'plan'; spec: PlanSpec }
  | { kind: 'workflow'; ref: string }
  | ({ kind: 'apply' } & OptionsOf<'apply'>)
  | { kind: 'step' }
  | { kind: 'clis'; names?: string[] }
  | { kind: 'diff' }
  | { kind: 'discard' };

/** Throws the refusal of a call that is not. What it passes over goes into `notices`. */
export async function checkCall(call: ScriptCall, notices: string[]): Promise<CheckedCall> {
  const { form } = call;
  const ofHandle = () => readOptions('subagent', call.handle?.options ?? {}, form, notices);
  const turnOf = async (given: unknown, options: OptionsOf<'send'>): Promise<TurnCall> => {
    const prompt = readArgument('The prompt', z.string(), given);
    checkPrompt(prompt);
    return { prompt, options, schema: await readSchemaOption(options, form) };
  };
  switch (call.kind) {
    case 'agent': {
      const options = readOptions('agent', call.options, form, notices);
      return { kind: 'agent', who: options, turn: await turnOf(call.prompt, options) };
    }
    case 'send':
      return {
        kind: 'send',
        who: ofHandle(),
        turn: await turnOf(call.prompt, readOptions('send', call.options, form, notices)),
      };
    case 'subagent':
      return { kind: 'subagent', who: ofHandle() };
    case 'sh':
      return {
        kind: 'sh',
        command: readArgument('sh()', commandText, call.command),
        ...readOptions('sh', call.options, form, notices),
      };
    case 'ask': {
      const question = readArgument('ask()', z.string().trim().min(1), call.question);
      return { kind: 'ask', question, ...readOptions('ask', call.options, form, notices) };
    }
    case 'sleep':
      return { kind: 'sleep', ms: readDuration(call.duration) };
    case 'plan':
      return { kind: 'plan', spec: readArgument('plan()', planSchema, call.spec) };
    case 'apply':
      return { kind: 'apply', ...readOptions('apply', call.options, form, notices) };
    case 'clis': {
      const given = readArgument('clis()', list(shortText).optional(), call.names);
      return { kind: 'clis', names: given?.flatMap((names) => asNames(names) as string[]) };
    }
    case 'workflow':
      return { kind: 'workflow', ref: call.ref };
    default:
      return { kind: call.kind };
  }
}

/** The outcome of a step that Squad has refused. Any other error is not the step's, and is thrown again. */
export function refusedBy(error: unknown): StepOutcome {
  if (!(error instanceof SquadError) || error.code === 'store_unavailable') throw error;
  return { error: { code: error.code, message: error.message, hint: error.hint, is_refusal: true } };
}

/** The outcome of a `step` whose function has ended. */
export function outcomeOfFunction(
  { json, thrown }: { json?: string; thrown?: Thrown },
  programs: Map<string, Program>,
): StepOutcome {
  if (!thrown) return { json };
  return { error: { code: 'workflow_failed', message: withPlace(thrown, programs), hint: 'Remove the cause.' } };
}

export const UNANSWERED: StepOutcome = {
  error: { code: 'send_timeout', message: 'Nobody answered in time.', hint: 'Give the question a longer timeout.' },
};

export function tooManyAgents(most: number): SquadError {
  return new SquadError(
    'budget_exceeded',
    `The run has made ${most.toLocaleString('en')} agent calls, which is its limit.`,
    `A rerun may make as many again. For more at once, a person gives ${argumentNamed('max_agents')} or sets limits.workflow_agents.`,
  );
}
