import type { z } from 'zod';
import {
  DIRECTORY,
  inputOverHttp,
  inputSchemaOf,
  type JsonSchema,
  OPERATIONS,
  type Operation,
} from '../../client/engine.ts';
import type { OperationName, Squad } from '../../client/index.ts';

/** One route of the API. Most are an operation's own. */
export interface Route {
  /** The method and the path, in which each `:name` is an argument. */
  route: Operation['route'];
  /** Its id in the OpenAPI document. */
  name: string;
  summary: string;
  input(): JsonSchema;
  output: z.ZodType;
  run(squad: Squad, args: Record<string, unknown>): Promise<unknown>;
}

/** The route that an operation has in the registry. */
export function routeOf(name: OperationName): Route {
  const operation: Operation = OPERATIONS[name];
  const { route, summary, output } = operation;
  function input(): JsonSchema {
    const own = operation.inputJsonSchema?.();
    if (!own) return inputSchemaOf(inputOverHttp(operation));
    return {
      ...own,
      properties: { cwd: { type: 'string', description: DIRECTORY }, ...own.properties },
      required: ['cwd', ...(own.required ?? [])],
    };
  }
  return { route, name, summary, input, output, run: (squad, args) => squad.call(name, args as never) };
}
