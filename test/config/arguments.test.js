import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseArguments } from '../../engine/base/input/arguments.ts';
import { duration } from '../../engine/base/input/values.ts';
import { refusalOf } from './fixture.js';

const schema = z.object({
  message: z.string().min(1),
  job_id: z.string().optional(),
  profile: z.string().optional(),
  background: z.boolean().default(false),
  timeout_ms: z.int().min(0).optional(),
  wait: duration.optional(),
  mode: z.enum(['queue', 'steer']).optional(),
  checks: z.array(z.string()).optional(),
  worktree: z.union([z.boolean(), z.object({ base: z.string() })]).optional(),
  output_schema: z.record(z.string(), z.unknown()).optional(),
  tasks: z.array(z.object({ task: z.string(), count: z.int().optional() })).optional(),
});
const parse = (given) => parseArguments(schema, { message: 'hi', ...given });

test.each([
  [{ job_id: null, timeout_ms: '', mode: '', background: null, wait: null }, {}],
  [
    { background: 'true', timeout_ms: '5000', mode: 'Steer', wait: '2s' },
    { background: true, timeout_ms: 5000, mode: 'steer', wait: 2000 },
  ],
  [
    { jobId: 7, permission_profile: 'auto', timeoutMs: 1 },
    { job_id: '7', profile: 'auto', timeout_ms: 1 },
  ],
  [{ checks: '["a", "b"]' }, { checks: ['a', 'b'] }],
  [{ checks: "['a', 'b']" }, { checks: ['a', 'b'] }],
  [{ timeout_ms: '10 min' }, { timeout_ms: 600_000 }],
  [{ timeout_ms: '5k' }, { timeout_ms: 5000 }],
  [{ timeout_ms: 'null', background: 'None', checks: 'undefined', job_id: 'null' }, { job_id: 'null' }],
  [{ checks: 'echo a, b' }, { checks: ['echo a, b'] }],
  [{ checks: '[ -f a ]' }, { checks: ['[ -f a ]'] }],
  [{ checks: '{"a": 1}' }, { checks: ['{"a": 1}'] }],
  [{ worktree: 'false' }, { worktree: false }],
  [{ worktree: '{"Base": "main"}' }, { worktree: { base: 'main' } }],
  [{ output_schema: '{"const": null, "maxItems": "1"}' }, { output_schema: { const: null, maxItems: '1' } }],
  [{ tasks: '[{"message": "a", "count": "2"}]' }, { tasks: [{ task: 'a', count: 2 }] }],
  [{ tasks: '{"task": "a"}' }, { tasks: [{ task: 'a' }] }],
  [{ task: 'hi', timeout_ms: 0, checks: [] }, {}],
  [{ message: ' {"a": 1} ' }, { message: ' {"a": 1} ' }],
])('understands %j', (given, expected) => {
  expect(parse(given)).toEqual({ message: 'hi', background: false, ...expected });
});

test.each([
  [{ message: null }, 'Argument message: is missing. It takes text.'],
  [{ message: '' }, 'Argument message: must not be empty.'],
  [{ task: 'other' }, 'Argument task: gives message a second, different value.'],
  [{ backgrond: true }, 'Argument backgrond: unknown key. Did you mean "background"?'],
  [{ constructor: 1 }, expect.stringContaining('Argument constructor: unknown key. The keys here are message,')],
  [{ background: 'maybe' }, 'Argument background: takes true or false, not "maybe".'],
  [{ mode: 'stear' }, 'Argument mode: takes one of queue, steer, not "stear". Did you mean "steer"?'],
  [{ timeout_ms: -1 }, 'Argument timeout_ms: must be at least 0, not -1.'],
  [{ worktree: 5 }, 'Argument worktree: takes true or false or keys and values, not 5.'],
  [{ tasks: [{ task: 'a', count: 1.5 }] }, 'Argument tasks[0].count: takes a whole number, not 1.5.'],
])('refuses %j', (given, message) => {
  expect(refusalOf(() => parse(given))).toMatchObject({ code: 'validation_error', message });
});

test('any JSON is either understood or refused as a validation error', () => {
  const argumentSets = fc.dictionary(fc.constantFrom(...Object.keys(schema.shape)), fc.jsonValue());
  const property = fc.property(fc.oneof(argumentSets, fc.jsonValue()), (raw) => {
    try {
      return typeof parseArguments(schema, raw).message === 'string';
    } catch (error) {
      return error.code === 'validation_error';
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
