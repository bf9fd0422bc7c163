import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { exportLines } from '../../engine/store/dump.ts';
import { project, statuses } from '../plans/fixture.js';
import { ownSquad } from '../support/fixtures.js';
import { startRedis } from '../support/redis.js';
import { workOf } from '../support/work.js';

test('export and import carry finished, running, queued and parked work and a plan to another store', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const squad = ownSquad();
  const work = workOf(squad);
  const gate = work.gate();
  const finished = await work.run('héllo \0 🙂');
  const parked = await work.run('[choice Which? | a | b]');
  const running = await work.begin(`[say begun] ${gate.wait}`);
  const queued = await work.queue(running, '[history]');
  await work.said(running, 'begun');
  await squad.call('artifacts.post', { kind: 'notes', content: 'kept' });
  const repo = project(squad);
  await repo.add([{ id: 'a', objective: '[write a.txt 1]' }]);
  await repo.settled();
  const history = () =>
    Promise.all(
      [
        ['jobs', 'show', finished.job_id],
        ['jobs', 'logs', finished.job_id],
      ].map((args) => squad.json(args)),
    );
  const before = await history();
  const { artifacts } = await squad.json(['sessions', 'show', finished.session_id]);

  await squad.run(['down']);
  expect((await squad.json(['export', 'all.jsonl'])).unfinished_jobs).toBe(3);
  expect([(await squad.json(['status'])).running, statSync(join(squad.work, 'all.jsonl')).mode & 0o077]).toEqual([
    false,
    0,
  ]);
  await squad.run(['up', '--store', redis.url]);
  const own = await work.run('already here');

  const text = readFileSync(join(squad.work, 'all.jsonl'), 'utf8');
  for (const [content, cause] of [
    [text.slice(0, text.lastIndexOf('\n', text.length / 2)), 'is not complete'],
    [text.replace('"format":2', '"format":3'), 'has format 3'],
    [text.replace('["squad:', '["bull:'), 'damaged at line 2'],
    ['plan: p', 'is not an export'],
  ]) {
    squad.write('bad.jsonl', content);
    expect(await squad.run(['import', 'bad.jsonl'])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }
  expect(await squad.run(['export', 'bad.jsonl'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not an earlier export'),
  });
  expect(await squad.json(['jobs', 'ls', '--all'])).toHaveLength(1);

  expect(await squad.json(['import', 'all.jsonl'])).toMatchObject({
    plans: 1,
    unfinished_jobs: 3,
    waiting_for_retry: [],
  });
  expect((await squad.run(['import', 'all.jsonl'])).stderr).toContain('imported before');
  expect(await history()).toEqual(before);
  expect((await squad.json(['sessions', 'show', finished.session_id])).artifacts).toEqual(artifacts);
  gate.open();
  expect((await work.result(queued)).reply).toContain('begun');
  expect((await work.prompts(running)).filter((prompt) => prompt.includes(gate.file))).toHaveLength(1);
  expect((await work.send(parked, 'b')).reply).toContain('Answer: b');
  expect((await repo.decide('accept', 'a')).status).toBe('done');
  expect((await work.show(own)).reply).toBe('mock: already here');
});

test("a backup's unfinished jobs and plans wait after an import, each until it is retried", async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const squad = ownSquad({ config: { limits: { concurrency: 1, spares: 0 } } });
  const work = workOf(squad);
  const gate = work.gate();
  const parked = await work.run('[choice Which? | a | b]');
  const running = await work.begin(`[say begun] ${gate.wait}`);
  await work.said(running, 'begun');
  const [second, third] = [await work.queue(running, '[say second]'), await work.queue(running, '[say third]')];
  await squad.run(['up', '--workers', '0']);
  const repo = project(squad);
  await repo.add([
    { id: 'a', objective: '[write a.txt 1]', accept: 'checks', checks: ['true'] },
    { id: 'b', objective: '[write b.txt 2]', depends_on: ['a'] },
  ]);
  expect((await squad.run(['export', 'backup.jsonl'])).stderr).toContain('squad jobs retry');
  await squad.run(['up', '--store', redis.url]);
  gate.open();
  const promptsBefore = squad.mockLog('prompt').length;

  const { stdout } = await squad.run(['import', 'backup.jsonl']);
  const named = [...stdout.matchAll(/squad jobs retry (job_\w+)/g)].map(([, id]) => id);
  expect(named).toEqual([running.job_id, second.job_id, third.job_id, expect.any(String)]);
  // With one slot, this runs only if the restored job has let go of it, and behind anything that was due.
  expect((await work.run('[say new]')).reply).toBe('new');
  expect(squad.mockLog('prompt')).toHaveLength(promptsBefore + 1);
  expect(await squad.run(['wait', running.job_id])).toMatchObject({
    code: 7,
    stderr: expect.stringMatching(/restored from a backup.*squad jobs retry/),
  });

  // One that is retried keeps its place, and the end of the job before it releases no other.
  expect(await squad.json(['jobs', 'retry', second.job_id])).toMatchObject({ job_id: second.job_id, state: 'queued' });
  await squad.run(['jobs', 'retry', running.job_id]);
  expect((await work.result(second)).reply).toBe('second');
  expect((await work.result(running)).state).toBe('completed');
  expect((await work.send(parked, 'b')).reply).toContain('Answer: b');
  expect((await work.show(third)).state).toBe('delayed');
  expect((await squad.json(['jobs', 'cancel', third.job_id])).state).toBe('cancelled');

  expect(squad.mockLog('prompt').filter(({ text }) => text.includes('a.txt'))).toEqual([]);
  await squad.run(['jobs', 'retry', named[3]]);
  expect(statuses(await repo.settled())).toEqual({ a: 'done', b: 'needs_review' });
});

