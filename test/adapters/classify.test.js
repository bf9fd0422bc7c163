import { expect, test } from 'vitest';
import { classify } from '../../adapters/common/classify.ts';
import { exitFailure } from '../../adapters/process/cli-process.ts';

test.each([
  ['429 Rate limit reached. Please try again in 7.5s. See the docs.', 7500],
  ['429 Rate limit reached. Try again in 1m 20s. Upgrade at https://example.com/settings/billing', 80_000],
  ['You exceeded your current quota, please check your plan and billing details. Please retry in 34s.', 34_000],
  ['You have hit your ChatGPT usage limit (plus plan). Try again in ~123 min.', 123 * 60_000],
])('a limit that names its end is waited out: %s', (message, waitMs) => {
  const before = Date.now();
  const { kind, resetAt } = classify(message);
  expect(kind).toBe('rate_limit');
  expect(resetAt).toBeGreaterThanOrEqual(before + waitMs);
  expect(resetAt).toBeLessThanOrEqual(Date.now() + waitMs);
});

test.each([
  '429 You exceeded your current quota, please check your plan and billing details.',
  '402 Payment required. Try again in 5 minutes.',
])('an empty account is not: %s', (message) => {
  expect(classify(message)).toEqual({ kind: 'billing', message });
});

test.each([
  ['offline', 'Request timed out.'],
  ['offline', 'connect ETIMEDOUT 127.0.0.1:443'],
  ['offline', 'read ECONNRESET'],
  ['offline', 'Connection error.'],
  ['offline', 'Failed to authenticate: getaddrinfo EAI_AGAIN login.example.com'],
  ['overloaded', 'API Error: 529 Busy'],
  ['overloaded', 'Overloaded'],
  ['overloaded', '503 The model is overloaded. Please try again later.'],
  ['overloaded', '429 The engine is currently overloaded, please try again later'],
  ['overloaded', '{"type":"error","error":{"type":"overloaded_error","message":"Sorry"}}'],
  ['rate_limit', "403 You've reached your usage limit for this billing cycle. Your quota will be refreshed."],
  ['rate_limit', "You've hit your Opus limit · resets 9:34am (UTC)"],
  ['rate_limit', 'You’ve hit your usage limit. Upgrade to Plus to continue using Codex, or try again at 9:34 AM.'],
  ['rate_limit', '429 Slow down. See https://example.com/billing for higher limits.'],
  ['rate_limit', 'RESOURCE_EXHAUSTED: Come back later'],
  ['rate_limit', 'Too Many Requests'],
  ['billing', 'Your workspace is out of credits. Add credits to continue.'],
  ['billing', 'You hit your spend cap set in your workspace.'],
  ['billing', 'To use Codex with your ChatGPT plan, upgrade to Plus: https://example.com/plus.'],
  ['billing', '400 Your credit balance is too low to access the API.'],
  ['billing', "Error code: 429 - {'error': {'message': 'No.', 'type': 'insufficient_quota'}}"],
  ['auth', 'Not logged in · Please run /login'],
  ['auth', 'Error: Unauthorized'],
  ['auth', '400 API key not valid. Please pass a valid API key.'],
  ['auth', 'Missing environment variable: `OPENAI_API_KEY`.'],
  ['auth', 'Your access token could not be refreshed. Please log out and sign in again.'],
  ['input_too_large', '400 prompt is too long: 2000000 tokens > 1000000 maximum'],
  ['invalid', 'The model `gpt-9.1` does not exist'],
  ['invalid', "error: unknown option '--nope'"],
  ['invalid', '400 Unsupported value for authentication_method'],
  ['transient', '500 The rate limit service failed'],
  ['transient', 'Something went wrong'],
])('%s: %s', (kind, message) => {
  expect(classify(message)).toEqual({ kind, message });
});

test('the status that a CLI gives counts before one in the text', () => {
  expect(classify('Error: 401 from a proxy', 529).kind).toBe('overloaded');
});

const NAMES = [
  'src/billing.ts',
  'src/authentication.ts',
  'src/rate-limiter.ts',
  'unauthorized',
  'overloaded.log',
  'pages/login',
  'errors/429.html',
  'ECONNREFUSED.md',
  'insufficient_quota.json',
  'rate_limit_exceeded',
  'docs/usage limit reached.txt',
];

test.each(NAMES)('a crash that names %s is only a crash', (name) => {
  for (const stderr of [
    `Error: EMFILE: too many open files, open '${name}'`,
    `Could not parse "./${name}"`,
    `Cannot read ${name.replaceAll(' ', '-')} just now`,
    `TypeError: x is not a function\n    at check (/app/${name}:429:7)`,
    `Traceback (most recent call last):\n  File "/app/${name}", line 401, in main\nKeyError: '${name}'`,
  ]) {
    expect(exitFailure('tool', 1, stderr).kind, stderr).toBe('transient');
  }
});

test.each([
  ['transient', 'ReferenceError: unauthorized is not defined'],
  ['transient', 'TypeError: this.rateLimit.check is not a function'],
  ['transient', 'Failed to load the rate limit settings of the billing module'],
  ['transient', 'Error: model.ts not found'],
  [
    'transient',
    '/app/main.js:3\n  if (tries) log("Rate limit exceeded", x.y);\n                  ^\n\nTypeError: no x',
  ],
  ['transient', '429 |   throw new Error("Too many requests");\nerror: boom'],
  ['transient', 'Rate limit exceeded, retrying\nRangeError: Invalid string length\n    at run (main.js:1:1)'],
  ['offline', 'TypeError: fetch failed\n    at run (billing.js:1:1)'],
  ['billing', 'Error: Your credit balance is too low\n    at run (auth.js:1:1)'],
  ['rate_limit', 'Working.\nAPI Error: 429 Slow down'],
  ['auth', '401 No'],
])('an exit is %s after %j', (kind, stderr) => {
  expect(exitFailure('tool', 1, stderr)).toEqual({ kind, message: `tool exited with code 1: ${stderr}` });
});
