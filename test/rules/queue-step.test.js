/** What is done to make BullMQ agree with a job's record. */
import { expect, test } from 'vitest';
import { queueStep } from '../../engine/model/queue-step.ts';

const NOW = 1000;
const JOBS = {
  pruned: undefined,
  'in its mailbox': { state: 'queued', runnable: false },
  'in line': { state: 'queued', runnable: true, lane: [] },
  admitted: { state: 'queued', runnable: true },
  running: { state: 'running' },
  parked: { state: 'parked' },
  'delayed until later': { state: 'delayed', retry_at: NOW + 1 },
  'delayed until now': { state: 'delayed', retry_at: NOW },
  'delayed for good': { state: 'delayed' },
  cancelled: { state: 'cancelled' },
};
const PLACES = ['unknown', 'waiting', 'delayed', 'waiting-children', 'active', 'failed'];

test.for([
  ['pruned', 'nothing remove remove remove later remove'],
  ['in its mailbox', 'add nothing nothing unpark nothing remove'],
  ['in line', 'add nothing nothing unpark nothing remove'],
  ['admitted', 'add nothing promote unpark later remove'],
  ['running', 'add nothing promote unpark nothing remove'],
  ['parked', 'add nothing nothing nothing nothing remove'],
  ['delayed until later', 'add nothing nothing unpark nothing remove'],
  ['delayed until now', 'add nothing promote unpark later remove'],
  ['delayed for good', 'add nothing nothing unpark nothing remove'],
  ['cancelled', 'nothing nothing promote unpark later nothing'],
])('a job that is %s', ([name, steps]) => {
  expect(PLACES.map((place) => queueStep(JOBS[name], place, NOW)).join(' ')).toBe(steps);
});
