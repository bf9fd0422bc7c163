import type { OperationTypes, SquadEvent } from './operation-types.ts';

export type OperationName = keyof OperationTypes;
export type InputOf<Name extends OperationName> = OperationTypes[Name]['input'];
export type ResultOf<Name extends OperationName> = OperationTypes[Name]['output'];

export interface CallOptions {
  /** Ends the call's wait, never its work. */
  signal?: AbortSignal;
}

/** The arguments may be left out where none is required. */
type CallParameters<Name extends OperationName> =
  Record<string, never> extends InputOf<Name>
    ? [args?: InputOf<Name>, options?: CallOptions]
    : [args: InputOf<Name>, options?: CallOptions];

type Method<Name extends OperationName> = (...parameters: CallParameters<Name>) => Promise<ResultOf<Name>>;
type GroupOf<Name> = Name extends `${infer Group}.${string}` ? Group : never;

/** Each operation as a method under its name, such as `run` and `jobs.list`. */
type Methods = { [Name in OperationName as Name extends `${string}.${string}` ? never : Name]: Method<Name> } & {
  [Group in GroupOf<OperationName>]: {
    [Name in OperationName as Name extends `${Group}.${infer Verb}` ? Verb : never]: Method<Name>;
  };
};

export interface EventsOptions {
  /** Only this session's events. */
  session_id?: string;
  /** The `id` of the last event that you had. Without it, the events begin when `events` is called. */
  after?: string;
  /** Ends the events, without an error. */
  signal?: AbortSignal;
}

/** A connection to Squad. A refusal throws `SquadError`. A job that fails is a result, with a `state` and an `error`. */
export interface Squad extends Methods {
  /** Calls an operation by its name. */
  call<Name extends OperationName>(name: Name, ...parameters: CallParameters<Name>): Promise<ResultOf<Name>>;
  /** What happens from now on, in order and each once. */
  events(options?: EventsOptions): AsyncIterable<SquadEvent>;
  /** Ends the waits and events of this connection. The jobs go on. */
  close(): Promise<void>;
}

export interface ConnectOptions {
  /** The address of a `squad serve`. Without it, Squad runs from this process, and starts its stack if need be. */
  url?: string;
  /** The content of that server's `$SQUAD_HOME/token`. */
  token?: string;
  /** Where work happens and what listings cover. Default: this process's directory, unless the server is on another machine. */
  cwd?: string;
  /** The variables that subagents get, and that name Squad's home. Default: this process's. A server uses its own. */
  env?: Record<string, string | undefined>;
}
