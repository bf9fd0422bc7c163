import { describe, expect, test } from 'vitest';
import { afterProgress, afterSetback, isOutageLong } from '../../engine/model/retry-policy.ts';

const NOW = 1_000_000;
const NONE = { failures: 0, recoveries: 0, outages: 0, limits: 0 };
/** With chance at 1, no jitter is taken off a delay. */
const at = (now = NOW, chance = 1) => ({ now, random: () => chance });

/** What follows each of `times` like setbacks in a row: a delay in milliseconds, or `fail`. */
function series(setback, times, { settings, chance } = {}) {
  let job = { setbacks: NONE, settings: { attempts: 3, ...settings } };
  return Array.from({ length: times }, () => {
    const { setbacks, next } = afterSetback(job, setback, at(NOW, chance));
    job = { ...job, setbacks };
    return next.action === 'fail' ? 'fail' : (next.at ?? next.until ?? NOW) - NOW;
  });
}

describe('the delay doubles up to its ceiling', () => {
  test.for([
    ['transient', [2000, 4000, 8000, 16_000, 32_000, 64_000, 120_000, 120_000]],
    ['offline', [2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000]],
    ['overloaded', [2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000]],
    ['rate_limit', [10_000, 20_000, 40_000, 80_000, 160_000, 320_000, 640_000, 900_000, 900_000]],
    ['lost_keeper', [0, 0, 0, 250, 500, 1000, 2000, 4000, 8000, 10_000, 10_000]],
    ['worker_error', [1000, 2000, 4000, 8000, 16_000]],
  ])('after %s', ([kind, delays]) => {
    expect(series({ kind }, delays.length, { settings: { attempts: 99 } })).toEqual(delays);
  });

  test('and chance takes off at most half', () => {
    expect(series({ kind: 'offline' }, 3, { chance: 0 })).toEqual([1000, 2000, 4000]);
  });
});

test.for([
  ['transient', {}, 3],
  ['transient', { attempts: 1 }, 1],
  ['lost_keeper', {}, 21],
  ['rate_limit', {}, 101],
  ['rate_limit', { pauses: 3 }, 4],
  ['worker_error', {}, 6],
  ...['auth', 'billing', 'invalid', 'missing', 'conversation_lost', 'input_too_large', 'cut_off', 'stopped'].map(
    (kind) => [kind, {}, 1],
  ),
])('%s with the settings %o fails the job at number %i', ([kind, settings, number]) => {
  expect(series({ kind }, 200, { settings }).indexOf('fail') + 1).toBe(number);
});

test.for(['offline', 'overloaded'])('%s never fails a job', (kind) => {
  expect(series({ kind }, 2000, { settings: { attempts: 1 } })).not.toContain('fail');
});

test.for(['offline', 'overloaded', 'rate_limit', 'lost_keeper', 'worker_error'])('%s spends no attempt', (kind) => {
  expect(afterSetback({ setbacks: NONE, settings: { attempts: 1 } }, { kind }, at()).setbacks.failures).toBe(0);
});

test('a limit lasts until the reset that it names, unless that keeps lying in the past', () => {
  expect(series({ kind: 'rate_limit', resetAt: NOW + 5 }, 4)).toEqual([5, 5, 5, 5]);
  expect(series({ kind: 'rate_limit', resetAt: NOW - 5 }, 4)).toEqual([-5, -5, 40_000, 80_000]);
});

test('an outage is long from 15 s after it was first met, and is over once the model answers', () => {
  const meet = (setbacks, now) => afterSetback({ setbacks, settings: {} }, { kind: 'overloaded' }, at(now));
  const { setbacks } = meet(meet(NONE, NOW).setbacks, NOW + 9000);
  expect([14_999, 15_000].map((later) => isOutageLong(setbacks, NOW + later))).toEqual([false, true]);
  expect(isOutageLong(afterProgress(setbacks), NOW + 60_000)).toBe(false);
  expect(meet(afterProgress(setbacks), NOW).next.at).toBe(NOW + 2000);
});
