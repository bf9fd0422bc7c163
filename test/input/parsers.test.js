// Choice blocks, front matter and edits of the hosts' files have their properties beside their other tests.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { z } from 'zod';
import { LineSplitter } from '../../adapters/process/lines.ts';
import { jsonExcess, MAX_JSON_VALUES, MAX_NESTING } from '../../engine/base/input/json.ts';
import { parseYaml } from '../../engine/base/input/yaml.ts';
import { extractChoices, MAX_BLOCK_OPTIONS, MAX_BLOCKS } from '../../engine/model/choice-blocks.ts';

const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 30, size: 'max' });
const readYaml = (text, prose) => parseYaml(text, z.unknown(), { name: 'file', code: 'validation_error', prose }).value;

test('lines come out whole wherever the bytes are cut, and one that is too long harms no other', () => {
  const lines = fc.array(textOf('a', '"', '\r', '\u2028', 'é', '汉', '🙂'));
  const property = fc.property(lines, fc.array(fc.nat(20)), fc.nat(80), (given, cuts, maxBytes) => {
    const seen = [];
    const splitter = new LineSplitter(
      (line) => seen.push(line),
      () => seen.push(null),
      maxBytes,
    );
    let rest = Buffer.from(given.join('\n'));
    for (const size of [...cuts, rest.length]) {
      splitter.push(rest.subarray(0, size));
      rest = rest.subarray(size);
    }
    splitter.flush();
    expect(seen).toEqual(given.filter(Boolean).map((line) => (Buffer.byteLength(line) > maxBytes ? null : line)));
  });
  fc.assert(property, { seed: 9, numRuns: 500 });
});

test('the nesting of JSON is counted exactly, whatever its strings hold', () => {
  const property = fc.property(
    textOf('[', '{', ']', '"', '\\', ','),
    fc.integer({ min: 98, max: 103 }),
    (text, depth) => {
      const value = Array.from({ length: depth }).reduce(
        (inner, _, at) => (at % 2 ? [text, inner] : { [text]: inner }),
        1,
      );
      expect(jsonExcess(JSON.stringify(value)) !== undefined).toBe(depth > MAX_NESTING);
    },
  );
  fc.assert(property, { seed: 9, numRuns: 200 });
  const zeros = (length) => JSON.stringify(Array(length).fill(0));
  expect(jsonExcess(zeros(MAX_JSON_VALUES))).toBeUndefined();
  expect(jsonExcess(zeros(MAX_JSON_VALUES + 1))).toBe('has more than 200,000 values');
});

test('YAML gives back what was written, with its aliases and any line end', () => {
  const value = fc.dictionary(fc.stringMatching(/^[a-z]{1,5}$/), fc.array(fc.oneof(fc.string(), fc.integer())));
  const property = fc.property(value, fc.constantFrom('\n', '\r\n', '\r'), (shared, lineEnd) => {
    const whole = { first: shared, others: [shared, { shared }] };
    expect(readYaml(stringify(whole).replaceAll('\n', lineEnd))).toEqual(whole);
  });
  fc.assert(property, { seed: 9, numRuns: 100 });
});

test('any text is either YAML or refused with the name of its file', () => {
  const text = textOf(
    'a',
    ': ',
    '- ',
    '\n',
    ' ',
    '\t',
    '[',
    ']',
    '{',
    '}',
    ',',
    '&a ',
    '*a',
    '<<',
    '"',
    '|',
    '? ',
    '---',
    ' #1',
    '!!str ',
  );
  const property = fc.property(text, (given) => {
    try {
      readYaml(given, ['a']);
    } catch (error) {
      expect(error).toMatchObject({ code: 'validation_error', message: expect.stringMatching(/^file:/) });
    }
  });
  fc.assert(property, { seed: 9, numRuns: 500 });
});

test('YAML may nest to the limit, and each task of the largest plan may use an alias', () => {
  const nested = (depth) => `${'['.repeat(depth)}a${']'.repeat(depth)}`;
  expect(readYaml(nested(MAX_NESTING)).flat(MAX_NESTING)).toEqual(['a']);
  expect(() => readYaml(nested(MAX_NESTING + 2))).toThrow('nesting exceeded');
  expect(readYaml(`- &a {cli: mock}\n${'- <<: *a\n'.repeat(2000)}`)).toEqual(Array(2001).fill({ cli: 'mock' }));
});

test.each([
  ['notes:\n- Returns: a, b # a remark\n# another\n- Ends with:\n', ['Returns: a, b', 'Ends with:']],
  [
    'notes:\n  - Prints: "a # b"\n  - Gives: [a, b] #1\n  - "Quoted" #c',
    ['Prints: "a # b"', 'Gives: [a, b] #1', 'Quoted'],
  ],
  ['notes:\n  - Spans\n    two #2\n  - Stops\n    #- Not this\n  - 12 #3', ['Spans two #2', 'Stops', '12 #3']],
  ['notes: [Returns: JSON, Plain, Exits: 0]', ['Returns: JSON', 'Plain', 'Exits: 0']],
  ['base: &a\n  notes: Fix #12\n<<: *a', ['Fix #12']],
])('the sentences of %j are read as they were typed', (text, notes) => {
  const schema = z.object({ base: z.unknown().optional(), notes: z.array(z.string()) });
  expect(parseYaml(text, schema, { name: 'file', code: 'validation_error', prose: ['notes'] }).value.notes).toEqual(
    notes,
  );
});

test('choice blocks past the limit stay as text, and options past theirs are left out', () => {
  const options = Array.from({ length: MAX_BLOCK_OPTIONS + 1 }, (_, at) => at);
  const block = `%%AGENT_SQUAD_CHOICE%%${JSON.stringify({ question: 'Which?', options })}%%END_AGENT_SQUAD_CHOICE%%`;
  const { text, asked } = extractChoices(block.repeat(MAX_BLOCKS + 1));
  expect(asked.map((question) => question.options.length)).toEqual(Array(MAX_BLOCKS).fill(MAX_BLOCK_OPTIONS));
  expect(text).toBe(block);
});
