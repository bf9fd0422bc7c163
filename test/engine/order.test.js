/** Messages keep their order, and none is taken for an answer that its sender did not mean. */

import { once } from 'node:events';
import { connect } from 'node:net';
import { describe, expect, test } from 'vitest';
import { keys } from '../../engine/store/keys.ts';
import { serve } from '../http/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { workOf } from '../support/work.js';

const squad = sharedSquad({ config: { limits: { spares: 0 } } });
const work = workOf(squad);
const ASKS = '[choice Which store? | A | B]';
const steps = Array.from({ length: 12 }, (_, index) => `step ${index}`);

/** A job whose question nobody has been shown. */
async function parkedUnseen(options) {
  const job = await work.begin(ASKS, options);
  await work.until(job, ({ state }) => state === 'parked');
  return job;
}

describe('promise 2: calls that do not wait for each other keep their order', () => {
  test('on an MCP connection, from the one that makes the subagent on', async () => {
    const { call } = await connectMcp(squad);
    const [first, ...rest] = await Promise.all([
      call('subagent', { cli: 'mock', alias: 'burst', task: 'begin' }),
      ...steps.map((message) => call('send_to_subagent', { alias: 'burst', message })),
    ]);
    await work.result(rest.at(-1));
    expect((await work.prompts(await work.show(first))).slice(1)).toEqual(steps);
  });

  test('while a call that waits holds up none of them', async () => {
    const { call } = await connectMcp(squad);
    const gate = work.gate();
    const held = call('subagent', { cli: 'mock', task: `${gate.wait} [say first]` });
    expect(await call('subagent', { cli: 'mock', task: '[say second]' })).toMatchObject({ reply: 'second' });
    gate.open();
    expect(await held).toMatchObject({ reply: 'first' });
  });

  test('on an HTTP connection', async () => {
    const first = await work.run('begin');
    const { url, headers } = await serve(squad);
    const { host, hostname, port } = new URL(url);
    const path = `/v1/sessions/${first.session_id}/subagents/${first.subagent_id}/messages`;
    const requests = steps.map((message) => {
      const body = JSON.stringify({ message });
      const lines = [`host: ${host}`, `authorization: ${headers.authorization}`, `content-length: ${body.length}`];
      const last = message === steps.at(-1) ? ['connection: close'] : [];
      return [`POST ${path} HTTP/1.1`, ...lines, ...last, '', body].join('\r\n');
    });
    const socket = connect(port, hostname).resume();
    socket.write(requests.join(''));
    await once(socket, 'close');
    expect((await work.prompts(first)).slice(1)).toEqual(steps);
  });
});

describe('promise 4: a message is no answer', () => {
  const expectQueued = (result) => expect(result).toMatchObject({ state: 'queued', choices: [{ kind: 'question' }] });

  test("to a question that a script's background steps never printed, and the steps follow the real answer", async () => {
    const job = await parkedUnseen({ alias: 'script' });
    for (const step of ['step 2', 'step 3']) await squad.run(['send', 'script', '--background', step]);
    const last = await squad.json(['send', 'script', 'step 4']);
    expectQueued(await squad.json(['send', 'script', 'step 5']));
    await squad.call('choices.resolve', { choice_id: last.choices[0].choice_id, selected: 'B' });
    await squad.run(['wait', 'script']);
    expect((await work.prompts(job)).slice(1)).toEqual([
      expect.stringContaining('Answer: B'),
      ...[2, 3, 4, 5].map((number) => `step ${number}`),
    ]);
  });

  test('to a question that only another main agent, or another shell, was shown', async () => {
    const [shown, other] = await Promise.all([connectMcp(squad), connectMcp(squad)]);
    const { subagent_id, session_id, job_id } = await work.show(
      await shown.call('subagent', { cli: 'mock', task: ASKS }),
    );
    expectQueued(await other.call('send_to_subagent', { session_id, subagent_id, message: 'A' }));
    expect(await shown.call('send_to_subagent', { subagent_id, message: 'B' })).toMatchObject({ job_id });

    const asked = await squad.json(['run', '--cli', 'mock', '--alias', 'shells', ASKS]);
    expectQueued(await squad.json(['send', 'shells', 'A'], { detached: true }));
    expect(await squad.json(['send', 'shells', 'B'])).toMatchObject({
      job_id: asked.job_id,
      reply: expect.stringContaining('Answer: B'),
    });
  });

  test('to a question that a call just before it was still showing', async () => {
    const { job_id, subagent_id, session_id } = await parkedUnseen();
    const { call } = await connectMcp(squad);
    const [, sent] = await Promise.all([
      call('subagent', { action: 'poll', jobId: job_id }),
      call('send_to_subagent', { session_id, subagent_id, message: 'the next step' }),
    ]);
    expectQueued(sent);
  });
});

test('looking at a job changes nothing', async () => {
  const job = await parkedUnseen({ alias: 'seen' });
  const { store } = await squad.engine();
  const records = async () => {
    const stored = await store.require(keys.job(job.job_id));
    return [stored, await store.readAll(stored.choices.map(({ id }) => keys.choice(id)))];
  };
  const before = await records();
  const looks = [['jobs', 'show', 'seen'], ['jobs', 'logs', 'seen'], ['jobs', 'ls'], ['choices', 'ls'], ['inbox']];
  for (const look of looks) expect((await squad.run(look)).code).toBe(0);
  expect(await records()).toEqual(before);

  await squad.call('choices.resolve', { choice_id: before[1][0].id, selected: 'A', resume: false });
  const { call } = await connectMcp(squad);
  expect(await call('subagent', { action: 'poll', jobId: job.job_id })).toMatchObject({
    state: 'parked',
    reason: expect.stringContaining('next send or wait'),
  });
});
