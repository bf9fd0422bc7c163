/** `output_schema`: Squad checks the reply itself, so it works the same for every CLI. */

import { runInNewContext } from 'node:vm';
import type { ValidateFunction } from 'ajv';
import { checkSize, jsonExcess, listFaults, messageOf, readJsonSchema, SquadError } from '../../base/index.ts';

export const MAX_SCHEMA_CHARS = 100_000;
/** A `pattern` can backtrack for years, and the worker would do nothing else meanwhile. */
const MAX_CHECK_MS = 5000;
const SHOWN_FAULTS = 10;
/** Bounds the search for JSON in a long reply. */
const MAX_CANDIDATES = 50;

async function compile(schemaText: string) {
  const { $schema = '', ...schema } = JSON.parse(schemaText);
  const options = { strict: false, allErrors: true, validateFormats: false, logger: false } as const;
  const isOlder = /draft-0\d/.test($schema);
  const ajv = isOlder
    ? new (await import('ajv')).Ajv(options)
    : new (await import('ajv/dist/2020.js')).Ajv2020(options);
  // An asynchronous validator returns a promise, which would pass for "valid".
  return ajv.compile({ ...schema, $async: false });
}

/** The schema as it is stored. */
export async function checkSchema(given: Record<string, unknown>): Promise<string> {
  checkSize('output schema', JSON.stringify(given), MAX_SCHEMA_CHARS);
  const { schema, faults } = readJsonSchema(given);
  const text = JSON.stringify(schema);
  try {
    if (faults.length > 0) throw new Error(listFaults(faults, () => ''));
    await compile(text);
    return text;
  } catch (error) {
    throw new SquadError(
      'validation_error',
      `The output schema is not valid: ${messageOf(error)}`,
      'Give a JSON Schema that stands alone.',
    );
  }
}

export function schemaInstructions(schemaText: string): string {
  return `Your final reply must be one JSON value that fits this JSON Schema, with no other text:\n${schemaText}`;
}

export async function readOutput(reply: string, schemaText: string): Promise<{ output: unknown } | { faults: string }> {
  const validate = await compile(schemaText);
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

/** Models wrap their JSON in a fence or a sentence. The last comes first, as the likeliest to be their final word. */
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

/** A bracket in prose, as in `[0, 1)`, may never close. It must not hide a value that begins on a later line. */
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
