/** Promise 8: a subagent acts only on its descendants. */

import { beforeAll, expect, test } from 'vitest';
import { sharedSquad } from '../support/fixtures.js';
import { makeRepository, refusal, workOf } from '../support/work.js';

const squad = sharedSquad({ config: { limits: { spares: 0 } } });
const work = workOf(squad);
const jobs = {};
const asLead = (operation, args) => squad.call(operation, args, { subagentId: jobs.lead.subagent_id });
const QUESTION = { question: 'Which?', options: ['a', 'b'].map((id) => ({ id, label: id })), blocking: false };

beforeAll(async () => {
  makeRepository(squad);
  squad.write(squad.home.path('agents/lead.md'), '---\ncli: mock\nmaxDepth: 1\n---\nDelegate.');
  jobs.failed = await work.run('[write theirs.txt x] [fail invalid]', { worktree: true });
  jobs.parked = await work.run('[ask Which? | a | b]');
  jobs.lead = await work.begin(`[say begun] ${work.gate().wait}`, { agent: 'lead' });
  await work.said(jobs.lead, 'begun');
});

test.for([
  ['answer', () => ['choices.resolve', { choice_id: jobs.parked.choices[0].choice_id, text: 'a' }]],
  ['send to', () => ['send', { subagent_id: jobs.parked.subagent_id, message: 'a' }]],
  ['stop', () => ['subagents.stop', { subagent_id: jobs.parked.subagent_id }]],
  ['wait for', () => ['subagents.wait', { job_id: jobs.parked.job_id }]],
  ['wait for', () => ['jobs.poll', { job_id: jobs.parked.job_id }]],
  ['cancel', () => ['jobs.cancel', { job_id: jobs.parked.job_id }]],
  ['detach', () => ['jobs.detach', { job_id: jobs.parked.job_id }]],
  ['retry', () => ['jobs.retry', { job_id: jobs.failed.job_id }]],
  ['apply', () => ['subagents.apply', { subagent_id: jobs.failed.subagent_id }]],
  ['discard', () => ['subagents.discard', { subagent_id: jobs.failed.subagent_id }]],
  ["ask in another's name", () => ['choices.request', { ...QUESTION, subagent_id: jobs.parked.subagent_id }]],
  ['start a session', () => ['sessions.start', { cwd: squad.work, task: 'Mine' }]],
])('a subagent is refused for a stranger: %s', async ([action, call]) => {
  await expect(asLead(...call())).rejects.toMatchObject(refusal('validation_error', `may not ${action}`));
  expect(await work.show(jobs.parked)).toMatchObject({ state: 'parked' });
});

test("it answers its own child's question, but not the main agent's", async () => {
  const child = await asLead('run', { cli: 'mock', task: '[ask Which? | a | b]' });
  await asLead('choices.resolve', { choice_id: child.choices[0].choice_id, text: 'b' });
  expect((await asLead('subagents.wait', { job_id: child.job_id })).reply).toContain('answer: b');

  const { choice_id } = await squad.call('choices.request', QUESTION);
  await expect(asLead('choices.resolve', { choice_id, selected: 'a' })).rejects.toThrow("the main agent's question");
});
