import { expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);

test('with_refs delivers the artifacts and jobs that a message names, and message_only does not', async () => {
  const { artifact_id } = await squad.call('artifacts.post', { kind: 'notes', content: 'the notes' });
  const first = await work.run('[say the finding]');
  const message = `[say ok] use ${artifact_id}, ${first.job_id} and job_00000000000000`;
  await work.send(first, message);
  squad.write('squad.yml', 'context_policy: {default: with_refs}');
  await work.send(first, message);
  const [, alone, withRefs] = await work.prompts(first);
  expect(alone).toBe(message);
  expect(withRefs).toMatch(/\(notes\) ---\nthe notes[\s\S]*completed\) ---\nthe finding[\s\S]*\(not found\)/);
});

test('english_input is off unless configured, and then refuses before anything is stored', async () => {
  const job = await work.run('请修复这个测试');
  squad.write('squad.yml', 'subagents: {mock: {english_input: {minimum_ratio: 0.6}}}');
  const before = await squad.list('jobs.list');
  for (const message of ['请修复 the test', 'Исправь этот test', '`only code`']) {
    await expect(work.send(job, message)).rejects.toMatchObject(refusal('claude_input_requires_english'));
  }
  await expect(work.run('请修复')).rejects.toMatchObject(refusal('claude_input_requires_english'));
  expect(await squad.list('jobs.list')).toEqual(before);
  expect((await work.send(job, 'Translate `请修复这个测试` in ./文档/说明.md')).state).toBe('completed');
});
