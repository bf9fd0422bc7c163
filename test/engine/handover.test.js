/** What a new conversation hears, read from the CLI's own log. */

import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { keys } from '../../engine/store/keys.ts';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { makeRepository, workOf } from '../support/work.js';

const mock = { protocol: 'acp', command: [process.execPath, programFile('mock')] };
const refusing = (message) => ({
  protocol: 'acp',
  command: [
    process.execPath,
    join(import.meta.dirname, '../adapters/acp-stand-in.js'),
    JSON.stringify({ 'session/prompt': [{ error: { code: -32603, message } }] }),
  ],
});
// A limit pauses its CLI, so each test that meets one has a CLI of its own. Only `mock` can be steered.
const limited = ['followed', 'twice', 'planned', 'sooner', 'passing', 'stranded', 'unasked'];
const squad = sharedSquad({
  config: {
    limits: { spares: 0, concurrency: 16, attempts: 1 },
    subagents: {
      ...Object.fromEntries([...limited, 'plain', 'relief'].map((name) => [name, mock])),
      broken: { protocol: 'acp', command: ['sh', '-c', 'test -e mended && exec "$@"', 'sh', ...mock.command] },
      spent: refusing('429 Rate limit reached. Try again in 600s'),
      drained: refusing('429 Rate limit reached. Try again in 600s'),
      unpaid: refusing('Credit balance is too low'),
      unreachable: refusing('Unable to connect to the service (ENETUNREACH)'),
    },
  },
});
const base = workOf(squad);
const work = {
  ...base,
  run: (task, options) => base.run(task, { cli: 'plain', ...options }),
  begin: (task, options) => base.begin(task, { cli: 'plain', ...options }),
};

function directory() {
  const cwd = join(squad.scratch.root, randomUUID());
  mkdirSync(cwd);
  return cwd;
}

/** The first prompt of the subagent's present conversation, without the standing instructions. */
const opening = async (job) => (await work.prompts(job))[0].replace(/^(.*)\n\n---\n.*$/s, '$1');
const presentRequest = (prompt) => prompt.split('The present request:\n').at(-1);
const fresh = async (job, message = 'go on') => opening(await work.send(job, message, { fresh: true }));

/** Dates the outage that a job has met on this CLI a minute back, and has the job tried now. */
async function prolongOutage({ job_id }, cli) {
  await work.until({ job_id }, (job) => job.state === 'delayed' && job.cli === cli);
  await (await squad.engine()).transact(async (tx) => {
    const job = await tx.require(keys.job(job_id));
    job.setbacks.outage_since = tx.now - 60_000;
    if (job.state === 'delayed') job.retry_at = tx.now;
    tx.syncJob(job);
  });
}

// This comes before the test below that leaves `mock` paused.
test('promise 6: a retry repeats the steers that had joined the job', async () => {
  const gate = work.gate();
  const job = await work.begin(`[say on it] ${gate.wait} the task`, { cli: 'mock', cwd: directory() });
  await work.said(job, 'on it');
  await work.until(await work.queue(job, 'keep the old API', { mode: 'steer' }), ({ joined }) => joined);
  await squad.call('jobs.cancel', { job_id: job.job_id });
  await work.result(job);
  gate.open();
  await work.result(await squad.call('jobs.retry', { job_id: job.job_id }));
  expect((await work.prompts(job)).at(-1)).toMatch(/the task\n\nAdded to the request while it ran:\nkeep the old API$/);
});

