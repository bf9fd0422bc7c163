/** Checks a reply against its `output_schema`. Squad does this itself, so that it works the same for every CLI. */

import { runInNewContext } from 'node:vm';
import type { Options, ValidateFunction } from 'ajv';
import { asNumber, checkSize, fold, isMap, jsonExcess, messageOf, SquadError, suggestion } from '../../base/index.ts';

const MAX_SCHEMA_CHARS = 100_000;
/** The longest that a check may take. A `pattern` can backtrack for years, and would block the worker meanwhile. */
const MAX_CHECK_MS = 5000;
const SHOWN_FAULTS = 10;
/** The most pieces of a reply that are tried as JSON. */
const MAX_CANDIDATES = 50;

/** Keywords that restrict nothing and that Ajv does not list. Generators of schemas write them, and keys with `x-`. */
const ANNOTATIONS = ['$anchor', 'example', 'discriminator', 'externalDocs', 'xml', 'propertyOrdering'];
const TAKES_NUMBER = /^(min|max|exclusiveM|multipleOf$)/;
const TAKES_SCHEMAS =
  /^(items|contains|propertyNames|not|if|then|else|(all|any|one)Of|(prefix|additional|unevaluated)\w+)$/;
const TAKES_NAMED_SCHEMAS = /^(properties|patternProperties|dependentSchemas|dependencies|\$defs|definitions)$/;

/** Makes a validator for the draft that `$schema` names, which is 2020-12 unless it names an older one. */
async function ajvFor($schema: unknown, options?: Options) {
  const all: Options = { strict: false, allErrors: true, validateFormats: false, logger: false, ...options };
  if (/draft-0\d/.test(String($schema))) return new (await import('ajv')).Ajv(all);
  return new (await import('ajv/dist/2020.js')).Ajv2020(all);
}

/** Leaves out `$schema`, since Ajv knows few of its spellings, and `$async`, whose promise would pass for "valid". */
function compilable({ $schema, $async, ...schema }: Record<string, unknown>) {
  return schema;
}

/**
 * Returns a schema as text. Refuses one that is invalid or has an unknown keyword, which would check too little. With
 * `isLoose`, such a keyword is passed over, as it is by the program that the schema was written for.
 */
export async function checkSchema(given: Record<string, unknown>, isLoose = false): Promise<string> {
  checkSize('output schema', JSON.stringify(given), MAX_SCHEMA_CHARS);
  const inner = unwrapped(unwrapped(given, 'json_schema'), 'schema');
  const ajv = await ajvFor(inner.$schema, {
    strictSchema: !isLoose,
    allowMatchingProperties: true,
    keywords: ANNOTATIONS,
  });
  const keywords = Object.keys(ajv.RULES.keywords);

  /** Corrects the two variations that the manual allows: keywords in another letter case, and numbers in quotes. */
  function respelt(schema: unknown): unknown {
    if (!isMap(schema)) return Array.isArray(schema) ? schema.map(respelt) : schema;
    const result = new Map<string, unknown>();
    for (const [written, value] of Object.entries(schema)) {
      const key = keywords.find((keyword) => fold(keyword) === fold(written)) ?? written;
      if (result.has(key)) throw new Error(`"${key}" is given twice`);
      if (key.startsWith('x-') && !ajv.RULES.keywords[key]) ajv.addKeyword(key);
      result.set(key, respeltValue(key, value));
    }
    return Object.fromEntries(result);
  }

  function respeltValue(key: string, value: unknown): unknown {
    if (key === 'type' && typeof value === 'string') return value.toLowerCase();
    if (TAKES_NUMBER.test(key)) return asNumber(value);
    if (TAKES_NAMED_SCHEMAS.test(key) && isMap(value))
      return Object.fromEntries(Object.entries(value).map(([name, schema]) => [name, respelt(schema)]));
    return TAKES_SCHEMAS.test(key) ? respelt(value) : value;
  }

  try {
    const schema = respelt(inner) as Record<string, unknown>;
    ajv.compile(compilable(schema));
    return JSON.stringify(schema);
  } catch (error) {
    const [, unknown] = /unknown keyword: "(.*)"/.exec(messageOf(error)) ?? [];
    const meant = unknown && suggestion(unknown, keywords);
    throw new SquadError(
      'validation_error',
      `The output schema is not valid: ${messageOf(error).slice(0, 1000)}.${meant ? ` Did you mean "${meant}"?` : ''}`,
      'Give a JSON Schema that stands alone, with its fields under "properties". A key of your own must start with "x-".',
    );
  }
}