test('an export that does not say whether Squad ran counts as a backup', async () => {
  const squad = ownSquad();
  await squad.run(['up', '--workers', '0']);
  const { job_id } = await workOf(squad).begin('later');
  await squad.run(['down']);
  await squad.run(['export', 'all.jsonl']);
  squad.write('all.jsonl', readFileSync(join(squad.work, 'all.jsonl'), 'utf8').replace(',"stopped":true', ''));
  rmSync(squad.home.path('redis', 'data'), { recursive: true });
  expect((await squad.json(['import', 'all.jsonl'])).waiting_for_retry).toEqual([job_id]);
});

test('after an older backup is restored, a message gets its own reply and not that of the turn since', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const squad = ownSquad();
  const work = workOf(squad);
  const first = await work.run('[say one]');
  await squad.run(['export', 'backup.jsonl']);
  await work.send(first, '[say two]');
  await squad.run(['down']);
  await squad.run(['up', '--store', redis.url]);
  await squad.run(['import', 'backup.jsonl']);
  expect((await squad.json(['send', first.subagent_id, '[say three]'])).reply).toBe('three');
});

test('a job restored where no journal tells what came after it hears its whole request again', async () => {
  const squad = ownSquad();
  const work = workOf(squad);
  const gate = work.gate();
  const running = await work.begin(`[say begun] ${gate.wait} [say one]`);
  await work.said(running, 'begun');
  const parked = await work.run('[choice Which? | a | b] the request');
  await squad.run(['export', 'backup.jsonl']);
  gate.open();
  await work.send(running, '[say later]');
  await work.send(parked, 'a');
  await work.send(parked, '[say later]');
  await squad.run(['down']);
  rmSync(squad.home.path('redis', 'data'), { recursive: true });
  for (const { subagent_id } of [running, parked]) {
    rmSync(join(squad.home.subagentDirectory(subagent_id), 'journal'), { recursive: true });
  }
  await squad.run(['import', 'backup.jsonl']);

  await squad.run(['jobs', 'retry', running.job_id]);
  expect((await squad.json(['wait', running.job_id])).reply).toMatch(/one$/);
  await squad.run(['choices', 'resolve', parked.choices[0].choice_id, 'b']);
  await squad.run(['wait', parked.job_id]);
  expect(squad.mockLog('prompt').at(-1).text).toMatch(/the request\n\n.*received this request before.*Answer: b/s);
});

test('an export leaves out what is pruned while it runs', async () => {
  const squad = ownSquad();
  await workOf(squad).run('over');
  const lines = [];
  for await (const line of exportLines((await squad.engine()).store)) {
    if (lines.push(line) === 2) await squad.run(['prune', '--older-than', '0']);
  }
  squad.write('all.jsonl', lines.join('\n'));
  expect(await squad.json(['import', 'all.jsonl'])).toMatchObject({ jobs: 1 });
});

test('an import does not hand work to a third home of the same name, nor split a home between two names', async () => {
  const squad = ownSquad();
  const { host, store } = await squad.engine();
  await store.redis.hset('squad:hosts', 'desk', 'a third home');
  const importFrom = (name, home) => {
    const lines = [
      { squad_export: 1, format: 1 },
      ['squad:hosts', 'hash', [name, home]],
      [`squad:queues:${name}`, 'set', [`${name}.mock`]],
      { entries: 2 },
    ];
    squad.write('all.jsonl', lines.map((line) => JSON.stringify(line)).join('\n'));
    return squad.run(['import', 'all.jsonl']);
  };
  expect((await importFrom('desk', 'some home')).stderr).toContain('the name of another home');
  expect((await importFrom('old', await store.redis.hget('squad:hosts', host))).stderr).toContain(`is called ${host}`);
  expect((await importFrom(host, 'the home before a reinstall')).code).toBe(0);
});
