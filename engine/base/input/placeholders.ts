/** Some models fill in every argument, and write `0` or `[]` for those that they mean to leave out. */
import { z } from 'zod';

const meaningfulZeros = z.registry<{ keepsZero: true }>();

/** Marks an argument whose `0` says something that its absence does not. */
export function keepsZero<Schema extends z.ZodType>(schema: Schema): Schema {
  const marked = schema.clone();
  meaningfulZeros.add(marked as z.ZodType, { keepsZero: true });
  return marked;
}

export function isPlaceholder(given: unknown, field: z.core.$ZodType): boolean {
  const takes = (value: unknown) => z.safeParse(field, value).data === value;
  const isZero = given === 0 || (given === '0' && takes(1));
  const isEmptyList = Array.isArray(given) ? given.length === 0 : given === '[]' && !takes(given);
  // For a flag, 0 is false.
  const isEmpty = isZero ? !isMarked(field) && !takes(false) : isEmptyList;
  return isEmpty && z.safeParse(field, undefined).success;
}

function isMarked(field: z.core.$ZodType): boolean {
  const { def } = (field as z.core.$ZodTypes)._zod;
  return meaningfulZeros.get(field) !== undefined || ('innerType' in def && isMarked(def.innerType));
}
