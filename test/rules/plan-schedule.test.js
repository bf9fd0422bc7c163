/** Which of a plan's tasks take their next step, and in what order. */
import { expect, test } from 'vitest';
import { isLive, startable } from '../../engine/plans/schedule.ts';

const planOf = (concurrency, tasks) => ({
  concurrency,
  nodes: Object.entries(tasks).map(([id, node]) => ({ id, depends_on: [], roots: [], resources: [], ...node })),
});
const todo = (more) => ({ status: 'todo', ...more });
const waiting = (step, more) => ({ status: step === 'integrate' ? 'needs_review' : 'in_progress', step, ...more });
const busy = (step, more) => ({ status: 'in_progress', step, busy: {}, ...more });
const database = { resources: ['database'] };
const source = { roots: ['src'] };

test.for([
  ["new tasks go in the plan's order", 2, { c: todo(), a: todo(), b: todo() }, ['c', 'a']],
  ['a task that has begun goes before a new one', 1, { a: todo(), b: waiting('check') }, ['b']],
  ['a merge goes before both', 9, { a: todo(), b: waiting('work'), c: waiting('integrate') }, ['c', 'b', 'a']],
  ['a merge gets a resource first', 9, { a: waiting('check', database), b: waiting('integrate', database) }, ['b']],
  ['a full plan starts nothing', 1, { a: busy('work'), b: todo(), c: waiting('review') }, []],
  ['a merge needs no room', 1, { a: busy('work'), b: waiting('integrate') }, ['b']],
  ['a merge takes no room', 1, { a: busy('integrate'), b: todo() }, ['b']],
  ['merges go one at a time', 9, { a: waiting('integrate'), b: waiting('integrate') }, ['a']],
  ['a dependency must be done', 9, { a: { status: 'needs_review' }, b: todo({ depends_on: ['a'] }) }, []],
  ['a cancelled dependency is not done', 9, { a: { status: 'cancelled' }, b: todo({ depends_on: ['a'] }) }, []],
  ['a done dependency frees its dependent', 9, { a: { status: 'done' }, b: todo({ depends_on: ['a'] }) }, ['b']],
  [
    'a held resource keeps only its users waiting',
    9,
    { a: busy('work', database), b: todo(database), c: todo() },
    ['c'],
  ],
  [
    'scopes that overlap take turns',
    9,
    { a: todo(source), b: todo({ roots: ['src/x'] }), c: todo({ roots: ['src2'] }) },
    ['a', 'c'],
  ],
  ['a merge does not wait for a scope', 9, { a: busy('work', source), b: waiting('integrate', source) }, ['b']],
  ['a blocked task holds nothing', 1, { a: { status: 'blocked', ...database }, b: todo(database) }, ['b']],
])('%s', ([, concurrency, tasks, expected]) => {
  expect(startable(planOf(concurrency, tasks)).map(({ id }) => id)).toEqual(expected);
});

test.for([
  [{ a: busy('work') }, true],
  [{ a: todo() }, true],
  [{ a: { status: 'blocked' }, b: todo({ depends_on: ['a'] }) }, false],
  [{ a: { status: 'needs_review' }, b: { status: 'done' } }, false],
])('the plan %j is live: %s', ([tasks, expected]) => {
  expect(isLive(planOf(1, tasks))).toBe(expected);
});
