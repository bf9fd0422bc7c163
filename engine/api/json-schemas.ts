/** The operations as JSON Schemas, from which the OpenAPI document and the library's declarations are made. */
import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.BaseSchema;

export function inputSchemaOf(schema: z.ZodObject): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, { io: 'input' });
  return converted;
}

/** Converts a result's schema. The named shapes that it refers to under `#/$defs/` are collected in `named`. */
export function outputSchemaOf(schema: z.ZodType, named: Record<string, JsonSchema>): JsonSchema {
  // Converting it as an input leaves objects open, so that a program accepts the fields that later releases add.
  const { $defs, properties } = z.toJSONSchema(z.object({ result: schema }), { io: 'input' });
  for (const [name, { id: _, ...shape }] of Object.entries($defs ?? {})) named[name] = shape;
  return properties?.result as JsonSchema;
}
