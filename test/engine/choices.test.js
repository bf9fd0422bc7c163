import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extractChoices } from '../../engine/model/choice-blocks.ts';
import { cliQueueName } from '../../engine/store/queue-names.ts';
import { stopKeepers } from '../../workers/keeper/keepers.ts';
import { stopStack } from '../../workers/stack/stack.ts';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';

// With one slot, every later test also shows that the jobs left parked before it hold none.
const squad = sharedSquad({ config: { limits: { concurrency: 1 } } });
const work = workOf(squad);
const answer = (job, selected, more, index = 0) =>
  squad.call('choices.resolve', { choice_id: job.choices[index].choice_id, selected, ...more });

test('promise 4: a question parks as waiting-children, holds no slot, and resumes when answered', async () => {
  const job = await work.run('[ask Colour? | red | blue]');
  expect(job).toMatchObject({ state: 'parked', status: 'choice_requested', choices: [{ kind: 'question' }] });
  const queue = (await (await squad.engine()).store.queues()).get(cliQueueName(job.host, 'mock'));
  await eventually(async () => expect(await queue.getJobState(job.job_id)).toBe('waiting-children'));
  expect((await work.run('meanwhile')).state).toBe('completed');
  expect(await answer(job, 'blue')).toMatchObject({ status: 'resolved', job_id: job.job_id });
  await work.until(job, ({ state }) => state === 'completed');
  expect(await work.show(job)).toMatchObject({ reply: expect.stringContaining('answer: blue'), attempts: 1 });
});

test('promise 4: a question survives a restart of everything, the CLI included', async () => {
  const job = await work.run('[ask Colour? | red | blue]');
  await stopStack(squad.home);
  await stopKeepers(squad.home);
  expect(await squad.list('choices.list')).toContainEqual(expect.objectContaining({ job_id: job.job_id }));
  await answer(job, 'red');
  expect((await work.result(job)).reply).toMatch(/answer: .*red/i);
  expect(await work.log(job, 'started')).toHaveLength(2);
});

test('a parked job spends none of its timeout', async () => {
  const job = await work.run('[ask Colour? | red | blue]', { hard_timeout_ms: 3000 });
  await work.run('[sleep 3500]');
  await answer(job, 'red');
  expect((await work.result(job)).state).toBe('completed');
});

test('several blocks park the job until each has its answer', async () => {
  const job = await work.run('[say Two things.] [choice First? | a | b] [choice Second? | c | d]');
  expect(job.reply).toBe('Two things.');
  expect(job.choices.map(({ question }) => question)).toEqual(['First?', 'Second?']);
  expect(await answer(job, 'b')).toMatchObject({ state: 'parked', pending_choice_ids: [job.choices[1].choice_id] });
  await answer(job, undefined, { text: 'neither' }, 1);
  expect((await work.result(job)).reply).toMatch(/First\?\nAnswer: b[\s\S]*Second\?\nAnswer: neither/);
});

test('the first answer wins, a later one is told so, and an unknown option is refused with the valid ones', async () => {
  const job = await work.run('[choice Which? | a | b]');
  await expect(answer(job, 'z')).rejects.toMatchObject({
    code: 'validation_error',
    hint: expect.stringContaining('a, b'),
  });
  const outcomes = await Promise.allSettled([answer(job, 'a'), answer(job, 'b')]);
  const winner = outcomes.find(({ status }) => status === 'fulfilled').value.selected;
  expect(outcomes.find(({ status }) => status === 'rejected').reason).toMatchObject(
    refusal('choice_settled', `: ${winner}`),
  );
  expect((await work.result(job)).reply).toContain(`Answer: ${winner}`);
});

test('a message answers the one question that was shown, and never grants a permission', async () => {
  const asked = await work.run('[ask Colour? | red | blue]');
  expect(await work.send(asked, 'blue')).toMatchObject({ job_id: asked.job_id, state: 'completed' });

  const job = await work.run('[write granted.txt yes]', { permission_profile: 'prompt' });
  const queued = await work.send(job, 'allow');
  expect(queued).toMatchObject({ state: 'queued', choices: [{ kind: 'permission' }] });
  expect(existsSync(join(squad.work, 'granted.txt'))).toBe(false);
  await answer(job, job.choices[0].options[0].id);
  expect((await work.result(queued)).state).toBe('completed');
  expect(existsSync(join(squad.work, 'granted.txt'))).toBe(true);
});

test('with resume off, the job goes on at the next send, which goes with the answer', async () => {
  const job = await work.run('[choice Which? | a | b]');
  expect((await answer(job, 'a', { resume: false })).state).toBe('parked');
  const result = await work.send(job, 'and be quick');
  expect(result).toMatchObject({ job_id: job.job_id, reply: expect.stringMatching(/Answer: a[\s\S]*and be quick/) });
});

test('cancelling a parked job withdraws its question and lets the next one run', async () => {
  const job = await work.run('[ask Colour? | red | blue]');
  await squad.call('jobs.cancel', { job_id: job.job_id });
  await expect(answer(job, 'red')).rejects.toMatchObject(refusal('choice_settled', 'withdrawn'));
  expect((await work.send(job, 'next')).reply).toBe('mock: next');
});

test("a subagent's request_choice parks its job, outlasts its wait, and is not its own to answer", async () => {
  const gate = work.gate();
  const job = await work.begin(`[say begun] ${gate.wait}`);
  await work.said(job, 'begun');
  const inside = { subagentId: job.subagent_id };
  const question = { question: 'Go?', options: [{ id: 'yes', label: 'Yes' }], timeout_ms: 1 };
  const { choice_id, status } = await squad.call('choices.request', question, inside);
  expect([status, (await work.show(job)).state]).toEqual(['pending', 'parked']);
  await expect(squad.call('choices.resolve', { choice_id, selected: 'yes' }, inside)).rejects.toThrow(
    'its own choices',
  );
  await squad.call('choices.resolve', { choice_id, selected: 'yes' });
  expect(await squad.call('choices.wait', { choice_id }, inside)).toMatchObject({
    status: 'resolved',
    selected: 'yes',
  });
  gate.open();
  expect(await work.result(job)).toMatchObject({ state: 'completed', reply: 'begun' });
});

test('choice blocks are found wherever they stand, and other text is kept', () => {
  const word = fc.string({ minLength: 1, unit: 'grapheme' }).filter((text) => text.trim() !== '');
  const prose = fc.oneof(
    fc.stringMatching(/^[a-z {}"`]{0,20}$/),
    fc.constantFrom('%%AGENT_SQUAD_CHOICE%% {', '%%END_AGENT_SQUAD_CHOICE%%'),
  );
  const parts = fc.array(fc.record({ before: prose, question: word, ids: fc.array(word, { minLength: 1 }) }));
  fc.assert(
    fc.property(parts, (given) => {
      const block = ({ question, ids }) => JSON.stringify({ question, options: ids.map((id) => ({ id })) });
      const reply = given.map((part) => `${part.before}%%AGENT_SQUAD_CHOICE%%${block(part)}%%END_AGENT_SQUAD_CHOICE%%`);
      const { text, asked } = extractChoices(reply.join(''));
      expect(asked.map(({ question, options }) => [question, options.map(({ id }) => id)])).toEqual(
        given.map(({ question, ids }) => [question.trim(), ids]),
      );
      expect(text).toBe(
        given
          .map(({ before }) => before)
          .join('')
          .trim(),
      );
    }),
    { seed: 1 },
  );
});
