/** A workflow's `input` as the fields of a form, and what was typed there as its arguments. */

export interface Schema {
  type?: string | string[];
  anyOf?: Schema[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface Argument {
  name: string;
  kind: 'text' | 'number' | 'flag' | 'option' | 'list' | 'json';
  isRequired: boolean;
  schema: Schema;
}

/** Leaves out that a value may be null. Of several types, text is taken as it is typed. */
function plain(schema: Schema): Schema {
  const forms = (schema.anyOf ?? [schema.type].flat().map((type) => ({ type }))).filter(({ type }) => type !== 'null');
  return { ...schema, ...(forms.length === 1 ? forms[0] : forms.find(({ type }) => type === 'string')) };
}

export const typedFor = (typed: Record<string, string>, name: string) =>
  Object.hasOwn(typed, name) ? typed[name] : undefined;

function kindOf({ type, enum: options, items }: Schema): Argument['kind'] {
  if (options) return 'option';
  if (type === 'array') return items?.type === 'string' ? 'list' : 'json';
  return (
    ({ string: 'text', number: 'number', integer: 'number', boolean: 'flag' } as const)[type as 'string'] ?? 'json'
  );
}

/** Undefined for an input that is no object, or for none at all. */
export function argumentsOf({ properties, required = [] }: Schema = {}): Argument[] | undefined {
  return (
    properties &&
    Object.entries(properties).map(([name, declared]) => {
      const schema = plain(declared);
      return { name, schema, kind: kindOf(schema), isRequired: required.includes(name) };
    })
  );
}

/** A field that is left empty gives nothing, so the workflow's own default holds. */
export function valuesOf(fields: Argument[], typed: Record<string, string>): Record<string, unknown> {
  const given = fields.filter(
    ({ name, kind, isRequired }) =>
      typedFor(typed, name)?.trim() || (isRequired && (kind === 'flag' || kind === 'list')),
  );
  return Object.fromEntries(given.map((field) => [field.name, readValue(field, typedFor(typed, field.name) ?? '')]));
}

function readValue({ kind, schema }: Argument, text: string): unknown {
  if (kind === 'text') return text;
  if (kind === 'number') return Number(text);
  if (kind === 'flag') return text === 'true';
  if (kind === 'option') return schema.enum?.find((option) => String(option) === text);
  if (kind === 'list') return text.split('\n').flatMap((line) => line.trim() || []);
  try {
    return JSON.parse(text);
  } catch {
    // The workflow may take plain text there, and says so if it does not.
    return text;
  }
}
