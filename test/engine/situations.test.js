/** Situations that cross several subjects. test/README.md lists them with the others. */

import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stopStack } from '../../workers/stack/stack.ts';
import { project, statuses } from '../plans/fixture.js';
import { ownSquad, sharedSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { refusal, workOf } from '../support/work.js';

const update = (fields) => ({ update: fields });
const cutShort = {
  'session/prompt': [
    update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Half of it' } }),
    update({ sessionUpdate: 'usage_update', used: 900_000, size: 1_000_000 }),
    { result: { stopReason: 'max_tokens' } },
  ],
};
const standIn = join(import.meta.dirname, '../adapters/acp-stand-in.js');
const squad = sharedSquad({
  // The stack is started from inside Claude Code, as it often is.
  env: { CLAUDECODE: '1' },
  config: {
    subagents: {
      limited: { protocol: 'acp', command: [process.execPath, programFile('mock')] },
      full: { protocol: 'acp', command: [process.execPath, standIn, JSON.stringify(cutShort)] },
    },
  },
});
const work = workOf(squad);
const five = async (task, options, caller) =>
  (await squad.call('jobs.batch', { tasks: [{ task, count: 5 }], concurrency: 5, ...options }, caller)).results;

describe('trying again', () => {
  test('reopening the failed task of a plan runs it and what waited for it, and no other', async () => {
    const repo = project(squad);
    const gate = work.gate();
    const task = (id, more) => ({ id, objective: `[write ${id}.txt 1]`, ...more });
    await repo.add(
      [task('a'), task('b', { checks: [`test -e ${gate.file}`] }), task('c'), task('d', { depends_on: ['b'] })],
      { defaults: { accept: 'checks', rounds: 0 } },
    );
    const before = await repo.settled();
    expect(statuses(before)).toEqual({ a: 'done', b: 'blocked', c: 'done', d: 'todo' });
    gate.open();
    await repo.decide('reopen', 'b');
    const { a, c, d } = await repo.settled();
    expect(repo.merged().slice(2)).toEqual(['b', 'd']);
    for (const once of [a, c, d]) expect(await work.prompts(once)).toHaveLength(1);
  });

  test('a retry after a server error finds its file, in the same worktree and conversation', async () => {
    const task = '[shell echo once >> a.txt] [fail 500 x1] [shell cat a.txt]';
    const job = await project(squad).call('run', { cli: 'mock', worktree: true, task });
    expect(job).toMatchObject({ state: 'completed', attempts: 2, worktree: { changed_files: ['a.txt'] } });
    expect(job.reply.match(/once/g)).toHaveLength(1);
    expect((await work.log(job, 'started')).map(({ resumed }) => resumed)).toEqual([false, true]);
  });

  test('five jobs that meet a limit wait without slots and return apart, while another CLI works', async () => {
    const jobs = await five('[limit 600000 x1] [say after]', { cli: 'limited', background: true });
    const delayed = await Promise.all(jobs.map((job) => work.until(job, ({ state }) => state === 'delayed')));
    expect(delayed.flatMap(({ slots }) => slots)).toEqual([]);
    const returns = delayed.map(({ retry_at }) => retry_at);
    expect(Math.min(...returns)).toBeGreaterThanOrEqual(Math.min(...delayed.map((job) => job.created_at)) + 600_000);
    expect(new Set(returns).size).toBeGreaterThan(2);
    expect((await work.run('meanwhile')).state).toBe('completed');
  });

  test('five jobs without a login each say how to log in, and run when they are retried', async () => {
    const failed = await five('hi', { cli: 'mock' }, { env: { ...squad.env, SQUAD_MOCK_LOGGED_OUT: '1' } });
    const error = { code: 'auth_required', hint: expect.stringMatching(/SQUAD_MOCK_LOGGED_OUT.*squad jobs retry/) };
    expect(failed).toMatchObject(Array(5).fill({ state: 'failed', attempts: 1, error }));
    const retried = failed.map(async ({ job_id }) => work.result(await squad.call('jobs.retry', { job_id })));
    expect(await Promise.all(retried)).toMatchObject(Array(5).fill({ reply: 'mock: hi' }));
  });
});

describe('going on', () => {
  test('a fresh conversation has the profile and the model of the one before', async () => {
    const repo = project(squad);
    const first = await repo.call('run', {
      cli: 'mock',
      task: 'hi',
      permission_profile: 'readonly',
      model: 'mock-2',
    });
    const written = await work.send(await work.send(first, 'anew', { fresh: true }), '[write a.txt 1]');
    expect(written).toMatchObject({ state: 'completed', profile: 'readonly' });
    expect((await work.log(first, 'prompt')).map(({ model }) => model)).toEqual(['mock-2', 'mock-2']);
    expect(() => repo.read('a.txt')).toThrow('ENOENT');
  });

  test('a reply that a full context cut short is flagged, and the next send is pointed to a fresh start', async () => {
    const job = await work.run('go', { cli: 'full' });
    expect(job).toMatchObject({ state: 'failed', reply: 'Half of it', context: { level: 'block' } });
    expect(job.error.message).toContain('limit of tokens');
    await expect(work.send(job, 'more')).rejects.toMatchObject({
      code: 'context_guard',
      hint: expect.stringContaining('fresh'),
    });
  });

  test('a subagent that was closed with messages waiting is still closed after a restart', async () => {
    const job = await work.begin('[say begun] [wait never]');
    await work.said(job, 'begun');
    const queued = await work.queue(job, 'waiting');
    await squad.call('subagents.stop', { subagent_id: job.subagent_id, close: true });
    await stopStack(squad.home);
    expect((await squad.json(['jobs', 'show', queued.job_id])).state).toBe('cancelled');
    await expect(work.send(job, 'more')).rejects.toMatchObject(refusal('subagent_closed'));
    expect(await work.prompts(job)).toHaveLength(1);
  });
});

describe('what a program is given', () => {
  test("a caller's variable reaches the CLI unless it is denied, and no marker of whoever started Squad does", async () => {
    const { CLAUDECODE, ...env } = { ...squad.env, APP_MODE: 'dummy' };
    const task = '[shell echo "<$APP_MODE|$CLAUDECODE>"]';
    const seen = async (files) => (await project(squad, files).call('run', { cli: 'mock', task }, { env })).reply;
    expect(await seen()).toContain('<dummy|>');
    expect(await seen({ 'squad.yml': 'env: {deny: [APP_MODE]}' })).toContain('<|>');
  });

  test('a CLI that refuses a flag is tried once, with the flag and its version named, and doctor finds it', async () => {
    const own = ownSquad();
    const calls = join(own.work, 'calls');
    // It also reads its input to the end before it tells its version.
    const script = `#!/bin/sh
[ "$1" = --version ] && { cat; echo 9.9.9; exit; }
echo >> ${calls}; echo "error: unknown option '--input-format'" >&2; exit 2`;
    chmodSync(own.write(join(own.scratch.bin, 'claude'), script), 0o755);
    const { error } = await workOf(own).run('hi', { cli: 'claude' });
    expect(error).toMatchObject({ code: 'cli_failed', message: expect.stringMatching(/9\.9\.9.*--input-format/) });
    expect(readFileSync(calls, 'utf8')).toBe('\n');
    expect((await own.json(['doctor'])).findings).toContainEqual(
      expect.objectContaining({
        subject: 'claude',
        level: 'problem',
        message: expect.stringContaining('--input-format'),
      }),
    );
  });
});

test("the empty .git that Codex's sandbox makes for a while above a directory hides none of its work", async () => {
  const cwd = join(squad.write('../plain/inner/file'), '..');
  const job = await squad.call('run', { cli: 'mock', alias: 'outside', task: 'hi' }, { cwd });
  mkdirSync(join(cwd, '../.git'));
  expect(await squad.json(['send', 'outside', 'again'], { cwd })).toMatchObject({ subagent_id: job.subagent_id });
});
