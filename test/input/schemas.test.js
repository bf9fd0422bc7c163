import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSchema } from '../../cli/jobs/schema-file.ts';
import { checkSchema, readOutput } from '../../engine/turns/content/output-schema.ts';
import { makeProject, refusalOf } from '../config/fixture.js';

const CLEAN = {
  type: 'object',
  properties: { Score: { type: 'integer', maximum: 1000 } },
  required: ['Score'],
  additionalProperties: false,
};
const pretty = JSON.stringify(CLEAN, null, 2);

function read(content) {
  const { work, write } = makeProject();
  return readSchema(write(join(work, 'schema'), content));
}

test.each([
  ['UTF-16 with CRLF', Buffer.from(`\ufeff${pretty.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['comments and a trailing comma', `// Mine\n${pretty.replace('false', 'false,')}`],
  ['a code fence', `\`\`\`json\n${pretty}\n\`\`\`\n`],
  ["OpenAI's wrapper", JSON.stringify({ type: 'json_schema', json_schema: { name: 'a', schema: CLEAN } })],
  [
    'loose YAML',
    'Type: Object\nproperties:\n  Score: {type: int, maximum: "1k", minimum: null}\nrequired: Score\nadditional_properties: "no"',
  ],
])('%s gives the clean schema', (_name, content) => expect(read(content)).toEqual(CLEAN));

test('what is not a keyword stays as it is', async () => {
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    'x-required': 'yes',
    example: { Type: '1' },
    properties: { type: { const: null, default: null }, requried: { enum: ['1', 1, null] }, any: true },
    items: [{ type: ['string', 'null'], note: 'first' }],
  };
  expect(JSON.parse(await checkSchema(schema))).toEqual(schema);
});

test.each([
  [pretty.replace('required', 'requried'), 'schema:9: requried: unknown keyword. Did you mean "required"?'],
  [pretty.replace('1000', '"n/a"'), 'schema:6: properties.Score.maximum: takes a number, not "n/a"'],
  ['properties:\n  a:\n    type: text', 'schema:3: properties.a.type: takes one of object, array'],
  ['properties:\n  a: string', 'schema:2: properties.a: takes a schema'],
  ['{\n"score": "number"}', 'schema:2: score: is no keyword of JSON Schema, so any reply would fit'],
  ['{\n"type": "object"\n"required": []}', 'schema:3: '],
  [' \n', 'is empty'],
])('refusal %#', (content, message) => expect(refusalOf(() => read(content)).message).toContain(message));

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
