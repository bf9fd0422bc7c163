/** A tool as `tools/list` shows it. */
import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Effect, Tool } from './tool.ts';

type Schema = z.core.JSONSchema.BaseSchema;

export function describeTool({ name, description, schema, effect, explained }: Tool): ListedTool {
  const inputSchema = lean(z.toJSONSchema(schema, { io: 'input' }));
  for (const [argument, field] of Object.entries(inputSchema.properties ?? {})) {
    // Most tools take a session, and the first one in the list explains it for all.
    const isExplained = explained?.includes(argument) ?? (argument !== 'session_id' || name === 'subagent');
    if (!isExplained) (field as Schema).description = undefined;
  }
  return {
    name,
    description,
    inputSchema: inputSchema as ListedTool['inputSchema'],
    annotations: annotationsOf(effect),
  };
}

function annotationsOf(effect: Effect) {
  return {
    readOnlyHint: effect === 'reads',
    destructiveHint: effect === 'acts' || effect === 'stops',
    idempotentHint: effect !== 'acts' && effect !== 'records',
    openWorldHint: effect === 'acts',
  };
}

/** Cuts a schema to the keywords that every model's API takes. The engine checks the bounds, and names a broken one. */
function lean({ type, description, enum: values, default: preset, items, properties, required }: Schema): Schema {
  return {
    type,
    description,
    enum: values,
    // An empty default is what a model assumes anyway.
    default: preset || undefined,
    items: items && lean(items as Schema),
    properties:
      properties &&
      Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, lean(field as Schema)])),
    required,
  };
}
