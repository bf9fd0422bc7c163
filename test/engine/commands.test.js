/** Shell commands as jobs. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listWorkers } from '../../engine/store/hosts.ts';
import { isAlive } from '../../workers/processes/tree.ts';
import { eventually, ownSquad, sharedSquad } from '../support/fixtures.js';
import { refusal, workOf } from '../support/work.js';

const SECRET = 'sk-dummy-0123456789abcdefghij';
const squad = sharedSquad({ env: { SOME_API_KEY: SECRET, PLAIN: 'passed' } });
const work = workOf(squad);
const run = (command, options, caller) => squad.call('jobs.command', { command, ...options }, caller);

/** A command that counts its starts in a file, and then runs until its gate opens. */
async function gated(name, options) {
  const command = `echo start >> ${name}; echo begun; until [ -e ${name}.open ]; do sleep 0.05; done; echo ended`;
  const job = await run(command, { background: true, ...options });
  await work.said(job, 'begun');
  const keeper = await work.keeper({ subagent_id: job.job_id });
  const starts = () => readFileSync(join(squad.work, name), 'utf8').split('\n').length - 1;
  return { job, keeper, starts, open: () => squad.write(`${name}.open`) };
}

test('a command gives its exit code and both streams, and has no subagent and no credentials', async () => {
  const job = await run('printf "%s %s|" "$PLAIN" "$SOME_API_KEY"; printf "é\\n\\tx" >&2');
  expect(job).toMatchObject({
    kind: 'command',
    state: 'completed',
    exit_code: 0,
    stdout: 'passed |',
    stderr: 'é\n\tx',
    alias: null,
    actions: [],
  });
  expect((await squad.run(['jobs', 'logs', job.job_id])).stdout).toContain('passed |');
  expect((await squad.run(['jobs', 'ls'])).stdout).toMatch(/completed +- +- .*\(command\) printf/);
  await eventually(() =>
    expect(readdirSync(squad.home.subagentDirectory(job.job_id))).not.toContain('environment.json'),
  );
});

test('a command that fails is a failed job, which a retry runs again', async () => {
  const job = await run('cat flag');
  expect(job).toMatchObject({
    state: 'failed',
    exit_code: 1,
    error: { code: 'command_failed' },
    stderr: expect.stringContaining('flag'),
    actions: ['retry'],
  });
  squad.write('flag', 'up');
  const again = await work.result(await squad.call('jobs.retry', { job_id: job.job_id }));
  expect(again).toMatchObject({ state: 'completed', stdout: 'up', retry_of: job.job_id });
});

test('promise 8: a command writes only in its project, unless the user says otherwise', async () => {
  const outside = join(squad.scratch.home, 'outside');
  expect((await run(`touch ${outside}`)).state).toBe('failed');
  expect((await run('touch inside', { profile: 'readonly' })).state).toBe('failed');
  await expect(run(`touch ${outside}`, { profile: 'full' })).rejects.toMatchObject({ kind: 'forbidden' });
  const { subagent_id: subagentId } = await work.run('hello');
  await expect(run('touch inside', {}, { subagentId })).rejects.toMatchObject({ kind: 'forbidden' });
  expect([outside, join(squad.work, 'inside')].filter(existsSync)).toEqual([]);
  await run(`touch ${outside}`, { profile: 'full' }, { isPerson: true });
  expect(existsSync(outside)).toBe(true);
});

test('promise 8: readonly holds whatever the config makes writable, and a refusal names the file', async () => {
  const own = ownSquad();
  own.write(own.home.path('config.yml'), JSON.stringify({ sandbox: { writable: [own.work] } }));
  const job = await own.call('jobs.command', { command: 'echo x > new.txt', profile: 'readonly' });
  expect(job.notices).toEqual([
    `The sandbox refused a write to ${join(own.work, 'new.txt')}. Its profile is readonly.`,
  ]);
  expect(readdirSync(own.work)).toEqual([]);
});

test('promise 8: where the config lets no CLI write, only the user has a command write', async () => {
  const own = ownSquad({ config: { subagents: { mock: { profile: 'readonly' }, codex: { profile: 'prompt' } } } });
  expect(await own.call('jobs.command', { command: 'touch theirs' })).toMatchObject({
    state: 'failed',
    profile: 'readonly',
    notices: expect.arrayContaining([expect.stringContaining('It runs at readonly')]),
  });
  await own.call('jobs.command', { command: 'touch mine' }, { isPerson: true });
  expect(readdirSync(own.work)).toEqual(['mine']);
});

