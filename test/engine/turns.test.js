import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isAlive } from '../../workers/processes/tree.ts';
import { sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';

const squad = sharedSquad();
const work = workOf(squad);

describe('a turn', () => {
  test('gives its reply and usage, and a follow-up reaches the same warm process', async () => {
    const first = await work.run('[usage 100 40 7] remember 42');
    expect(first).toMatchObject({ state: 'completed', reply: 'mock: remember 42', attempts: 1, cli: 'mock' });
    expect(first.usage).toMatchObject({ input_tokens: 100, cached_input_tokens: 40, output_tokens: 7 });
    const second = await work.send(first, '[usage 5 0 1] [history]');
    expect(second.reply).toContain('remember 42');
    expect(second.usage.input_tokens).toBe(5);
    expect((await work.subagent(first)).usage.input_tokens).toBe(105);
    expect(await work.log(first, 'started')).toHaveLength(1);
  });

  test('spawning starts no turn, and the first wait delivers the assignment', async () => {
    const spawned = await squad.call('subagents.spawn', { cli: 'mock', alias: 'later', message: 'the assignment' });
    expect(spawned.status).toBe('ready');
    expect(await work.prompts(spawned)).toEqual([]);
    expect((await squad.call('subagents.wait', { alias: 'later' })).reply).toBe('mock: the assignment');
    await squad.call('subagents.wait', { alias: 'later' });
    expect(await work.prompts(spawned)).toHaveLength(1);
  });

  test('a spawn that fails frees its alias', async () => {
    const args = { cli: 'mock', alias: 'locked', message: 'hi' };
    const loggedOut = { env: { ...squad.env, SQUAD_MOCK_LOGGED_OUT: '1' } };
    await expect(squad.call('subagents.spawn', args, loggedOut)).rejects.toMatchObject(refusal('auth_required'));
    expect((await squad.call('subagents.spawn', args)).status).toBe('ready');
    await expect(squad.call('subagents.spawn', args)).rejects.toMatchObject(refusal('alias_in_use'));
  });

  test("the CLI gets the caller's environment and directory, without host markers or denied secrets", async () => {
    const cwd = join(squad.work, 'sub dir');
    mkdirSync(cwd);
    const env = { ...squad.env, MINE: 'kept', CLAUDECODE: '1', GH_TOKEN: 'secret' };
    const task = '[env MINE] [env CLAUDECODE] [env GH_TOKEN] [cwd]';
    const { reply } = await squad.call('run', { cli: 'mock', task, cwd: 'sub dir' }, { env });
    expect(reply).toContain('kept');
    expect(reply).toContain(cwd);
    expect(reply.replace(cwd, '')).not.toMatch(/secret|1/);
  });

  test('a megabyte of prompt arrives whole', async () => {
    const text = `[say ok] ${'é汉x '.repeat(250_000)}end`;
    expect(await work.prompts(await work.run(text))).toEqual([text]);
  });

  test('an idempotency key gives one job, however often and at once it is sent', async () => {
    const jobs = await Promise.all([1, 2, 3, 4, 5].map(() => work.run('once', { idempotency_key: 'k' })));
    expect(new Set(jobs.map((job) => job.job_id)).size).toBe(1);
    expect(await work.prompts(jobs[0])).toEqual(['once']);
    await expect(work.run('other', { idempotency_key: 'k' })).rejects.toMatchObject(refusal('idempotency_conflict'));
    const narrower = work.run('once', { idempotency_key: 'k', permission_profile: 'readonly' });
    await expect(narrower).rejects.toMatchObject(refusal('idempotency_conflict'));
  });

  test('a wait for any of several jobs ends with the first', async () => {
    const gate = work.gate();
    const [slow, quick] = [await work.begin(gate.wait), await work.begin('quick')];
    const { results } = await squad.call('jobs.waitAll', { job_ids: [slow.job_id, quick.job_id], until: 'any' });
    expect(results.map(({ status }) => status)).toEqual(['running', 'completed']);
    gate.open();
  });
});

describe('control', () => {
  test('promise 5: a cancel ends a CLI that ignores it, with its children, and is safe to repeat', async () => {
    const child = work.child();
    const job = await work.begin(`[say partial] [stubborn] [shell ${child.command}]`);
    const pid = await child.pid();
    const [{ pid: cliPid }] = await work.log(await work.said(job, 'partial'), 'started');
    expect(await squad.call('jobs.cancel', { job_id: job.job_id })).toMatchObject({
      cancel: 'cancelled',
      reply: 'partial',
    });
    expect([pid, cliPid].filter(isAlive)).toEqual([]);
    expect((await squad.call('jobs.cancel', { job_id: job.job_id })).cancel).toBe('already_finished');
    expect((await work.send(job, '[history]')).reply).toContain('partial');
  });

  test('a steer joins the running turn, and its sender gets that turn', async () => {
    const gate = work.gate();
    const job = await work.begin(`[say begun] ${gate.wait}`);
    await work.said(job, 'begun');
    const steer = await work.queue(job, '[say , corrected]', { mode: 'steer' });
    await work.until(steer, ({ joined }) => joined === job.job_id);
    gate.open();
    expect(await work.result(steer)).toMatchObject({ job_id: job.job_id, reply: expect.stringContaining('corrected') });
    expect(await work.prompts(job)).toHaveLength(1);
  });

  test('an interrupt cancels the running turn and goes before what is queued', async () => {
    const job = await work.begin(`[say begun] ${work.gate().wait}`);
    await work.said(job, 'begun');
    const queued = await work.queue(job, 'queued');
    expect((await work.send(job, 'urgent', { mode: 'interrupt' })).reply).toBe('mock: urgent');
    await work.result(queued);
    expect((await work.show(job)).state).toBe('cancelled');
    expect((await work.prompts(job)).slice(1)).toEqual(['urgent', 'queued']);
  });

  test('what is sent while an interrupt takes effect stays behind it', async () => {
    const job = await work.begin(`[stubborn] [say begun] ${work.gate().wait}`);
    await work.said(job, 'begun');
    await work.queue(job, 'first', { mode: 'interrupt' });
    await work.send(job, 'second', { mode: 'steer' });
    const heard = squad.mockLog().filter(({ text }) => text === 'first' || text === 'second');
    expect(heard.map(({ text }) => text).slice(-2)).toEqual(['first', 'second']);
  });

  test('a closed subagent loses its queue and its keeper, and refuses more', async () => {
    const job = await work.begin(`[say begun] ${work.gate().wait}`, { alias: 'closing' });
    await work.said(job, 'begun');
    const queued = await work.queue(job, 'never');
    const stopped = await squad.call('subagents.stop', { alias: 'closing', close: true });
    expect(stopped).toMatchObject({ status: 'closed', cancelled_job_ids: [job.job_id, queued.job_id] });
    expect(await work.keeper(job)).toBeUndefined();
    await expect(work.send(job, 'more')).rejects.toMatchObject(refusal('subagent_closed'));
    expect((await work.run('again', { alias: 'closing' })).subagent_id).not.toBe(job.subagent_id);
  });
});

describe('sessions', () => {
  const agent = (id) => ({ agent: { id, cli: 'claude' } });

  test("one main agent's alias is not another's, whose error lists it", async () => {
    const mine = await squad.call('subagents.spawn', { cli: 'mock', alias: 'shared', message: 'hi' }, agent('one'));
    const send = squad.call('send', { alias: 'shared', message: 'hi' }, agent('two'));
    await expect(send).rejects.toMatchObject(refusal('subagent_not_found', mine.subagent_id));
    const { subagents } = await squad.call('overview', {}, agent('two'));
    expect(subagents).toContainEqual(expect.objectContaining({ subagent_id: mine.subagent_id, alias: 'shared' }));
  });

  test('the timeline and artifacts keep what was said', async () => {
    const { session_id } = await squad.call('sessions.start', { task: 'the task' }, agent('three'));
    await work.run('question', { session_id });
    const { messages } = await squad.call('messages.list', { session_id });
    expect(messages.map(({ kind, content }) => [kind, content])).toEqual([
      ['user_task', 'the task'],
      ['main_to_sub', 'question'],
      ['sub_to_main', 'mock: question'],
    ]);
    const { artifact_id } = await squad.call('artifacts.post', { session_id, kind: 'notes', content: 'a\0b 🙂' });
    expect((await squad.call('artifacts.get', { artifact_id })).artifact.content).toBe('a\0b 🙂');
    expect(await squad.list('jobs.list', { session_id })).toHaveLength(1);
  });
});
