import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { suggestion } from '../../engine/base/input/suggest.ts';
import { count, duration, flag, formatDuration, list, parseDuration } from '../../engine/base/input/values.ts';
import { command } from '../../engine/config/command.ts';
import { refusalOf } from './fixture.js';

const SEEDED = { seed: 1, numRuns: 300 };

test.each([
  ['10m', 600_000],
  [' 10 Min ', 600_000],
  ['1h30m', 5_400_000],
  ['1 hour, 30 minutes', 5_400_000],
  ['1.5s', 1500],
  ['250ms', 250],
  ['0', 0],
])('the duration %j is %i ms', (text, milliseconds) => {
  expect(parseDuration(text)).toBe(milliseconds);
  expect(duration.parse(text)).toBe(milliseconds);
});

test.each(['', 'soon', '-5m', '1h30', '1,5h', '2 months', 'x10m'])('%j is not a duration', (text) => {
  expect(refusalOf(() => parseDuration(text)).code).toBe('validation_error');
});

test('a bare number is refused with the fix', () => {
  expect(refusalOf(() => parseDuration('600')).hint).toContain('600s');
  expect(duration.safeParse(600).error.issues).toMatchObject([{ message: expect.stringContaining('600s') }]);
  expect(duration.parse(0)).toBe(0);
});

test('durations are shown short, and rounding carries over', () => {
  const shown = [850, 999.7, 4200, 59_970, 200_000, 3_599_800, 7_500_000, 93_600_000].map(formatDuration);
  expect(shown).toEqual(['850ms', '1s', '4.2s', '1m', '3m 20s', '1h', '2h 5m', '1d 2h']);
});

test('a shown duration reads back to within its rounding', () => {
  const readsBack = (ms) => Math.abs(parseDuration(formatDuration(ms)) - ms) <= ms * 0.05;
  fc.assert(fc.property(fc.nat(), readsBack), SEEDED);
});

test('counts, flags and lists are read as people write them', () => {
  for (const text of ['250k', '250_000', '250,000', '250000', '0.25M']) expect(count.parse(text)).toBe(250_000);
  for (const value of ['', '1,5', '10m', 1.5, -1, true]) expect(count.safeParse(value).success).toBe(false);
  expect(['TRUE', 'yes', 'No', 'off'].map((text) => flag.parse(text))).toEqual([true, true, false, false]);
  const names = list(z.string());
  for (const value of ['a, b', '["a","b"]', ['a', 'b']]) expect(names.parse(value)).toEqual(['a', 'b']);
  expect(names.parse('src/*.{js,ts}')).toEqual(['src/*.{js,ts}']);
});

test('their JSON Schema tells a caller what to send', () => {
  const schema = z.object({ wait: duration.describe('How long').optional(), count, flag, names: list(z.string()) });
  expect(z.toJSONSchema(schema, { io: 'output' }).properties).toEqual({
    wait: { type: 'string', description: 'How long' },
    count: { type: 'integer', minimum: 0 },
    flag: { type: 'boolean' },
    names: { type: 'array', items: { type: 'string' } },
  });
});

test('only a near miss gets a suggestion', () => {
  const suggested = ['timout', 'Time-Out', 'cil', 'colour', 'id'].map((word) => suggestion(word, ['timeout', 'cli']));
  expect(suggested).toEqual(['timeout', 'timeout', 'cli', undefined, undefined]);
});

test('a command string splits like shell words, and shell syntax is refused', () => {
  expect(command.parse(`"my agent" --name='a b' c\\ d "\\"" ''`)).toEqual(['my agent', '--name=a b', 'c d', '"', '']);
  for (const text of ['agent | tee', 'agent $HOME', 'agent "open', '']) {
    expect(command.safeParse(text).success).toBe(false);
  }
  const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
  const survivesQuoting = (words) =>
    void expect(command.parse(`agent ${words.map(quote).join(' ')}`)).toEqual(['agent', ...words]);
  fc.assert(fc.property(fc.array(fc.string()), survivesQuoting), SEEDED);
});
