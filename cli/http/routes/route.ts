import { z } from 'zod';
import { type Operation, operation } from '../../../engine/api/operation.ts';

export interface Route<Name extends string = string, Result extends object = object> {
  method: 'GET' | 'POST';
  /** Each `:name` is an argument of the operation. */
  path: string;
  /** The operation's id in the OpenAPI document. */
  name: Name;
  summary: string;
  operation: Operation<z.ZodObject, Result>;
  /** The answer for a session or subagent that does not exist, where Agent Squad does not refuse. */
  whenUnknown?: object;
  /** For an operation that checks its body itself. */
  bodySchema?(): z.core.JSONSchema.BaseSchema;
}

export function route<Name extends string, Schema extends z.ZodObject, Result extends object>(
  request: `${Route['method']} /${string}`,
  name: Name,
  summary: string,
  operation: Operation<Schema, Result>,
  more: Pick<Route, 'whenUnknown' | 'bodySchema'> = {},
): Route<Name, Result> {
  const [method, path] = request.split(' ');
  return { method, path, name, summary, operation, ...more } as Route<Name, Result>;
}

export const directory = z.string().trim().min(1).describe('An absolute path on this host');

/** A list of everything, or with `cwd` of one repository, under `name`. */
export function listOf<Name extends string, Schema extends z.ZodObject, Item>(
  name: Name,
  list: Operation<Schema, Item[]>,
) {
  const { all: _, ...shape } = list.schema.shape;
  const cwd = directory.optional().describe('Only the repository that holds this absolute path');
  return operation(z.object({ ...shape, cwd }), async (engine, caller, { cwd, ...args }) => {
    const items = await list(engine, caller, { ...args, all: !cwd } as z.input<Schema>);
    return { [name]: items } as Record<Name, Item[]>;
  });
}
