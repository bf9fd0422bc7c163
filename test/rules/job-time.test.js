import { expect, test } from 'vitest';
import { usageByAttempt, workingSpans } from '../../engine/model/job-time.ts';

const used = (tokens, cost_usd) => ({ input_tokens: tokens, cached_input_tokens: 0, output_tokens: 0, cost_usd });

test('a job works during its attempts, but not while a question is open', () => {
  const job = { history: [{ started_at: 10, ended_at: 20 }], attempt: { started_at: 30 } };
  const questions = [
    [18, 25],
    [40, 60],
    [50, 70],
  ];
  expect(workingSpans(job, questions, 100)).toEqual([
    [10, 18],
    [30, 40],
    [70, 100],
  ]);
});

test('what a job has used goes to the CLI and the time of each attempt', () => {
  const history = [
    { cli: 'codex', ended_at: 10, used: used(100, 1) },
    { cli: 'pi', ended_at: 20, used: used(100, 1) },
  ];
  expect(usageByAttempt({ cli: 'claude', history, usage: used(150, 3) }, 99)).toEqual([
    { cli: 'codex', at: 10, usage: used(100, 1) },
    { cli: 'claude', at: 99, usage: used(50, 2) },
  ]);
});

test('a job whose attempts tell no usage has all of it at its end', () => {
  const job = { cli: 'pi', history: [{ cli: 'pi', ended_at: 10 }], usage: used(5), finished_at: 10 };
  expect(usageByAttempt(job, 99)).toEqual([{ cli: 'pi', at: 10, usage: used(5) }]);
});
