import type { z } from 'zod';
import { SquadError } from '../errors.ts';
import type { Fault } from './conform.ts';
import { listFaults, validate } from './validate.ts';

/** Keeps its faults, so that a command can name its flags in the place of the arguments. */
export class ArgumentError extends SquadError {
  constructor(
    readonly faults: Fault[],
    names: string[],
  ) {
    super(
      'validation_error',
      listFaults(faults, (path) => (path.length > 0 ? 'Argument ' : 'The request: ')),
      `Correct it and try again. The arguments are: ${names.join(', ') || 'none'}.`,
    );
  }
}

/** Reads the arguments of a tool call or HTTP request as models send them. The schema needs no leniency of its own. */
export function parseArguments<Schema extends z.ZodObject>(
  schema: Schema,
  raw: unknown,
  hasPlaceholders = true,
): z.output<Schema> {
  const result = validate(schema, raw === '' ? {} : (raw ?? {}), { hasPlaceholders });
  if (!result.faults) return result.value;
  throw new ArgumentError(result.faults, Object.keys(schema.shape));
}
