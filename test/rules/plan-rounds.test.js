/** Where a task goes after a check, a review or a merge, and when it has gone round often enough. */
import { expect, test } from 'vitest';
import { withDefaults } from '../../engine/model/plan-spec.ts';
import { judge } from '../../engine/plans/evidence.ts';
import { isAcceptedInAdvance, mayRepair, rewoundStep, routeMerge, routeReview } from '../../engine/plans/rules.ts';

const specOf = (fields) => withDefaults({ id: 'a', objective: 'Do it', acceptance: ['it works'], ...fields });
const taskOf = (fields, rounds) => ({ spec: specOf(fields), rounds: { repairs: 0, reviews: 0, ...rounds } });
const runs = (...results) => results.map((result) => ({ command: 'check', result, output: '' }));

test.for([
  ['a change that passes', {}, {}, 'pass'],
  ['a failed check', {}, { runs: runs('pass', 'fail') }, 'fail'],
  ['a check that cannot run', {}, { runs: runs('could_not_run') }, 'could_not_run'],
  ['a failed check beside one that cannot run', {}, { runs: runs('could_not_run', 'fail') }, 'fail'],
  ['no change', {}, { changed: [] }, 'fail'],
  ['no change, where none is expected', { expect_changes: false }, { changed: [] }, 'pass'],
  ['a change, where none is expected', { expect_changes: false }, {}, 'fail'],
  ['a change outside the scope', { scope: ['docs'] }, {}, 'fail'],
  ['conflict markers', {}, { unresolved: ['src/a.js'] }, 'fail'],
  ['a repository inside', {}, { nested: ['vendor/'] }, 'fail'],
])('the evidence of %s', ([, fields, found, expected]) => {
  const findings = { changed: [{ path: 'src/a.js' }], unresolved: [], nested: [], runs: runs('pass'), ...found };
  expect(judge(specOf(fields), findings).result).toBe(expected);
});

test.for([
  [{}, 1, true],
  [{}, 2, false],
  [{ rounds: 0 }, 0, false],
  [{ rounds: 5 }, 4, true],
])('a task with %j, after %i repairs, may have another: %s', ([fields, repairs, expected]) => {
  expect(mayRepair(taskOf(fields, { repairs }))).toBe(expected);
});

test.for([
  ['pass', 9, {}, 'offer'],
  ['could_not_run', 0, {}, 'no_verdict'],
  ['fail', 1, {}, 'revise'],
  ['fail', 2, {}, 'out_of_rounds'],
  ['fail', 0, { rounds: 0 }, 'out_of_rounds'],
  ['fail', 2, { rounds: 3 }, 'revise'],
])('a review of %s, after %i objections of the reviewer %j, leads to %s', ([result, reviews, reviewer, expected]) => {
  expect(routeReview(taskOf({ reviewer }, { reviews }), { result })).toBe(expected);
});

test.for([
  ['checks', 'done', true],
  ['checks', 'unstated', true],
  ['checks', 'partial', false],
  ['manual', 'done', false],
])('with accept: %s, a report of %s is accepted in advance: %s', ([accept, outcome, expected]) => {
  expect(isAcceptedInAdvance({ ...taskOf({ accept }), report: { outcome } })).toBe(expected);
});

test.for([
  ['merged', 2, [], 'done'],
  ['changed', undefined, [], 'recheck'],
  ['changed', 1, [], 'recheck'],
  ['changed', 2, [], 'keeps_changing'],
  ['conflict', 2, [], 'repair'],
  ['checks_failed', 0, ['could_not_run', 'fail'], 'repair'],
  ['checks_failed', 0, ['pass', 'could_not_run'], 'could_not_run'],
])(
  'a merge that ends as %s, after %s rechecks and with the checks %j, leads to %s',
  ([outcome, rechecks, results, expected]) => {
    expect(routeMerge(taskOf({}, { rechecks }), { outcome, runs: runs(...results) })).toBe(expected);
  },
);

test.for([
  ['review', { title: 'Other' }, 'review'],
  ['review', { checks: ['true'] }, 'check'],
  ['review', { scope: ['src'] }, 'check'],
  ['work', { checks: ['true'] }, 'work'],
  ['check', { objective: 'Other' }, 'work'],
  ['review', { acceptance: ['other'] }, 'work'],
  ['check', { depends_on: ['b'] }, undefined],
  [undefined, { objective: 'Other' }, undefined],
])('a task that is blocked at %s and changed by %j goes on from %s', ([step, change, expected]) => {
  expect(rewoundStep(step, specOf({}), specOf(change))).toBe(expected);
});
