/** The library as it is built, in a process of its own kind and over HTTP. Both must behave alike. */
import { createRequire } from 'node:module';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { homeToken } from '../../cli/http/token.ts';
import { OPERATIONS } from '../../engine/api/registry.ts';
import { serve } from '../http/fixture.js';
import { ownSquad, sharedSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { makeRepository, workOf } from '../support/work.js';

const { connect, SquadError } = createRequire(import.meta.url)(programFile('library'));

const WAYS = {
  'in process': async (scratch) => ({ cwd: scratch.work, env: scratch.env }),
  'over HTTP': async (scratch) => ({
    cwd: scratch.work,
    url: (await serve(scratch)).url,
    token: homeToken(scratch.home),
  }),
};

describe.for(Object.keys(WAYS))('%s', (way) => {
  const scratch = sharedSquad();
  let options;
  async function connected() {
    options ??= await WAYS[way](scratch);
    const squad = await connect(options);
    onTestFinished(() => squad.close());
    return squad;
  }

  test('it delegates, answers a choice, follows up, and sees each event once', async () => {
    const squad = await connected();
    const events = squad.events();
    const asked = await squad.run({ cli: 'mock', task: '[ask Colour? | red | blue]', alias: 'fix' });
    expect(asked).toMatchObject({ state: 'parked', actions: ['wait', 'answer', 'cancel'] });
    expect((await squad.jobs.list({ state: 'parked' })).jobs).toMatchObject([
      { job_id: asked.job_id, asks: 'Colour?' },
    ]);
    await squad.choices.resolve({ choice_id: asked.choices[0].choice_id, selected: 'blue' });
    expect((await squad.jobs.wait({ job_id: asked.job_id })).reply).toContain('answer: blue');
    expect((await squad.send({ alias: 'fix', message: '[cwd]' })).reply).toBe(scratch.work);

    const states = [];
    for await (const event of events) {
      if (event.type === 'job_state' && event.payload.job_id === asked.job_id) states.push(event);
      if (states.at(-1)?.payload.state === 'completed') break;
    }
    expect(states.map(({ payload }) => payload.state)).toEqual([
      'queued',
      'running',
      'parked',
      'queued',
      'running',
      'completed',
    ]);
    for await (const event of squad.events({ after: states[2].id })) {
      if (event.type !== 'job_state') continue;
      expect(event).toEqual(states[3]);
      break;
    }
    expect((await squad.inbox()).completed).toEqual([]);
  });

  test("a refusal is thrown in the library's words, and a failed job is a result", async () => {
    const squad = await connected();
    const refused = await squad.jobs.show({ job_id: 'job_nope' }).catch((error) => error);
    expect(refused).toBeInstanceOf(SquadError);
    expect(refused).toMatchObject({ code: 'job_not_found', kind: 'not_found', hint: 'See `jobs.list({all: true})`.' });
    await expect(squad.run({ cli: 'mock', task: 'x', colour: 'red' })).rejects.toMatchObject({ kind: 'invalid' });
    for (const limit of [0, Number.POSITIVE_INFINITY])
      await expect(squad.jobs.list({ limit })).rejects.toMatchObject({ kind: 'invalid' });
    expect(await squad.jobs.list({ cursor: null })).toEqual({ jobs: expect.any(Array), next_cursor: null });
    const events = squad.events({ session_id: 'nope' })[Symbol.asyncIterator]();
    await expect(events.next()).rejects.toMatchObject({
      hint: expect.stringContaining('`sessions.list({all: true})`'),
    });
    await expect(squad.call('jobs.explode')).rejects.toMatchObject({ kind: 'invalid' });
    const failed = await squad.run({ cli: 'mock', task: '[fail 401]' });
    expect(failed.error).toMatchObject({
      code: 'auth_required',
      hint: expect.stringContaining(`jobs.retry({job_id: "${failed.job_id}"})`),
    });
  });

  test('a signal or a close ends a wait and the events, and the job goes on', async () => {
    const [squad, other] = [await connected(), await connected()];
    const gate = workOf(scratch).gate();
    const { job_id } = await squad.run({ cli: 'mock', task: `${gate.wait} done`, background: true });
    const stop = new AbortController();
    const ended = (waiting) =>
      waiting.then(
        () => 'no error',
        ({ name, code }) => (name === 'AbortError' ? name : code),
      );
    const drained = async (events) => {
      for await (const _ of events);
    };
    const waits = [
      squad.jobs.wait({ job_id }, { signal: stop.signal }),
      drained(squad.events({ signal: stop.signal })),
      other.jobs.wait({ job_id }),
      drained(other.events()),
    ].map(ended);
    await Promise.all([squad.status(), other.status()]);
    stop.abort();
    await other.close();
    expect(await Promise.all(waits)).toEqual(['AbortError', 'no error', 'store_unavailable', 'no error']);
    gate.open();
    expect((await squad.jobs.wait({ job_id })).state).toBe('completed');
  });

  test('it runs a plan and a command, and ships the result', async () => {
    makeRepository(scratch);
    const squad = await connected();
    const tasks = [
      { id: 'a', cli: 'mock', objective: '[write a.txt 1]', acceptance: ['written'], budget: { timeout: '10m' } },
    ];
    await squad.plans.add({ plan: 'p', tasks });
    const task = await squad.tasks.show({ plan: 'p', task: 'a', wait_ms: 150_000 });
    expect(task).toMatchObject({ actions: ['accept', 'revise', 'block', 'cancel'], budget: { timeout: 600_000 } });
    await squad.tasks.decide({ plan: 'p', task: 'a', action: 'accept' });
    await squad.plans.apply({ plan: 'p' });
    expect((await squad.jobs.command({ command: 'cat a.txt' })).stdout).toBe('1');
  });

  test('each operation is reached under its own name', async () => {
    const squad = await connected();
    const inPath = {
      job_id: 'j',
      choice_id: 'c',
      message_id: 'm',
      artifact_id: 'a',
      session_id: 's',
      agent: 'a',
      plan: 'p',
      task: 't',
      action: 'x',
    };
    for (const [name, { route, input }] of Object.entries(OPERATIONS)) {
      const args = Object.fromEntries(Object.entries(inPath).filter(([key]) => route.includes(`:${key}`)));
      const { hint } = await name
        .split('.')
        .reduce(
          (at, key) => at[key],
          squad,
        )({ ...args, zzzzzz: 1 })
        .catch((error) => error);
      expect(hint, name).toContain(`The arguments are: ${Object.keys(input.shape).join(', ') || 'none'}.`);
    }
  });
});

test('a server that is away, or a wrong token, is told at once', async () => {
  const scratch = ownSquad();
  const { url, child } = await serve(scratch);
  await expect(connect({ url, token: 'wrong' })).rejects.toMatchObject({ code: 'unauthorized', kind: 'forbidden' });
  await expect(connect({ url: 'localhost:1' })).rejects.toMatchObject({ kind: 'invalid' });
  child.kill('SIGINT');
  await child.ended;
  await expect(connect({ url, token: homeToken(scratch.home) })).rejects.toMatchObject({ kind: 'unavailable' });
});

test.for([
  ['http://127.0.0.1:1', 'one object'],
  [{ ulr: 'http://127.0.0.1:1' }, 'ulr'],
  [{ token: 'x' }, 'no url'],
  [{ url: 'http://127.0.0.1:1', env: {} }, 'its own environment'],
])('connect(%j) is refused before it reaches any Squad', async ([options, cause]) => {
  // Were the options taken, no stack could start in this home.
  vi.stubEnv('SQUAD_HOME', '/dev/null/none');
  onTestFinished(() => vi.unstubAllEnvs());
  const { kind, message, hint } = await connect(options).catch((error) => error);
  expect([kind, `${message} ${hint}`]).toEqual(['invalid', expect.stringContaining(cause)]);
});
