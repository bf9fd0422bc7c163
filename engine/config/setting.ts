/** How a key of the schema carries its rules, and how one layer's keys are found again. */

import { z } from 'zod';
import type { CliDefinition } from '../../adapters/common/adapter.ts';
import { isMap } from '../base/index.ts';

/** The CLI that a key under `subagents` belongs to. */
export interface OwningCli {
  name: string;
  definition?: CliDefinition;
}

export interface Origin {
  /** The directory of the file that gave the value. */
  directory: string;
  userHome: string;
}

export interface Rule<Value = unknown> {
  /** When a project's file may set it. A function says which values narrow it; the others need trust. */
  project: 'never' | 'trusted' | 'always' | ((next: NonNullable<Value>, current: Value, cli: OwningCli) => boolean);
  /** The environment variable that overrides the files. */
  variable?: string;
  /** What to keep, where that is not simply the later value. */
  merge?(next: NonNullable<Value>, current: Value, origin: Origin): Value;
  show?(value: NonNullable<Value>): string;
}

export interface Setting {
  path: string[];
  schema: z.ZodType;
  rule: Rule;
  value: unknown;
}

const rules = new WeakMap<z.ZodType, Rule>();

export function setting<Schema extends z.ZodType>(schema: Schema, rule: Rule<z.output<Schema>>): Schema {
  rules.set(schema, rule as Rule);
  return schema;
}

function unwrapped(schema: z.ZodType): z.ZodType {
  const wraps = schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional;
  return wraps ? (schema.unwrap() as z.ZodType) : schema;
}

/** The schema of one file: every key is optional and none has a default, so it yields only what was written. */
export function layerSchema(schema: z.ZodType): z.ZodType {
  const inner = unwrapped(schema);
  if (inner instanceof z.ZodRecord) return z.record(inner.keyType, layerSchema(inner.valueType as z.ZodType));
  if (!(inner instanceof z.ZodObject)) return inner;
  const fields = Object.entries<z.ZodType>(inner.shape);
  return z.object(Object.fromEntries(fields.map(([key, field]) => [key, layerSchema(field).optional()])));
}

/** Each setting of the schema, with its value in `layer` if it has one. */
export function listSettings(schema: z.ZodType, layer: unknown, path: string[] = []): Setting[] {
  const rule = rules.get(schema);
  if (rule) return [{ path, schema, rule, value: layer }];
  const inner = unwrapped(schema);
  const values = isMap(layer) ? layer : {};
  if (inner instanceof z.ZodRecord) {
    return Object.keys(values).flatMap((key) =>
      listSettings(inner.valueType as z.ZodType, values[key], [...path, key]),
    );
  }
  const fields = inner instanceof z.ZodObject ? Object.entries<z.ZodType>(inner.shape) : [];
  return fields.flatMap(([key, field]) => listSettings(field, values[key], [...path, key]));
}

export function valueAt(root: unknown, path: string[]): unknown {
  return path.reduce((outer, key) => (isMap(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined), root);
}

export function setValueAt(root: Record<string, unknown>, [key = '', ...rest]: string[], value: unknown): void {
  if (rest.length === 0) {
    root[key] = value;
    return;
  }
  if (!Object.hasOwn(root, key)) root[key] = {};
  setValueAt(root[key] as Record<string, unknown>, rest, value);
}
