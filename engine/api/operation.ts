import type { z } from 'zod';
import { checkNotFull } from '../base/disk.ts';
import { parseArguments } from '../base/input/arguments.ts';
import type { Engine } from '../core/engine.ts';
import type { Caller } from '../model/caller.ts';
import { explainStoreError } from '../store/connection.ts';

/** Something that a user can ask for, written once. MCP, HTTP and the commands only translate to it. */
export interface Operation<Schema extends z.ZodObject = z.ZodObject, Result = unknown> {
  (engine: Engine, caller: Caller, args: z.input<Schema>): Promise<Result>;
  schema: Schema;
}

export function operation<Schema extends z.ZodObject, Result>(
  schema: Schema,
  run: (engine: Engine, caller: Caller, args: z.output<Schema>) => Promise<Result>,
): Operation<Schema, Result> {
  const checked = async (engine: Engine, caller: Caller, args: z.input<Schema>) => {
    try {
      // A Redis on a socket is the private one, which exits at each write to a full disk and would keep this waiting.
      if (engine.store.isPrivate) checkNotFull(engine.home);
      // A person who types an empty list, as in `--fallback ''`, means it.
      return await run(engine, caller, parseArguments(schema, args, !caller.isPerson) as z.output<Schema>);
    } catch (error) {
      throw explainStoreError(engine.store, error);
    }
  };
  return Object.assign(checked, { schema });
}
