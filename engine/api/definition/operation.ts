import type { z } from 'zod';
import type { Engine } from '../../core/index.ts';
import type { Caller } from '../../model/index.ts';
import type { Access } from './access.ts';

/**
 * Something that a caller can ask for, written once. The library, the HTTP routes and the OpenAPI document are derived
 * from it, and the MCP tools and the commands call it through the client. Its name is its key in `registry.ts`.
 */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  /** What it does, in a phrase for whoever calls it. */
  summary: string;
  /** Its HTTP route. Each `:name` in the path is one of its arguments. */
  route: `${'GET' | 'POST'} /${string}`;
  /** Whether it changes anything. One that only `reads` gets a store that cannot write. */
  effect: 'reads' | 'acts';
  /** Which subagents may call it. It is checked before `run`. */
  access: Access<z.output<Input>>;
  /** It starts work in a directory, so a request over HTTP has to name one. */
  needsDirectory?: true;
  input: Input;
  /** The input as a JSON Schema, where zod cannot work that out. */
  inputJsonSchema?(): z.core.JSONSchema.BaseSchema;
  output: Output;
  run(engine: Engine, caller: Caller, args: z.output<Input>): Promise<z.output<Output>>;
}

/** Gives the definition back. It is here so that TypeScript ties `run` to the two schemas. */
export function operation<Input extends z.ZodObject, Output extends z.ZodType>(
  definition: Operation<Input, Output>,
): Operation<Input, Output> {
  return definition;
}
