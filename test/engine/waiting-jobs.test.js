import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { saveEnvironment } from '../../engine/config/environments/files.ts';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { workOf } from '../support/work.js';

const squad = sharedSquad({
  config: { subagents: { limited: { protocol: 'acp', command: [process.execPath, programFile('mock')] } } },
});
const work = workOf(squad);
const cancel = ({ job_id }) => squad.call('jobs.cancel', { job_id });

describe.concurrent('a cancel', () => {
  test.for([
    ['parked', '[ask Which? | A | B]', 'mock'],
    ['delayed', '[limit 600000]', 'limited'],
  ])('of a %s job keeps what was said, and shows in the timeline', async ([state, directive, cli]) => {
    const job = await work.begin(`[say so far] ${directive}`, { cli });
    await work.until(job, (seen) => seen.state === state);
    expect(await cancel(job)).toMatchObject({ state: 'cancelled', reply: 'so far' });
    const { messages } = await squad.call('messages.list', { session_id: job.session_id });
    expect(messages.filter(({ job_id }) => job_id === job.job_id).slice(-2)).toMatchObject([
      { kind: 'sub_to_main', content: 'so far' },
      { kind: 'sub_status', content: 'Cancelled: it was cancelled on request.' },
    ]);
  });

  test('of a queued job leaves its subagent the status and the result of the turn that runs', async () => {
    const gate = work.gate();
    const job = await work.begin(`${gate.wait} first`);
    await cancel(await work.queue(job, 'second'));
    gate.open();
    expect((await squad.call('subagents.wait', { subagent_id: job.subagent_id })).reply).toBe('mock: first');
    expect(await work.subagent(job)).toMatchObject({ status: 'completed', job_id: job.job_id });
  });
});

describe('a captured environment', () => {
  const hasEnvironment = (id) => existsSync(join(squad.home.subagentDirectory(id), 'environment.json'));

  test('goes with a subagent that failed, once its alias is used again', async () => {
    const env = { ...squad.env, SQUAD_MOCK_LOGGED_OUT: '1' };
    const failed = await squad.call('run', { cli: 'mock', alias: 'again', task: 'hi' }, { env });
    expect(hasEnvironment(failed.subagent_id)).toBe(true);
    expect((await work.run('hi', { alias: 'again' })).state).toBe('completed');
    await eventually(() => expect(hasEnvironment(failed.subagent_id)).toBe(false));
  });

  test('is swept away if its client died before storing the subagent, and only then', async () => {
    const { subagent_id } = await work.run('hi');
    const ids = [subagent_id, 'sub_of-a-dead-client', 'sub_being-stored'];
    for (const id of ids) saveEnvironment(squad.home, id, { shared: squad.env, providers: {} });
    for (const id of ids.slice(0, 2)) utimesSync(squad.home.path('unconfirmed', id), 1, 1);
    await eventually(() => expect(readdirSync(squad.home.path('unconfirmed'))).toEqual(['sub_being-stored']));
    expect(ids.map(hasEnvironment)).toEqual([true, false, true]);
  });
});
