/** The operations as JSON Schemas, from which the OpenAPI document and the library's declarations are made. */
import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.BaseSchema;

export function inputSchemaOf(schema: z.ZodObject): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, { io: 'input' });
  return converted;
}

/** Results refer to the shapes that have names. Those are collected in `named`, and found under `#/$defs/`. */
export function outputSchemaOf(schema: z.ZodType, named: Record<string, JsonSchema>): JsonSchema {
  // As an input, an object is open, which is what a result is to a program that will meet later releases.
  const { $defs, properties } = z.toJSONSchema(z.object({ result: schema }), { io: 'input' });
  for (const [name, { id: _, ...shape }] of Object.entries($defs ?? {})) named[name] = shape;
  return properties?.result as JsonSchema;
}