test('the result is exact, and only the log has secrets hidden', async () => {
  const job = await run('printf "SORT_%s=created_at_desc\\n" KEY');
  expect(job.stdout).toBe('SORT_KEY=created_at_desc\n');
  expect((await squad.run(['jobs', 'logs', job.job_id])).stdout).toContain('SORT_KEY=[hidden]');
});

test('a cancel keeps what was printed, and `squad down` says that it cuts a command off', async () => {
  const { job } = await gated('printed');
  expect(await squad.call('jobs.cancel', { job_id: job.job_id })).toMatchObject({ stdout: 'begun\n' });

  const own = ownSquad();
  await workOf(own).said(await own.call('jobs.command', { command: 'echo on; sleep 600', background: true }), 'on');
  expect((await own.run(['status'])).stdout).toMatch(/commands +1 \(keeper/);
  expect((await own.run(['down'])).stdout).toMatch(/Cut off: 1 command.*No job was suspended/s);
});

test('promise 3: a command outlives its worker', async () => {
  const { job, starts, open } = await gated('survives');
  const [{ pid }] = await listWorkers((await squad.engine()).store);
  process.kill(pid, 'SIGKILL');
  open();
  expect(await work.result(job)).toMatchObject({ state: 'completed', stdout: 'begun\nended\n' });
  expect(starts()).toBe(1);
});

test.for(['SIGKILL', 'SIGTERM'])('a command whose keeper gets %s is not run again', async (signal) => {
  const { job, keeper, starts } = await gated(signal);
  process.kill(keeper.pid, signal);
  expect(await work.result(job)).toMatchObject({
    state: 'failed',
    error: { code: 'command_interrupted', hint: expect.stringContaining('squad jobs retry') },
  });
  expect(starts()).toBe(1);
});

test('with rerun it is', async () => {
  const { job, keeper, starts, open } = await gated('twice', { rerun: true });
  process.kill(keeper.pid, 'SIGKILL');
  await eventually(() => expect(starts()).toBe(2));
  open();
  expect(await work.result(job)).toMatchObject({ state: 'completed', stdout: 'begun\nended\n', attempts: 2 });
});

test('promise 5: a cancel and a timeout end all that a command started', async () => {
  const [first, second] = [work.child(), work.child()];
  const job = await run(first.command, { background: true });
  const pid = await first.pid();
  expect(await squad.call('jobs.cancel', { job_id: job.job_id })).toMatchObject({ state: 'cancelled' });
  expect(await run(`echo before; ${second.command}`, { hard_timeout_ms: 3000 })).toMatchObject({
    state: 'timeout',
    stdout: 'before\n',
  });
  expect([pid, await second.pid()].filter(isAlive)).toEqual([]);
});

test('a key gives one run, and long output is cut with a notice', async () => {
  const ask = () => run('echo x >> once; yes 123456789 | head -n 150000', { idempotency_key: 'k' });
  const [one, other] = await Promise.all([ask(), ask()]);
  expect([other.job_id, readFileSync(join(squad.work, 'once'), 'utf8'), one.stdout.length]).toEqual([
    one.job_id,
    'x\n',
    1_000_000,
  ]);
  expect(one.notices).toEqual([expect.stringContaining('only the first 1000000 characters of its stdout')]);
  await expect(run('true', { idempotency_key: 'k' })).rejects.toMatchObject(refusal('idempotency_conflict'));
});

test('pruning takes a finished command with its files, and leaves one that runs with its session', async () => {
  const own = ownSquad();
  const done = await own.call('jobs.command', { command: 'true' });
  const open = await own.call('jobs.command', { command: 'sleep 600', background: true });
  expect(await own.call('store.prune', { older_than_ms: 0 })).toMatchObject({ jobs: 1, sessions: 0 });
  expect(existsSync(own.home.subagentDirectory(done.job_id))).toBe(false);
  await own.call('jobs.cancel', { job_id: open.job_id });
  expect(await own.call('store.prune', { older_than_ms: 0 })).toMatchObject({ jobs: 1, sessions: 1 });
});
