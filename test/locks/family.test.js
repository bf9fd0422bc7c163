/** Promise 8: a subagent acts only on its descendants. */

import { beforeAll, expect, test } from 'vitest';
import { requestChoice, resolveChoice } from '../../engine/api/choices.ts';
import { cancelJob, retryJob } from '../../engine/api/jobs.ts';
import { delegate } from '../../engine/api/run.ts';
import { sendMessage } from '../../engine/api/send.ts';
import { stopSubagent } from '../../engine/api/stop.ts';
import { detachJob, pollJob, waitForSubagent } from '../../engine/api/wait.ts';
import { applyWorktree, discardWorktree } from '../../engine/api/worktrees.ts';
import { startSession } from '../../engine/core/sessions.ts';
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
  ['answer', () => [resolveChoice, { choice_id: jobs.parked.choices[0].choice_id, text: 'a' }]],
  ['send to', () => [sendMessage, { subagent_id: jobs.parked.subagent_id, message: 'a' }]],
  ['stop', () => [stopSubagent, { subagent_id: jobs.parked.subagent_id }]],
  ['wait for', () => [waitForSubagent, { job_id: jobs.parked.job_id }]],
  ['wait for', () => [pollJob, { job_id: jobs.parked.job_id }]],
  ['cancel', () => [cancelJob, { job_id: jobs.parked.job_id }]],
  ['detach', () => [detachJob, { job_id: jobs.parked.job_id }]],
  ['retry', () => [retryJob, { job_id: jobs.failed.job_id }]],
  ['apply', () => [applyWorktree, { subagent_id: jobs.failed.subagent_id }]],
  ['discard', () => [discardWorktree, { subagent_id: jobs.failed.subagent_id }]],
  ["ask in another's name", () => [requestChoice, { ...QUESTION, subagent_id: jobs.parked.subagent_id }]],
  ['start a session', () => [startSession, { cwd: squad.work, task: 'Mine' }]],
])('a subagent is refused for a stranger: %s', async ([action, call]) => {
  await expect(asLead(...call())).rejects.toMatchObject(refusal('validation_error', `may not ${action}`));
  expect(await work.show(jobs.parked)).toMatchObject({ state: 'parked' });
});

test("it answers its own child's question, but not the main agent's", async () => {
  const child = await asLead(delegate, { cli: 'mock', task: '[ask Which? | a | b]' });
  await asLead(resolveChoice, { choice_id: child.choices[0].choice_id, text: 'b' });
  expect((await asLead(waitForSubagent, { job_id: child.job_id })).reply).toContain('answer: b');

  const { choice_id } = await squad.call(requestChoice, QUESTION);
  await expect(asLead(resolveChoice, { choice_id, selected: 'a' })).rejects.toThrow("the main agent's question");
});