/** OpenAI's API wraps a schema, as `{type: "json_schema", json_schema: {name, schema}}`. This takes off one layer. */
function unwrapped(outer: Record<string, unknown>, key: string): Record<string, unknown> {
  const inner = outer[key];
  return isMap(inner) && (outer.type ?? 'json_schema') === 'json_schema' ? inner : outer;
}

export function schemaInstructions(schemaText: string): string {
  return `Your final reply must be one JSON value that fits this JSON Schema, with no other text:\n${schemaText}`;
}

export async function readOutput(reply: string, schemaText: string): Promise<{ output: unknown } | { faults: string }> {
  const schema = JSON.parse(schemaText);
  const validate = (await ajvFor(schema.$schema)).compile(compilable(schema));
  const outputs = jsonValuesIn(reply);
  if (outputs.length === 0) return { faults: `the reply ${jsonExcess(reply) ?? 'holds no JSON'}` };
  try {
    return runInNewContext(
      'find()',
      { find: () => firstFit(outputs, validate, schemaText) },
      { timeout: MAX_CHECK_MS },
    );
  } catch (error) {
    const isSlow = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    return {
      faults: `the check ${isSlow ? `took more than ${MAX_CHECK_MS / 1000} s` : `broke off: ${messageOf(error)}`}`,
    };
  }
}

function firstFit(outputs: unknown[], validate: ValidateFunction, schemaText: string) {
  let faults: string | undefined;
  for (const output of outputs) {
    // A model that quotes the schema has not answered.
    if (JSON.stringify(output) === schemaText && schemaText !== '{}') continue;
    if (validate(output)) return { output };
    faults ??= (validate.errors ?? [])
      .slice(0, SHOWN_FAULTS)
      .map(({ instancePath, message, params }) =>
        `${instancePath || 'the value'} ${message} ${params.additionalProperty ?? params.allowedValues ?? ''}`.trim(),
      )
      .join('; ');
  }
  return { faults: faults ?? 'the reply holds no JSON' };
}

/** Finds the JSON in a reply, which models wrap in a fence or a sentence. The last is the likeliest answer, and comes first. */
export function jsonValuesIn(reply: string): unknown[] {
  const fenced = reply.split(/^[ \t]*```\w*[ \t]*$/m).filter((_, index) => index % 2 === 1);
  const candidates = [reply, ...fenced.reverse(), ...outermostBrackets(reply).reverse()].slice(0, MAX_CANDIDATES);
  return candidates.flatMap((text) => {
    try {
      return jsonExcess(text) ? [] : [JSON.parse(text) as unknown];
    } catch {
      return [];
    }
  });
}

/** Finds the bracketed spans of a text. A bracket that never closes, as in `[0, 1)`, does not hide those of later lines. */
function outermostBrackets(text: string): string[] {
  const { spans, unclosed } = scanBrackets(text);
  const lastBegun = Math.max(unclosed.lastIndexOf('\n{'), unclosed.lastIndexOf('\n['));
  return lastBegun < 0 ? spans : [...spans, ...scanBrackets(unclosed.slice(lastBegun)).spans.slice(0, 1)];
}

function scanBrackets(text: string): { spans: string[]; unclosed: string } {
  const spans: string[] = [];
  let [depth, start, inString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === '\\') at++;
      else inString = character !== '"' && character !== '\n';
    } else if (character === '"') inString = depth > 0;
    else if (character === '{' || character === '[') {
      if (depth++ === 0) start = at;
    } else if ((character === '}' || character === ']') && depth > 0 && --depth === 0)
      spans.push(text.slice(start, at + 1));
  }
  return { spans, unclosed: depth > 0 ? text.slice(start) : '' };
}
