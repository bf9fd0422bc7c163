import { afterEach, expect, test, vi } from 'vitest';
import { Delivery } from '../../mcp/delivery.ts';
import { firstTaskId, laterTaskId, withWorkIds, workOf } from '../../mcp/task-ids.ts';
import { Tasks } from '../../mcp/tasks.ts';

const [a, b, plan] = [`job_${'a'.repeat(14)}`, `job_${'b'.repeat(14)}`, `plan_${'c'.repeat(24)}`];

afterEach(() => vi.useRealTimers());

test.each([{ job_ids: [a] }, { job_ids: [a, b] }, { plan }])("a task's id gives back its work: %j", (work) => {
  expect([workOf(firstTaskId(work)), workOf(laterTaskId(work))]).toEqual([work, work]);
  expect(laterTaskId(work)).not.toBe(laterTaskId(work));
});

test.each(['', 'job_a', 'scout', `${a},`, `${a},${plan}`, `${a}~`, Array(101).fill(a).join()])(
  'no task has the id %s',
  (text) => expect(workOf(text)).toBeUndefined(),
);

test('only the arguments that name work are read as task ids', () => {
  const marked = `${a}~123abc`;
  expect(withWorkIds({ jobId: marked, job_ids: [`${a},${b}~123abc`], task: marked, plan: 'p~123abc' }, [])).toEqual({
    jobId: a,
    job_ids: [a, b],
    task: marked,
    plan: 'p~123abc',
  });
});

test('a task that its host has stopped polling holds back neither notices nor the next task', () => {
  vi.useFakeTimers();
  const delivery = new Delivery(false);
  const tasks = new Tasks(undefined, delivery);
  const begin = () => tasks.begin({ isStart: true, standing: { work: { job_ids: [a] } } }, [])?.taskId;
  expect([begin(), begin(), [...delivery.awaited.values()]]).toEqual([a, undefined, [[a]]]);
  vi.runAllTimers();
  expect(delivery.awaited.size).toBe(0);
  expect(begin()).toMatch(`${a}~`);
});
