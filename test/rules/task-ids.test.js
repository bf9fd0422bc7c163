import { afterEach, expect, test, vi } from 'vitest';
import { newJobId } from '../../engine/base/ids.ts';
import { MAX_BATCH_TASKS } from '../../engine/base/limits.ts';
import { Delivery } from '../../mcp/delivery.ts';
import { firstTaskId, laterTaskId, withWorkIds, workOf } from '../../mcp/task-ids.ts';
import { Tasks } from '../../mcp/tasks.ts';

const [a, b, plan] = [`job_${'a'.repeat(14)}`, `job_${'b'.repeat(14)}`, `plan_${'c'.repeat(24)}`];

afterEach(() => vi.useRealTimers());

test.each([{ job_ids: [a] }, { job_ids: [a, b] }, { plan }])("a task's id gives back its work: %j", (work) => {
  expect([workOf(firstTaskId(work)), workOf(laterTaskId(work))]).toEqual([work, work]);
  expect(laterTaskId(work)).not.toBe(laterTaskId(work));
});

test("the id for the largest batch is short enough for Claude Code, and serves as the jobs' ids", () => {
  const job_ids = Array.from({ length: MAX_BATCH_TASKS }, newJobId);
  const id = laterTaskId({ job_ids });
  expect(id.length).toBeLessThan(950);
  expect(workOf(id)).toEqual({ job_ids });
  expect(withWorkIds({ job_ids: [`${id.slice(0, 125)}...`] }, [id])).toEqual({ job_ids });
});

test.each(['', 'job_a', 'jobs_a', 'scout', `${a},`, `${a},${plan}`, `${a}~`, Array(101).fill(a).join()])(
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
