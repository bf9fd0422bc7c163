import { createRequire, isBuiltin } from 'node:module';
import { format } from 'node:util';
import { createContext, runInContext, runInThisContext } from 'node:vm';
import { z } from 'zod';
import { formatDuration, isMap, listFaults, validate } from '../../../engine/base/index.ts';
import {
  FUNCTIONS_PACKAGE,
  PHASE_MARK,
  PROGRAM_SCHEME,
  type Program,
  type ScriptEvent,
  type ScriptStart,
  type StepRequest,
} from '../../../engine/model/index.ts';
import { agentFunctions } from './agents.ts';
import { Execution } from './execution.ts';
import { flowFunctions } from './flow.ts';
import { recordedGlobals } from './globals.ts';
import type { StepJournal } from './journal.ts';
import { storableJson } from './json.ts';
import { ProgramScope, type Realm } from './scope.ts';

/** Executes a stored program with Squad's functions: as globals for a script, and as an import for a module. */

/** Thrown where a module's `input` does not take its arguments. */
class UnfitArguments extends TypeError {}

/** Starts the program of a run. All that follows goes through the execution. */
export function startScript(
  start: ScriptStart,
  post: (events: ScriptEvent[]) => void,
  journal?: StepJournal,
): Execution {
  const execution = new Execution(start, post, journal);
  execute(execution, start.program, start.args)
    .then((value) => execution.return(value))
    .catch((error) => {
      if (error instanceof UnfitArguments) execution.end(() => ({ how: 'refused', message: error.message }));
      else execution.fail(error);
    });
  return execution;
}

/** `parent` is the scope of the workflow that has called this one. */
async function execute(
  execution: Execution,
  program: Program,
  json: string | undefined,
  parent?: ProgramScope,
): Promise<unknown> {
  // The line before the code holds what is wrapped around it, so the code keeps its own numbers.
  const source = { filename: `${PROGRAM_SCHEME}${program.hash}`, lineOffset: -1 };
  const context =
    program.form === 'script'
      ? createContext(Object.create(null), { codeGeneration: { strings: false, wasm: false } })
      : undefined;
  const realm: Realm = context ? runInContext('({ Array, Date, Error, JSON, Math, TypeError })', context) : globalThis;
  const scope = new ProgramScope(execution, realm, program.form);
  scope.phase = parent?.phase;
  const args: unknown = json === undefined ? undefined : realm.JSON.parse(json);
  const [functions, globals] = [functionsOf(scope, args, parent !== undefined), recordedGlobals(scope)];
  if (context) {
    Object.assign(context, functions, globals);
    return runInContext(`(async function () { 'use strict';\n${program.code}\n})`, context, source)();
  }

  const wrapped = `(function ({ ${Object.keys(globals)} }) { return function (module, exports, require) { 'use strict';\n${program.code}\n} })`;
  const module = { exports: {} as { default?: unknown; input?: z.ZodType } };
  const supplied = { ...functions, z };
  runInThisContext(wrapped, source)(globals)(module, module.exports, (name: string) => {
    if (name === FUNCTIONS_PACKAGE) return supplied;
    if (isBuiltin(name)) return createRequire('/')(name);
    throw new Error(`${name} was not bundled with the workflow. Import it by a fixed name.`);
  });
  const { default: main, input } = module.exports;
  if (typeof main !== 'function') throw new TypeError(`The default export of ${program.name} is not a function.`);
  if (execution.start.only === 'describe')
    return input && z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  if (input) supplied.args = checked(program, input, args);
  return execution.start.only ? undefined : main(supplied.args);
}

/** Reads the arguments as Squad reads its own, so that `--arg rounds=3` is a number where `input` wants one. */
function checked({ name }: Program, input: z.ZodType, args: unknown): unknown {
  if (!('_zod' in input))
    throw new TypeError(`The input of ${name} must be a schema of z from '${FUNCTIONS_PACKAGE}'.`);
  const fields = input._zod.def.type === 'object' ? Object.keys((input as z.ZodObject).shape) : undefined;
  // Plain text is the first argument, as in `squad workflows run best-of "Fix the build"`.
  const given = fields?.[0] && typeof args === 'string' ? { [fields[0]]: args } : (args ?? (fields && {}));
  const result = validate(input, given);
  if (!result.faults) return result.value;
  const faults = listFaults(result.faults, (path) => (path.length > 0 ? 'Argument ' : 'The arguments: '));
  throw new UnfitArguments(fields ? `${faults}\n${name} takes: ${fields.join(', ') || 'no arguments'}.` : faults);
}

function functionsOf(scope: ProgramScope, args: unknown, isChild: boolean) {
  const { execution, realm } = scope;
  const total = execution.start.total ?? null;
  const call = async (request: StepRequest, label: unknown) => scope.resultOf(scope.prepare(request, label));
  return {
    ...agentFunctions(scope),
    ...flowFunctions(scope),
    args,
    budget: {
      total,
      spent: () => execution.spent,
      remaining: () => (total === null ? Number.POSITIVE_INFINITY : Math.max(0, total - execution.spent)),
    },
    ask: async (question: unknown, options?: unknown) =>
      call({ kind: 'ask', question, options: scope.optionsOf('ask', options) }, question),
    sleep: (duration: unknown) =>
      call({ kind: 'sleep', duration }, typeof duration === 'number' ? formatDuration(duration) : duration),
    clis: (names?: unknown) => call({ kind: 'clis', names }, 'choose the CLIs'),
    plan: (spec: unknown) => call({ kind: 'plan', spec }, isMap(spec) ? spec.plan : undefined),
    log: (text: unknown) => execution.log(typeof text === 'string' ? text : format('%O', text)),

    phase(title: unknown, work?: unknown): void {
      if (typeof work === 'function')
        execution.notice('phase', 'phase() takes only a title, so the function that it was given never ran.');
      scope.phase = String(title);
      execution.log(PHASE_MARK + scope.phase);
    },

    async step(name: unknown, work: unknown) {
      if (typeof name !== 'string' || typeof work !== 'function')
        throw new realm.TypeError('step() takes a name and a function.');
      // The function's text is a part of the step's content, so that a rerun repeats one that has been edited.
      return scope.resultOf(scope.prepare({ kind: 'step' }, name, [name, String(work)]), () => work());
    },

    async workflow(which: unknown, given?: unknown) {
      const ref = isMap(which) ? which.scriptPath : which;
      if (isChild) throw new realm.Error('A workflow that another has called cannot call workflow() itself.');
      if (typeof ref !== 'string') throw new realm.TypeError('workflow() takes a name, or { scriptPath }.');
      const json = storableJson(given, 'The args');
      const prepared = scope.prepare({ kind: 'workflow', ref }, ref, json);
      const { program } = await scope.make(prepared);
      const { here } = execution;
      const place = { ...here, branch: here.branch.branch(prepared.call.id) };
      const value =
        program &&
        (await execution
          .at(place, () => execute(execution, program, json, scope))
          .catch((error) => {
            execution.childFailures.add(error);
            throw error;
          }));
      const output = storableJson(value, `The output of ${ref}`);
      return output === undefined ? undefined : realm.JSON.parse(output);
    },
  };
}
