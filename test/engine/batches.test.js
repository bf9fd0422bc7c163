/** A batch is accepted whole or not at all. */

import { existsSync, readdirSync } from 'node:fs';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { unconfirmedEnvironments } from '../../engine/config/environments/files.ts';
import { listSpares } from '../../engine/turns/subagents/spares.ts';
import { eventually, sharedSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { makeRepository, refusal, workOf } from '../support/work.js';

const own = { protocol: 'acp', command: [process.execPath, programFile('mock')] };
const squad = sharedSquad({ config: { limits: { subagents_per_tree: 3 }, subagents: { own } } });
const work = workOf(squad);
const batch = async (tasks, options, caller) =>
  (await squad.call('jobs.batch', { cli: 'mock', tasks, ...options }, caller)).results;
const idsOf = (jobs) => jobs.map(({ job_id }) => job_id);

/** All that a batch can leave behind, in the store, the home and the repository. */
async function traces() {
  const directory = squad.home.subagentDirectory('');
  return {
    jobs: idsOf(await squad.list('jobs.list', { all: true })).sort(),
    subagents: (await squad.list('subagents.list', { all: true })).map(({ id, status }) => [id, status === 'closed']),
    sessions: (await squad.list('sessions.list', { all: true })).length,
    files: existsSync(directory) ? readdirSync(directory) : [],
    spares: listSpares(squad.home),
    refs: squad.git('for-each-ref'),
    worktrees: squad.git('worktree', 'list'),
  };
}

beforeAll(() => void makeRepository(squad));

test("a refusal names the task by its place in the caller's list, and starts no session", async () => {
  const before = await traces();
  const tasks = [
    { task: 'fine', count: 2 },
    { task: 'Review\nthis', cli: 'codx' },
  ];
  await expect(batch(tasks)).rejects.toMatchObject({
    code: 'unknown_cli_type',
    message: expect.stringMatching(/^Task 2 \(codx, "Review this"\) was refused, so none.*no CLI called "codx"/),
    hint: expect.stringContaining('Did you mean codex'),
  });
  expect(await traces()).toEqual(before);
});

describe('nothing is left of a batch whose last task', () => {
  beforeAll(async () => {
    await work.run('first', { cli: 'own', alias: 'taken', idempotency_key: 'used' });
    await work.run('[fail 401]', { alias: 'failed' });
    await eventually(() => expect(listSpares(squad.home)).toHaveLength(1));
  });

  test.for([
    ['is empty', { task: ' ' }, 'validation_error'],
    ['names a missing directory', { cwd: 'gone' }, 'validation_error'],
    ['names a missing commit', { base: 'gone' }, 'validation_error'],
    ['names a missing session', { session_id: 'sess_gone' }, 'session_not_found'],
    ['has a broken schema', { output_schema: { type: 'thing' } }, 'validation_error'],
    ['takes an alias that is in use', { alias: 'taken' }, 'alias_in_use'],
    ['takes an alias that numbering gives another', { alias: 'twin-2' }, 'alias_in_use'],
    ['has the key of another request', { idempotency_key: 'used' }, 'idempotency_conflict'],
    ['has a key that numbering gives another', { idempotency_key: 'twin-1' }, 'idempotency_conflict'],
  ])('%s', async ([, fault, code]) => {
    const before = await traces();
    const tasks = [
      { task: 'would take the spare', cli: 'own' },
      { task: 'would get worktrees', worktree: true, count: 2, alias: 'twin', idempotency_key: 'twin' },
      { task: 'would close a subagent that never began', alias: 'failed' },
      { task: 'last', ...fault },
    ];
    await expect(batch(tasks)).rejects.toMatchObject(refusal(code, 'Task 4 '));
    expect(await traces()).toEqual(before);
    expect(before.files).toEqual(expect.arrayContaining(unconfirmedEnvironments(squad.home).map(({ id }) => id)));
  });
});

test('the tasks of a batch count together against the limit of a tree', async () => {
  squad.write(squad.home.path('agents/lead.md'), '---\ncli: mock\nmaxDepth: 1\n---\nDelegate.');
  const gate = work.gate();
  const parent = await work.begin(`[say begun] ${gate.wait}`, { agent: 'lead' });
  await work.said(parent, 'begun');
  const children = (count) => batch([{ task: 'hi', count }], {}, { subagentId: parent.subagent_id });
  await expect(children(3)).rejects.toMatchObject(refusal('budget_exceeded', 'more than 3 subagents'));
  expect((await children(2)).map(({ session_id }) => session_id)).toEqual([parent.session_id, parent.session_id]);
  gate.open();
  await work.result(parent);
});

test('an alias that Squad makes up avoids one that a later task asks for', async () => {
  const jobs = await batch([
    { task: 'a', agent: 'general' },
    { task: 'b', alias: 'general-1' },
  ]);
  expect(jobs.map(({ alias }) => alias)).toEqual(['general-2', 'general-1']);
});

test('a batch that is sent twice at once under one key runs once', async () => {
  const before = await traces();
  const send = () => batch([{ task: 'once', count: 2, alias: 'keyed' }], { idempotency_key: 'whole' });
  const [first, second] = await Promise.all([send(), send()]);
  expect(idsOf(second)).toEqual(idsOf(first));
  const after = await traces();
  expect([after.jobs.length - before.jobs.length, after.files.length - before.files.length]).toEqual([2, 2]);
});

test('a caller that is cut off after its first commit has stored every job, and they all run', async () => {
  const engine = await squad.engine();
  const transact = engine.store.transact.bind(engine.store);
  const cutOff = vi.spyOn(engine.store, 'transact').mockRejectedValue(new Error('cut off'));
  onTestFinished(() => cutOff.mockRestore());
  cutOff.mockImplementationOnce((...args) => transact(...args).then(() => Promise.reject(new Error('cut off'))));
  await expect(batch([{ task: 'orphan', count: 3 }])).rejects.toThrow('cut off');
  cutOff.mockRestore();
  const jobs = (await squad.list('jobs.list')).filter(({ prompt }) => prompt === 'orphan');
  const results = await Promise.all(jobs.map(work.result));
  expect(results.map(({ reply }) => reply)).toEqual(Array(3).fill('mock: orphan'));
});
