import type { z } from 'zod';
import { OPERATIONS } from '../../client/engine.ts';
import type { OperationName, ResultOf, Squad } from '../../client/index.ts';
import { parseArguments } from '../../engine/base/index.ts';
import type { ToolAnswer } from '../results/envelope.ts';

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
  run(squad: Squad, args: unknown): Promise<ToolAnswer>;
}

/** The schema and `run` of a tool that is one operation. The operation checks the arguments itself. */
export function running<Name extends OperationName>(
  name: Name,
  answer: (result: ResultOf<Name>) => ToolAnswer = (value) => ({ value }),
): Pick<Tool, 'schema' | 'run'> {
  return {
    schema: OPERATIONS[name].input,
    run: async (squad, args) => answer(await squad.call(name, ...([args] as never))),
  };
}

/** Works like `running`, for a tool whose schema differs from the operation's, as by another default. */
export function runningWith<Name extends OperationName>(
  name: Name,
  schema: z.ZodObject,
  answer?: (result: ResultOf<Name>) => ToolAnswer,
): Pick<Tool, 'schema' | 'run'> {
  return { schema, run: async (squad, args) => running(name, answer).run(squad, parseArguments(schema, args)) };
}