describe.concurrent('promise 6: a fallback', () => {
  test('is told the follow-up that met the limit, not only the first task', async () => {
    const first = await work.run('add the cache', { cli: 'followed', fallback: ['relief'], cwd: directory() });
    const second = await work.send(first, '[limit 600000] remove the cache again');
    expect(second).toMatchObject({ state: 'completed', cli: 'relief' });
    const prompt = await opening(second);
    expect(prompt).toContain('The original task:\nadd the cache');
    expect(presentRequest(prompt)).toBe('[limit 600000] remove the cache again');
  });

  test('is told the answers and the steers that the turn was given', async () => {
    const gate = work.gate();
    const task = `[ask Which store? | A | B] [say on it] ${gate.wait} [limit 600000]`;
    const job = await work.run(task, { cli: 'mock', fallback: ['relief'], cwd: directory() });
    await squad.call('choices.resolve', { choice_id: job.choices[0].choice_id, text: 'SQLite, in one file' });
    await work.said(job, 'on it');
    await work.until(await work.queue(job, 'keep the old API', { mode: 'steer' }), ({ joined }) => joined);
    gate.open();
    expect(await work.result(job)).toMatchObject({ state: 'completed', cli: 'relief' });
    const prompt = await opening(job);
    expect(prompt).toContain('Question: Which store?\nAnswer: SQLite, in one file');
    expect(presentRequest(prompt)).toBe(`${task}\n\nAdded to the request while it ran:\nkeep the old API`);
  });

  test('that is limited too hands all of it to the next', async () => {
    const cwd = directory();
    const first = await work.run('[write made.txt 1] the task', { cli: 'twice', fallback: ['spent', 'relief'], cwd });
    const second = await work.send(first, '[limit 600000] the follow-up');
    expect(second).toMatchObject({ state: 'completed', cli: 'relief' });
    expect(readFileSync(join(cwd, 'received'), 'utf8')).toMatch(/the task.*made\.txt.*the follow-up/);
    expect(await opening(second)).toMatch(/the task[\s\S]*Files changed so far:\n.*made\.txt[\s\S]*the follow-up$/s);
  });

  test('that is limited for longer is not waited for, and the first conversation goes on', async () => {
    const first = await work.run('the task', { cli: 'sooner', fallback: ['drained'], cwd: directory() });
    const { native_session_id } = await work.subagent(first);
    const job = await work.queue(first, '[limit 1500] the follow-up');
    await work.until(job, ({ history }) => /drained,sooner/.test(history.map(({ cli }) => cli).join()));
    expect(await work.subagent(job)).toMatchObject({ native_session_id });
    expect(await work.prompts(job)).toContainEqual(
      expect.stringMatching(/the follow-up\n\n\[squad\] You may have received/),
    );
    await squad.call('jobs.cancel', { job_id: job.job_id });
  });

  test('takes over after a long overload, which spends no attempt', async () => {
    const job = await work.run('[say begun] [fail overloaded] the task', { fallback: ['relief'], cwd: directory() });
    expect(job).toMatchObject({ state: 'completed', cli: 'relief', attempts: 1 });
    expect(presentRequest(await opening(job))).toContain('the task');
  });

  test('that is offline too leaves the subagent the conversation that it had', async () => {
    const first = await work.run('the task', { fallback: ['unreachable'], cwd: directory() });
    const { native_session_id } = await work.subagent(first);
    const job = await work.queue(first, '[fail offline] the follow-up');
    for (const cli of ['plain', 'unreachable']) await prolongOutage(job, cli);
    await work.until(job, ({ history }) => /unreachable,plain$/.test(history.map(({ cli }) => cli).join()));
    expect(await work.subagent(job)).toMatchObject({ cli_type: 'plain', native_session_id });
    await squad.call('jobs.cancel', { job_id: job.job_id });
  });

  test('that is out of credit is passed over for the next', async () => {
    const first = await work.run('the task', { cli: 'passing', fallback: ['unpaid', 'relief'], cwd: directory() });
    const second = await work.send(first, '[limit 600000] the follow-up');
    expect(second).toMatchObject({ state: 'completed', cli: 'relief' });
    expect(second.notices).toContainEqual(expect.stringMatching(/unpaid is passed over.*Credit balance/));
    expect(await opening(second)).toMatch(/The original task:\nthe task.*the follow-up$/s);
  });

  test('that is out of credit, with no other, leaves the job waiting for its own CLI', async () => {
    const first = await work.run('the task', { cli: 'stranded', fallback: ['unpaid'], cwd: directory() });
    const { native_session_id } = await work.subagent(first);
    const job = await work.queue(first, '[limit 600000] the follow-up');
    expect(await work.until(job, ({ state }) => state === 'delayed')).toMatchObject({ cli: 'stranded' });
    expect(await work.subagent(job)).toMatchObject({ cli_type: 'stranded', native_session_id });
    await squad.call('jobs.cancel', { job_id: job.job_id });
  });

  test('that has done nothing when its job is interrupted leaves the subagent its conversation', async () => {
    const first = await work.run('the task', { fallback: ['unreachable'], cwd: directory() });
    const { native_session_id } = await work.subagent(first);
    const job = await work.queue(first, '[fail offline] the follow-up');
    await prolongOutage(job, 'plain');
    await work.until(job, ({ state, cli }) => state === 'delayed' && cli === 'unreachable');
    const next = await work.send(first, 'instead', { mode: 'interrupt' });
    expect(next).toMatchObject({ state: 'completed', cli: 'plain', reply: 'mock: instead' });
    expect(await work.subagent(next)).toMatchObject({ native_session_id });
  });

  test('that times out in silence keeps the subagent, if the first CLI never got the request', async () => {
    const first = await work.run('the task', { cli: 'unasked', fallback: ['relief'], cwd: directory() });
    const pausing = await work.begin('[limit 600000] other work', { cli: 'unasked', cwd: directory() });
    await work.until(pausing, ({ state }) => state === 'delayed');
    const job = await work.send(first, '[takeover late] [sleep 600000] late', { hard_timeout_ms: 1500 });
    expect(job).toMatchObject({ state: 'timeout', cli: 'relief' });
    expect(await work.subagent(job)).toMatchObject({ cli_type: 'relief' });
    await squad.call('jobs.cancel', { job_id: pausing.job_id });
  });

  test("in a plan is told the task's packet, what was wrong, and the files of the round before", async () => {
    const repo = project(squad);
    // The mock obeys the directive that it finds in the check's output.
    const check = 'test ! -e early.txt || { printf "[%s 600000] still red" limit; exit 1; }';
    const task = { id: 't', objective: '[write early.txt 1] port the parser', checks: [check], rounds: 1 };
    await repo.add([task], { defaults: { cli: 'planned', fallback: ['relief'] } });
    await repo.settled();
    const { text } = squad.mockLog('prompt').find(({ text }) => /take this work over.*port the parser/s.test(text));
    expect(text).toMatch(/The original task:\n## Task p:t.*port the parser.*Files changed so far:\nearly\.txt/s);
    expect(presentRequest(text)).toContain('still red');
  });
});

describe.concurrent('promise 6: a fresh conversation', () => {
  test('has a long task whole, and every answer, however much came between', async () => {
    const task = `${'A rule of the specification. '.repeat(3000)}[choice Which port? | 80 | 8080] The last rule.`;
    const first = await work.run(task, { cwd: directory() });
    await work.send(first, '8080');
    for (let step = 1; step <= 6; step++) await work.send(first, `step ${step}: ${'words '.repeat(4000)}end ${step}`);
    const prompt = await fresh(first, 'the present one');
    expect(prompt).toContain(task);
    expect(prompt).toContain('Question: Which port?\nAnswer: 8080');
    expect(prompt).toMatch(/\[\d+ earlier messages are left out here\.\]/);
    expect(prompt).toMatch(/Request: step 6: .*\n\[\d+ characters are left out here\.\]\n.*end 6/);
    expect(prompt).not.toContain('step 1:');
    expect(presentRequest(prompt)).toBe('the present one');
  });

  test('has the files that were committed, in a worktree or by the agent itself', async () => {
    const cwd = directory();
    makeRepository(squad, { 'README.md': 'hello\n' }, cwd);
    const apart = await work.run('[write new/apart.txt 1]', { cwd, worktree: true });
    expect(await fresh(apart)).toContain('Files changed so far:\nnew/apart.txt\n\n');

    const commit = 'git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm work';
    const inPlace = await work.run(`[write kept.txt 1] [shell ${commit}] [write new/loose.txt 1]`, { cwd });
    const [, files] = /Files changed so far:\n(.*?)\n\n/s.exec(await fresh(inPlace));
    expect(files.split('\n')).toEqual(expect.arrayContaining(['kept.txt', 'new/loose.txt']));
  });

  test('has the files that changed since it began, whatever the dates of the commits, and no others', async () => {
    const cwd = directory();
    const git = makeRepository(squad, { 'README.md': 'hello\n', 'old/gone.txt': '1' }, cwd);
    git('checkout', '-b', 'feature');
    squad.write(join(cwd, 'merged.txt'), '1');
    git('add', '.');
    git('commit', '-m', 'feature');
    git('checkout', 'main');
    squad.write(join(cwd, 'README.md'), 'the user was here');
    squad.write(join(cwd, 'notes.txt'), 'and here');
    const job = await work.run('[shell git merge --ff-only feature && rm -r old] [write made.txt 1]', { cwd });
    const [, files] = /Files changed so far:\n(.*?)\n\n/s.exec(await fresh(job));
    expect(files.split('\n').sort()).toEqual(['made.txt', 'merged.txt', 'old/gone.txt']);
  });

  test('has each reply after its own request, and no request that was taken back unheard', async () => {
    const gate = work.gate();
    const first = await work.run('the task', { cwd: directory() });
    const slow = await work.queue(first, `${gate.wait} [say one]`);
    const [next, withdrawn] = [await work.queue(slow, 'two'), await work.queue(slow, 'never mind')];
    await squad.call('jobs.cancel', { job_id: withdrawn.job_id });
    gate.open();
    await work.result(next);
    expect(await fresh(first)).toMatch(/\[say one\]\n\nReply: one\n\nRequest: two\n\nReply: mock: two\n\nThe present/);
  });

  test('hears nothing of the messages that wait behind its own', async () => {
    const gate = work.gate();
    const cwd = directory();
    const first = await work.begin(`[say begun] ${gate.wait} the task`, { cwd });
    await work.said(first, 'begun');
    const renewed = await work.queue(first, 'start afresh', { fresh: true });
    const later = await work.queue(first, 'the later one');
    gate.open();
    await work.result(later);
    const prompt = await opening(renewed);
    expect(prompt).toMatch(/The original task:\n.*the task/);
    expect(prompt).not.toContain('the later one');
  });
});

test('promise 6: a message after a first turn that never arrived brings the task with it', async () => {
  const cwd = directory();
  const failed = await work.run('port the parser', { cli: 'broken', cwd });
  expect(failed.state).toBe('failed');
  writeFileSync(join(cwd, 'mended'), '');
  expect(await opening(await work.send(failed, 'try again'))).toBe(
    'Assignment:\nport the parser\n\nMessage:\ntry again',
  );
});

test('a new conversation is told of a request that was cancelled as it ran, and not of one that was taken back', async () => {
  const first = await work.run('the task', { cwd: directory() });
  const begun = await work.queue(first, `[say on it] ${work.gate().wait} rename the table`);
  await work.said(begun, 'on it');
  for (const { job_id } of [await work.queue(first, 'drop the table'), begun])
    await squad.call('jobs.cancel', { job_id });
  await work.result(begun);
  const prompt = await fresh(first);
  expect(prompt).toMatch(/since cancelled: .*rename the table/);
  expect(prompt).not.toContain('drop the table');
});
