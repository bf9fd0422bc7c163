import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSchema } from '../../cli/jobs/schema-file.ts';
import { checkSchema, readOutput } from '../../engine/turns/content/output-schema.ts';
import { makeProject } from '../config/fixture.js';

const CLEAN = {
  type: 'object',
  properties: { Score: { type: 'integer', maximum: 1000 } },
  required: ['Score'],
  additionalProperties: false,
};
const pretty = JSON.stringify(CLEAN, null, 2);

async function read(content) {
  const { work, write } = makeProject();
  return JSON.parse(await checkSchema(readSchema(write(join(work, 'schema'), content))));
}

test.each([
  ['UTF-16 with CRLF', Buffer.from(`\ufeff${pretty.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['comments and a trailing comma', `// Mine\n${pretty.replace('false', 'false,')}`],
  ['a code fence', `\`\`\`json\n${pretty}\n\`\`\`\n`],
  ["OpenAI's wrapper", JSON.stringify({ type: 'json_schema', json_schema: { name: 'a', schema: CLEAN } })],
  [
    'YAML with a quoted number and other letter cases',
    'Type: Object\nproperties:\n  Score: {type: integer, Maximum: "1000"}\nrequired: [Score]\nadditional_properties: false',
  ],
])('%s gives the clean schema', async (_name, content) => expect(await read(content)).toEqual(CLEAN));

test.each([
  {
    $schema: 'http://json-schema.org/draft-07/schema#',
    'x-required': 'yes',
    example: { Type: '1' },
    properties: { type: { const: null, default: null }, requried: { enum: ['1', 1, null] }, any: true },
    items: [{ type: ['string', 'null'], 'x-required': 1, format: 'email' }],
  },
  {
    $defs: { Cat: { $anchor: 'cat', title: 'Cat', deprecated: true, examples: [{}] } },
    oneOf: [{ $ref: '#cat' }],
    discriminator: { propertyName: 'kind' },
    dependentRequired: { Type: ['Minimum'] },
  },
])('names, values and annotations stay as they are %#', async (schema) => {
  expect(JSON.parse(await checkSchema(schema))).toEqual(schema);
});

test.each([
  [pretty.replace('required', 'requried'), 'unknown keyword: "requried". Did you mean "required"?'],
  [pretty.replace('maximum', 'maximun'), 'unknown keyword: "maximun"'],
  [pretty.replace('1000', '"n/a"'), 'properties/Score/maximum must be number'],
  ['properties:\n  a:\n    type: text', 'properties/a/type must be equal to one of the allowed values'],
  ['properties:\n  a: string', 'properties/a must be object,boolean'],
  ['{"score": "number"}', 'unknown keyword: "score"'],
  ['{"required": ["a"], "Required": []}', '"required" is given twice'],
  ['{\n"type": "object"\n"required": []}', 'schema:3: '],
  [' \n', 'is empty'],
])('refusal %#', (content, message) => expect(read(content)).rejects.toThrow(message));

test('a stored schema with an unknown keyword still checks its reply', async () => {
  expect(await readOutput('1', '{"type":"number","note":"a"}')).toEqual({ output: 1 });
});

test.each([
  ['a pattern that backtracks', { pattern: '^(a+)+$' }, `"${'a'.repeat(60)}!"`, 'took more than 5 s'],
  ['a schema that refers to itself', { $ref: '#' }, '1', 'broke off'],
  ['a deep reply', {}, `${'['.repeat(100_000)}${']'.repeat(100_000)}`, 'nested more than 100 levels'],
  ['a reply of blank lines', {}, `${'\n'.repeat(3_000_000)}x`, 'holds no JSON'],
])('the check of a reply ends with %s', async (_name, schema, reply, fault) => {
  expect((await readOutput(reply, JSON.stringify(schema))).faults).toContain(fault);
});

test('a bracket that prose leaves open does not hide the answer, and a cut answer is not taken for a part of it', async () => {
  expect(await readOutput('It is in [0, 1).\n{"a": {"b": 1}}', '{"type":"object"}')).toEqual({
    output: { a: { b: 1 } },
  });
  expect(await readOutput('{\n  "a":\n  {"b": 1}', '{"type":"object"}')).toEqual({ faults: 'the reply holds no JSON' });
});
