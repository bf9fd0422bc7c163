import { z } from 'zod';
import { isMap, listFaults } from '../../../engine/base/index.ts';
import { FUNCTIONS_PACKAGE, type StepRequest, stepName } from '../../../engine/model/index.ts';
import { hashOfContent } from './branch.ts';
import type { Options, PreparedCall, ProgramScope } from './scope.ts';
import { taggedCommand } from './tagged-command.ts';

/** The functions that give work to subagents, and `sh`. */

/** The failures that a script is thrown, as in Claude Code. Any other gives it null. */
const THROWN_IN_SCRIPTS = ['output_invalid', 'budget_exceeded'];

/** Makes a call, alone or in its conversation's line. */
type Maker = (request: StepRequest, label: unknown) => PreparedCall & { result: Promise<unknown> };

export function agentFunctions(scope: ProgramScope) {
  const alone: Maker = (request, label) => {
    const prepared = scope.prepare(request, label);
    return { ...prepared, result: scope.resultOf(prepared) };
  };
  return {
    agent: (prompt: unknown, options?: unknown) => turn(scope, alone, 'agent', prompt, options),
    sh: (command: unknown, ...rest: unknown[]) => shell(scope, alone, command, rest),
    subagent: (options?: unknown) => handleFor(scope, scope.optionsOf('subagent', options)),
  };
}

async function turn(scope: ProgramScope, make: Maker, kind: 'agent' | 'send', prompt: unknown, given: unknown) {
  const options = scope.optionsOf(kind, given);
  const { schema } = options;
  const typed = isMap(schema) && '_zod' in schema ? (schema as unknown as z.ZodType) : undefined;
  if (typed) options.schema = { ...z.toJSONSchema(typed, { io: 'input' }), $schema: undefined };
  else if (isMap(schema) && 'safeParse' in schema)
    throw new scope.realm.TypeError(`The schema is of an older zod. Import z from '${FUNCTIONS_PACKAGE}'.`);
  const { result, call, error: atCall } = make({ kind, prompt, options }, prompt);
  try {
    const value = await result;
    const checked = typed && (await z.safeParseAsync(typed, value));
    if (!checked || checked.success) return checked ? checked.data : value;
    // A refinement is code, which the JSON Schema that the agent was held to cannot say.
    scope.execution.reject(call.id);
    const message = `The reply of ${stepName(call)} does not fit its schema: ${listFaults(checked.error.issues, () => '')}`;
    throw Object.assign(atCall, { name: 'StepError', message, code: 'output_invalid', hint: '', step: call.id });
  } catch (error) {
    const { code = '', isRefusal } = error as { code?: string; isRefusal?: boolean };
    if (scope.form === 'module' || isRefusal !== false || THROWN_IN_SCRIPTS.includes(code)) throw error;
    scope.execution.unheeded.push(scope.execution.describe(error));
    return null;
  }
}

async function shell(scope: ProgramScope, make: Maker, given: unknown, rest: unknown[]) {
  const isTagged = Array.isArray(given) && 'raw' in given;
  const command = isTagged ? taggedCommand(scope, given as unknown as TemplateStringsArray, rest) : given;
  return make({ kind: 'sh', command, options: isTagged ? {} : scope.optionsOf('sh', rest[0]) }, command).result;
}

/** One conversation. Its calls run one at a time, and the id of each depends on all those before it. */
function handleFor(scope: ProgramScope, { label: ownLabel, phase: ownPhase, ...options }: Options) {
  const { branch } = scope.execution.here;
  let history = hashOfContent(options.key === undefined ? options : { key: options.key });
  const id = branch.idFor('subagent', `handle ${history}`);
  const copy = JSON.parse(JSON.stringify(options));
  let line: Promise<unknown> | undefined;
  /** Without a label or an alias, this names the conversation in steps that have no words of their own. */
  let firstMessage: unknown;

  const inLine: Maker = (request, label) => {
    // Only a message can start the subagent by itself.
    const opening =
      !line && !['send', 'subagent'].includes(request.kind) ? inLine({ kind: 'subagent' }, 'start').result : undefined;
    const isChore = !['send', 'sh'].includes(request.kind);
    if (request.kind === 'send') firstMessage ??= label;
    const whose = ownLabel ?? (isChore ? (options.alias ?? firstMessage) : undefined);
    const named = whose === undefined ? label : isChore ? whose : `${whose}: ${label}`;
    const prepared = scope.prepare(request, named, history, branch.branch(id));
    prepared.call.handle = { id, options: copy, isNew: !line };
    if (ownPhase !== undefined && !('options' in request && request.options.phase))
      prepared.call.phase = String(ownPhase);
    history = prepared.call.content;
    const make = () => scope.resultOf(prepared);
    const result = (opening ?? line)?.then(make) ?? make();
    line = result.catch(() => {});
    return { ...prepared, result };
  };
  return {
    send: (prompt: unknown, given?: unknown) => turn(scope, inLine, 'send', prompt, given),
    sh: (command: unknown, ...rest: unknown[]) => shell(scope, inLine, command, rest),
    diff: async () => inLine({ kind: 'diff' }, 'diff').result,
    apply: async (given?: unknown) =>
      inLine({ kind: 'apply', options: scope.optionsOf('apply', given) }, 'apply').result,
    discard: async () => void (line && (await inLine({ kind: 'discard' }, 'discard').result)),
  };
}
