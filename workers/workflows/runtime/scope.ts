/** What the functions of one program share. A child workflow has a scope of its own, in the same execution. */

import { oneLine } from '../../../adapters/text/text.ts';
import { isMap, shown } from '../../../engine/base/index.ts';
import type { Program, ScriptCall, StepRequest } from '../../../engine/model/index.ts';
import { hashOfContent } from './branch.ts';
import type { Execution, Whereabouts } from './execution.ts';

/** The built-ins that a program's code has. A script's are not this process's, and `instanceof` can tell. */
export type Realm = Pick<typeof globalThis, 'Array' | 'Date' | 'Error' | 'JSON' | 'Math' | 'TypeError'>;

export type Options = Record<string, unknown>;

const LABEL_CHARS = 80;

/** A call whose id is fixed, and that has yet to be made. */
export interface PreparedCall {
  call: ScriptCall;
  /** Made where the script called, so that a failure points at that line. */
  error: Error;
  here: Whereabouts;
}

export class ProgramScope {
  phase?: string;

  constructor(
    readonly execution: Execution,
    readonly realm: Realm,
    readonly form: Program['form'],
  ) {}

  /** Checks that a function's options are an object, and leaves out what is undefined. */
  optionsOf(name: string, given: unknown): Options {
    if (given === undefined || given === null) return {};
    if (!isMap(given))
      throw new this.realm.TypeError(`The options of ${name}() must be an object, not ${shown(given)}.`);
    return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  }

  /**
   * Gives a call its id. That comes from its `key`, or else from all that the request holds but for its label and phase.
   * `before` is whatever else its result depends on.
   */
  prepare(
    request: StepRequest,
    usualLabel: unknown,
    before?: unknown,
    countedIn = this.execution.here.branch,
  ): PreparedCall {
    const { here } = this.execution;
    if (here.inStep)
      throw new this.realm.Error(
        `${request.kind}() was called inside step(), where it could not be replayed. Call it outside.`,
      );
    const {
      label = usualLabel,
      phase = this.phase,
      key,
      ...options
    } = 'options' in request ? request.options : ({} as Options);
    const content = hashOfContent([request.kind, before, key === undefined ? { ...request, options } : { key }]);
    const call: ScriptCall = {
      // A copy, since the script may change what it has passed before the call is sent.
      ...JSON.parse(JSON.stringify(request)),
      id: countedIn.idFor(request.kind, content),
      content,
      label: oneLine(String(label ?? request.kind), LABEL_CHARS),
      phase: phase === undefined || phase === null ? undefined : oneLine(String(phase), LABEL_CHARS),
      branch: here.branch.path,
      form: this.form,
    };
    return { call, error: new this.realm.Error(), here };
  }

  /** Makes the call, and gives a copy of its result. A failure is thrown. */
  async make(
    { call, error, here }: PreparedCall,
    perform?: () => unknown,
  ): Promise<{ value: unknown; program?: Program }> {
    const { execution } = this;
    const { json, error: problem, program } = await execution.request(call, perform);
    if (!problem) return { value: json === undefined ? undefined : this.realm.JSON.parse(json), program };
    const { code, message, hint, is_refusal } = problem;
    const stack = error.stack?.replace(/^.*/, () => `StepError: ${message}`);
    Object.assign(error, {
      name: 'StepError',
      message,
      stack,
      code,
      hint,
      step: call.id,
      isRefusal: is_refusal === true,
    });
    execution.blame(error, call.id);
    here.failures.push(execution.describe(error));
    throw error;
  }

  async resultOf(prepared: PreparedCall, perform?: () => unknown): Promise<unknown> {
    return (await this.make(prepared, perform)).value;
  }
}
