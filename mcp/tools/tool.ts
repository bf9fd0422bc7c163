import type { z } from 'zod';
import { OPERATIONS } from '../../client/engine.ts';
import type { OperationName, ResultOf, Squad } from '../../client/index.ts';
import type { ToolAnswer } from '../results/answer.ts';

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
  /** The only arguments whose descriptions are listed, for a tool that shares the others with another. */
  explained?: string[];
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
