/** Reads a JSON Schema as it was meant. A validator passes over a keyword that it does not know, and so checks less. */
import { type Fault, matchKey, type Path } from './conform.ts';
import { asFlag, asList, asNames, asNumber, fromJson, isMap, shown } from './lenient.ts';
import { fold, suggestion } from './suggest.ts';

type Reader = (value: unknown, path: Path, faults: Fault[]) => unknown;

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const SHORT_TYPES = new Map(
  Object.entries({ dict: 'object', list: 'array', str: 'string', float: 'number', int: 'integer', bool: 'boolean' }),
);
/** Everyday words are one letter away from these. */
const NEVER_SUGGESTED = ['if', 'then', 'else', 'not'];

function expecting(kind: string, read: (value: unknown) => unknown, fits: (value: unknown) => boolean): Reader {
  return (value, path, faults) => {
    const meant = read(value);
    if (!fits(meant)) faults.push({ path, message: `takes ${kind}, not ${shown(value)}` });
    return meant;
  };
}

const number = expecting('a number', asNumber, Number.isFinite);
const flag = expecting('true or false', asFlag, (value) => typeof value === 'boolean');
const asWritten: Reader = (value) => value;

const list = expecting('a list', (value) => (typeof value === 'string' ? asNames(value) : value), Array.isArray);

const typeName: Reader = (value, path, faults) => {
  const word = fold(String(value));
  const type = SHORT_TYPES.get(word) ?? word;
  if (!TYPES.includes(type)) faults.push({ path, message: `takes one of ${TYPES.join(', ')}, not ${shown(value)}` });
  return type;
};

function each(read: Reader): Reader {
  return (value, path, faults) =>
    (asList(value) as unknown[]).map((item, index) => read(item, [...path, index], faults));
}

function oneOrEach(read: Reader): Reader {
  return (value, ...rest) => (Array.isArray(value) ? each(read) : read)(value, ...rest);
}

const schemasByName: Reader = (value, path, faults) => {
  if (isMap(value))
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [name, schema(inner, [...path, name], faults)]),
    );
  faults.push({ path, message: `takes names with their schemas, not ${shown(value)}` });
  return value;
};

const READERS: [Reader, string][] = [
  [oneOrEach(typeName), 'type'],
  [list, 'required enum'],
  [number, 'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems'],
  [number, 'minProperties maxProperties minContains maxContains'],
  [flag, 'uniqueItems nullable'],
  [oneOrEach(schema), 'items'],
  [schema, 'additionalProperties unevaluatedProperties additionalItems unevaluatedItems propertyNames contains'],
  [schema, 'not if then else'],
  [each(schema), 'allOf anyOf oneOf prefixItems'],
  [schemasByName, 'properties patternProperties dependentSchemas $defs definitions'],
  [asWritten, 'const pattern $ref $dynamicRef dependentRequired dependencies'],
];
/** The keywords that restrict a value. */
const KEYWORDS = new Map(READERS.flatMap(([read, words]) => words.split(' ').map((word) => [word, read] as const)));
const KEYWORD_NAMES = [...KEYWORDS.keys()];
const SUGGESTED = KEYWORD_NAMES.filter((name) => !NEVER_SUGGESTED.includes(name));
const TAKES_NULL = ['const', 'default', 'type'];
const ANNOTATION = /^(\$|(title|description|default|examples|format)$)/;

function schema(written: unknown, path: Path, faults: Fault[]): unknown {
  const value = asFlag(fromJson(written));
  if (!isMap(value)) {
    if (typeof value !== 'boolean')
      faults.push({ path, message: `takes a schema, such as {"type": "string"}, not ${shown(value)}` });
    return value;
  }
  const entries = new Map<string, unknown>();
  for (const [key, given] of Object.entries(value)) {
    const keyword = matchKey(key, KEYWORD_NAMES);
    if (given === null && !TAKES_NULL.includes(keyword ?? key)) continue;
    const meant = keyword || key.startsWith('x-') ? undefined : suggestion(key, SUGGESTED);
    const at = [...path, key];
    if (meant) faults.push({ path: at, message: `unknown keyword. Did you mean ${shown(meant)}?` });
    if (keyword && entries.has(keyword)) faults.push({ path: at, message: `gives ${keyword} a second time` });
    entries.set(keyword ?? key, (KEYWORDS.get(keyword ?? '') ?? asWritten)(given, at, faults));
  }
  return Object.fromEntries(entries);
}

export function readJsonSchema(given: Record<string, unknown>): { schema: Record<string, unknown>; faults: Fault[] } {
  // OpenAI's API wraps a schema, as `{type: "json_schema", json_schema: {name, schema}}`.
  const path: string[] = [];
  let inner = given;
  for (const wrapper of ['json_schema', 'schema']) {
    const wrapped = inner[wrapper];
    if (!isMap(wrapped) || (inner.type ?? 'json_schema') !== 'json_schema') continue;
    path.push(wrapper);
    inner = wrapped;
  }
  const faults: Fault[] = [];
  const read = schema(inner, path, faults) as Record<string, unknown>;
  const keys = Object.keys(read);
  const stranger = keys.find((key) => !ANNOTATION.test(key));
  if (faults.length === 0 && stranger && !keys.some((key) => KEYWORDS.has(key))) {
    faults.push({
      path: [...path, stranger],
      message: 'is no keyword of JSON Schema, so any reply would fit. Put the fields under "properties"',
    });
  }
  return { schema: read, faults };
}
