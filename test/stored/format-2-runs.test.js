/**
 * format-2-runs.jsonl is an export with a script's run and a module's, each parked at a question that quotes all that
 * it had seen. Never regenerate it: every later version must replay them to the same steps, times and random numbers.
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownSquad } from '../support/fixtures.js';
import { filledIn } from './restore.js';

test('stored runs replay as they first went, and repeat no step', async () => {
  const squad = ownSquad({ env: { SQUAD_HOST: 'laptop' } });
  squad.write('runs.jsonl', filledIn(squad, 'format-2-runs.jsonl'));
  expect(await squad.json(['import', 'runs.jsonl'])).toMatchObject({ unfinished_jobs: 2 });

  const choices = await squad.json(['choices', 'ls', '--all']);
  expect(choices.map(({ workflow }) => workflow)).toEqual(['module', 'script']);
  for (const { choice_id, job_id, question } of choices) {
    await squad.call('choices.resolve', { choice_id, selected: 'yes' });
    const before = JSON.parse(question.slice('Go on after '.length, -1));
    expect((await squad.call('jobs.wait', { job_id })).output).toEqual({ before, answer: 'yes', last: 'last' });
  }
  expect(squad.mockLog('prompt').map(({ text }) => text.split('\n')[0])).toEqual(['[say last]', '[say last]']);
  expect(existsSync(join(squad.work, 'commands'))).toBe(false);
});
