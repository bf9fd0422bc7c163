import type { z } from 'zod';
import type { Operation } from '../../engine/api/operation.ts';
import type { Engine } from '../../engine/core/engine.ts';
import type { Caller } from '../../engine/model/caller.ts';
import type { Fields, ToolAnswer } from '../results/envelope.ts';

export type Effect =
  | 'reads'
  /** Adds to what Squad stores. */
  | 'records'
  /** Lets work go on that was already asked for. */
  | 'waits'
  | 'stops'
  /** Has a CLI do something, which may be anything that its profile allows. */
  | 'acts';

export interface Tool {
  name: string;
  description: string;
  effect: Effect;
  schema: z.ZodObject;
  run(engine: Engine, caller: Caller, args: unknown): Promise<ToolAnswer>;
}

/** The schema and `run` of a tool that is one operation. The operation checks the arguments itself. */
export function running<Schema extends z.ZodObject, Result extends Fields>(
  operation: Operation<Schema, Result>,
  answer: (result: Result) => ToolAnswer = (value) => ({ value }),
): Pick<Tool, 'schema' | 'run'> {
  return {
    schema: operation.schema,
    run: async (engine, caller, args) => answer(await operation(engine, caller, args as z.input<Schema>)),
  };
}
