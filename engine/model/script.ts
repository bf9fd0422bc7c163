/**
 * What passes between a run and the process that executes its script. The script makes calls, and is handed one result
 * at a time. It says `settled` when it has done all that a result leads to, and only then gets the next.
 */

import type { Home } from '../base/index.ts';
import type { Program, Step, WorkflowJob } from './workflow.ts';

/** How the stack traces of a script name its program. The hash, a line and a column follow. */
export const PROGRAM_SCHEME = 'squad-workflow:';

/** What a module imports Squad's functions from. The process that runs it supplies them. */
export const FUNCTIONS_PACKAGE = 'squad-subagents/workflow';

/** What the line of a run's log begins with when a phase does. */
export const PHASE_MARK = '== ';

/** Options are as the script gave them. The run checks them. */
type Options = Record<string, unknown>;

export type StepRequest =
  | { kind: 'agent' | 'send'; prompt: unknown; options: Options }
  | { kind: 'sh'; command: unknown; options: Options }
  | { kind: 'ask'; question: unknown; options: Options }
  | { kind: 'sleep'; duration: unknown }
  | { kind: 'plan'; spec: unknown }
  | { kind: 'workflow'; ref: string }
  | { kind: 'clis'; names: unknown }
  | { kind: 'apply'; options: Options }
  | { kind: 'step' | 'subagent' | 'diff' | 'discard' };

export type ScriptCall = StepRequest &
  Pick<Step, 'id' | 'content' | 'label' | 'phase' | 'branch'> & {
    /** The form of the program that calls, which decides how strictly its options are read. */
    form: Program['form'];
    /** The `subagent()` that it is a call of. */
    handle?: { id: string; options: Options; isNew: boolean };
  };

/** Something that a script threw. `step` is set if that was a step's failure. */
export interface Thrown {
  message: string;
  stack: string;
  step?: string;
}

export type ScriptEnding =
  /** `unheeded` are the failures that became null, or that nothing awaited. `unbegun` counts the calls made as it returned. */
  | { how: 'returned'; json?: string; unheeded: Thrown[]; unbegun: number; notices: Thrown[] }
  | ({ how: 'threw' } & Thrown)
  /** Its `input` refused the arguments. */
  | { how: 'refused'; message: string }
  /** It passed a limit, or can never go on. */
  | ({ how: 'stopped'; hint: string } & Thrown)
  /** Something else killed its process. */
  | { how: 'lost'; message: string };

/**
 * The result of a `step` that the script has synced to the run's journal and taken by itself. It may do so only while it
 * waits for nothing else, so that no other result can come first.
 */
export interface OwnResult extends Pick<Step, 'id' | 'content' | 'label' | 'phase' | 'started_at'> {
  json?: string;
  finished_at: number;
}

export type ScriptEvent =
  | { type: 'call'; call: ScriptCall }
  /** A line of its log. With a `stack`, it tells of something that was thrown. A replay does not repeat one `inStep`. */
  | { type: 'line'; text: string; stack?: string; inStep?: boolean }
  /** The function of a `step` has ended. */
  | { type: 'done'; id: string; json?: string; thrown?: Thrown }
  | { type: 'own'; result: OwnResult }
  /** A reply has failed a check that only the script could make, so a rerun must not keep it. */
  | { type: 'unfit'; id: string }
  /** A timer was cleared. */
  | { type: 'drop'; id: string }
  | { type: 'settled' }
  | { type: 'ended'; ending: ScriptEnding };

export interface ScriptStart {
  type: 'start';
  program: Program;
  /** As JSON. */
  args?: string;
  seed: string;
  now: number;
  /** The output tokens that the run may use. */
  total?: number;
  /** The contents of the `step`s that may have a result. Any other runs without waiting for `perform`. Only with a journal. */
  stored?: string[];
  /** Only load the module, and check its arguments or return the JSON Schema of its `input`. */
  only?: 'check' | 'describe';
}

export interface Handover extends Pick<Step, 'id' | 'error' | 'spent'> {
  type: 'result';
  json?: string;
  now: number;
  /** For a call of `workflow()`. */
  program?: Program;
}

/** `perform` has the function of a `step` run, since no result is stored for it. */
export type ScriptOrder = ScriptStart | Handover | { type: 'perform'; id: string };

export interface ScriptLaunch {
  /** What its processes are marked with: the run's id, and the owner of the attempt. */
  marks: [string, string];
  cwd: string;
  env: Record<string, string>;
  /** What it may write. With `nothing`, it has no network either. */
  level: WorkflowJob['level'] | 'nothing';
  writable: string[];
  form: Program['form'];
  /** It gets the run's journal, as only a real run does. */
  hasJournal?: true;
}

/** A script's process, from outside. Its death is an `ended` event. */
export interface ScriptLink {
  /** Why it runs without the sandbox that it should have. */
  lack?: string;
  send(order: ScriptOrder): void;
  /** The oldest event that has not been taken. */
  take(): ScriptEvent | undefined;
  onEvent(callback: () => void): void;
  /** Ends it and all that it started. */
  close(): Promise<void>;
}

/** What workflows need done outside Redis. */
export interface WorkflowPorts {
  stripTypes(text: string, file: string): Promise<string>;
  /** Joins a module with its imports, as CommonJS. */
  bundle(text: string, file: string): Promise<{ code: string; map: string }>;
  /** Starts a process for a script, once any earlier one of the same run is gone. */
  launch(home: Home, launch: ScriptLaunch): Promise<ScriptLink>;
  /** What a run's journal holds. */
  journalled(home: Home, runId: string): OwnResult[];
}
