import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeProgress } from '../../engine/api/views/progress.ts';
import { stopKeeper } from '../../workers/keeper/keepers.ts';
import { isAlive } from '../../workers/processes/tree.ts';
import { sharedSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { workOf } from '../support/work.js';

const another = { protocol: 'acp', command: [process.execPath, programFile('mock')] };
const squad = sharedSquad({
  config: {
    limits: { attempts: 2 },
    subagents: {
      limited: another,
      spent: another,
      spare: another,
      absent: { protocol: 'acp', command: ['no-such-cli'] },
    },
  },
});
const work = workOf(squad);

describe.concurrent('a failure', () => {
  test.for(['[fail 500 x1]', '[crash x1]'])(
    '%s is retried in the same conversation, without the prompt again',
    async (fault) => {
      const job = await work.run(`${fault} [say second try]`);
      expect(job).toMatchObject({ state: 'completed', reply: 'second try', attempts: 2 });
      expect(await work.prompts(job)).toEqual([expect.stringContaining(fault), expect.stringMatching(/^\[squad\]/)]);
    },
  );

  test('that lasts ends the job when its attempts are spent', async () => {
    expect(await work.run('[fail 500]')).toMatchObject({ state: 'failed', attempts: 2, error: { code: 'cli_failed' } });
  });

  test('to reach the service spends no attempt', async () => {
    expect(await work.run('[fail offline x2] back')).toMatchObject({ state: 'completed', attempts: 1 });
  });

  test.for([
    ['[fail 401]', 'auth_required'],
    ['[fail billing]', 'billing'],
    ['[fail invalid]', 'cli_failed'],
    ['[empty]', 'empty_reply'],
  ])('promise 6: %s is reported as %s, with no retry', async ([fault, code]) => {
    const job = await work.run(fault);
    expect(job).toMatchObject({ state: 'failed', attempts: 1, error: { code, hint: expect.stringMatching(/\w/) } });
    expect(await work.prompts(job)).toHaveLength(1);
  });

  test('to log in is retried on request, with the environment that the caller has by then', async () => {
    const env = { ...squad.env, SQUAD_MOCK_LOGGED_OUT: '1' };
    const failed = await squad.call('run', { cli: 'mock', task: 'after login' }, { env });
    expect(failed.error.code).toBe('auth_required');
    const retried = await work.result(await squad.call('jobs.retry', { job_id: failed.job_id }));
    expect(retried).toMatchObject({ reply: 'mock: after login', retry_of: failed.job_id });
  });

  test('promise 6: a conversation that is gone is not replaced by a blank one', async () => {
    const directory = join(squad.scratch.root, 'forgotten');
    const first = await squad.call(
      'run',
      { cli: 'mock', task: 'hi' },
      { env: { ...squad.env, SQUAD_MOCK_DIR: directory } },
    );
    await stopKeeper(squad.home, first.subagent_id);
    rmSync(directory, { recursive: true });
    expect(await work.send(first, 'again')).toMatchObject({ state: 'failed', error: { code: 'context_lost' } });
  });

  test('promise 6: nor is one whose only turn was cancelled while it asked', async () => {
    const directory = join(squad.scratch.root, 'forgotten-parked');
    const env = { ...squad.env, SQUAD_MOCK_DIR: directory };
    const first = await squad.call('run', { cli: 'mock', task: '[say begun] [ask Which? | A | B]' }, { env });
    await squad.call('jobs.cancel', { job_id: first.job_id });
    await stopKeeper(squad.home, first.subagent_id);
    rmSync(directory, { recursive: true });
    expect(await work.send(first, 'go on')).toMatchObject({ state: 'failed', error: { code: 'context_lost' } });
  });

  test('promise 5: a timeout ends the tree and keeps the partial output', async () => {
    const child = work.child();
    const warm = await work.run('hi');
    const job = await work.send(warm, `[say so far] [shell ${child.command}]`, { hard_timeout_ms: 3000 });
    expect(job).toMatchObject({ state: 'timeout', reply: 'so far', error: { code: 'send_timeout' } });
    expect(isAlive(await child.pid())).toBe(false);
  });
});

describe.concurrent('a usage limit', () => {
  test('pauses until the reset that it names, spending no attempt', async () => {
    const job = await work.run('[limit 1500 x1] [say after]', { cli: 'limited' });
    expect(job).toMatchObject({ state: 'completed', attempts: 1, reply: 'after' });
    const [{ at: refusedAt }] = await work.log(job, 'error');
    expect(new Date((await work.log(job, 'prompt'))[1].at) - new Date(refusedAt)).toBeGreaterThanOrEqual(1450);
  });

  test('holds that CLI alone, and with a fallback hands the work to the next usable one, no wider', async () => {
    squad.git('init');
    const first = await work.run('the assignment', {
      cli: 'spent',
      fallback: ['absent', 'spare'],
      permission_profile: 'prompt',
    });
    squad.write('changed.txt');
    const limited = await work.begin('[limit 600000]', { cli: 'spent' });
    await work.until(limited, ({ state }) => state === 'delayed');
    const shown = await work.show(limited);
    expect(Date.parse(shown.retry_at) - Date.now()).toBeGreaterThan(400_000);
    expect(shown.reason).toContain('usage limit');

    const job = await work.send(first, 'the request');
    expect(job).toMatchObject({ state: 'completed', cli: 'spare', profile: 'prompt' });
    expect(job.notices.join()).toContain('spare took over');
    const [handover] = await work.prompts(job);
    expect(handover).toMatch(/the assignment[\s\S]*Reply: mock: the assignment[\s\S]*changed\.txt[\s\S]*the request/);

    const unbegun = await work.begin('the wrong thing', { cli: 'spent' });
    const correction = await work.queue(unbegun, 'the right thing', { mode: 'interrupt' });
    expect((await work.show(unbegun)).state).toBe('cancelled');
    expect(correction.notices.join()).toContain('never saw');
    expect((await squad.call('jobs.cancel', { job_id: limited.job_id })).state).toBe('cancelled');
  });
});

test('retrying a paused job lifts the pause, for someone who has switched account', async () => {
  const job = await work.begin('[limit 3600000 x1] [say lifted]', { cli: 'limited' });
  await work.until(job, ({ state }) => state === 'delayed');
  expect((await squad.call('jobs.retry', { job_id: job.job_id })).job_id).toBe(job.job_id);
  expect((await work.result(job)).reply).toBe('lifted');
});

test('progress tells a quiet turn from a stalled one', async () => {
  const gate = work.gate();
  const record = await work.said(await work.begin(`[say begun] ${gate.wait}`), 'begun');
  const after = (ms) => describeProgress(record, 0, record.output.last_at + ms).assessment;
  expect([1000, 61_000, 181_000].map(after)).toEqual(['progressing', 'quiet', 'possibly_stalled']);
  gate.open();
});
