/**
 * format-2.jsonl is a store, a home and a git repository as format 2 left them when it was stopped with both of its
 * slots taken. Never regenerate it: every later version must open it and finish its work.
 */
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ownSquad } from '../support/fixtures.js';
import { startRedis } from '../support/redis.js';
import { restore } from './restore.js';

/** The plan is named by its id, since a name is looked up by the repository's path, which was another. */
const PLAN = 'plan_a2bd8f5e4cafcd9379546c5e';

test('a format-2 store with commands, a line for slots, a batch, a question and a plan opens, and its work finishes', async () => {
  const server = await startRedis();
  onTestFinished(() => server.stop());
  const squad = ownSquad({ env: { SQUAD_REDIS_URL: server.url } });
  await restore(squad, server.url, 'format-2.jsonl');
  const jobs = await squad.json(['jobs', 'ls']);
  const jobsWith = (...texts) => texts.map((text) => jobs.find(({ prompt }) => prompt.includes(text)).job_id);
  // The task and the command that were cut off both wait for this file.
  squad.write(join(squad.scratch.home, 'open'));
  await squad.run(['choices', 'resolve', (await squad.json(['choices', 'ls']))[0].choice_id, 'b']);

  const awaited = jobsWith('was done', 'echo begun', 'in line', '[history]', 'one of two', 'two of two', 'Which?');
  expect(await squad.json(['wait', ...awaited])).toMatchObject([
    { stdout: 'was done\n' },
    { stdout: 'begun\nended\n' },
    { stdout: 'in line\n' },
    { reply: expect.stringContaining('remember 42') },
    { reply: 'mock: one of two' },
    { reply: 'mock: two of two' },
    { reply: expect.stringContaining('Answer: b') },
  ]);
  expect(await squad.json(['tasks', 'wait', PLAN])).toMatchObject(Array(3).fill({ status: 'done' }));
  expect(['a', 'b', 'c'].map((task) => squad.git('show', `squad/p/result:${task}.txt`))).toEqual(['1', '2', '3']);
});
