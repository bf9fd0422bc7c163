/** The store and the keepers' journals are written apart, so either can lose what the other has. */
import { cpSync, readdirSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive } from '../../workers/processes/tree.ts';
import { stopStack } from '../../workers/stack/stack.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';

function squadWithBackup() {
  const squad = ownSquad({ config: { limits: { spares: 0 } } });
  const [data, backup] = [squad.home.path('redis', 'data'), join(squad.scratch.root, 'backup')];
  return {
    squad,
    work: workOf(squad),
    async backUp() {
      await stopStack(squad.home);
      cpSync(data, backup, { recursive: true });
    },
    async restore() {
      await squad.run(['down']);
      rmSync(data, { recursive: true });
      renameSync(backup, data);
    },
  };
}

test('promise 6: after a restore, a new message gets its own reply', async () => {
  const { squad, work, backUp, restore } = squadWithBackup();
  const first = await squad.json(['run', '--cli', 'mock', '--alias', 'a', 'one']);
  await backUp();
  await squad.json(['send', 'a', 'two']);
  await restore();
  expect(await work.send(first, 'three')).toMatchObject({
    reply: 'mock: three',
    notices: [expect.stringContaining('were behind')],
  });
});

test('promise 6: a restored job that was running is not continued as if it were the last request', async () => {
  const { squad, work, backUp, restore } = squadWithBackup();
  const gate = work.gate();
  const first = await work.begin(`[say one] ${gate.wait}`, { alias: 'a' });
  await work.said(first, 'one');
  await backUp();
  gate.open();
  await squad.json(['send', 'a', '[say two]']);
  await restore();
  expect(await squad.json(['wait', first.job_id])).toMatchObject({ state: 'completed', reply: 'one' });
  expect((await work.prompts(first)).at(-1)).toMatch(/^\[say one\].*may have received this request before/s);
});

test('promise 3: a journal that a power cut shortened costs one new keeper, and the turn continues', async () => {
  const { squad, work } = squadWithBackup();
  const gate = work.gate();
  const job = await work.begin(`[say begun] ${gate.wait} [say ended]`);
  await work.said(job, 'begun');
  const { pid } = await work.keeper(job);
  await stopStack(squad.home);
  process.kill(pid, 'SIGKILL');
  await eventually(() => expect(isAlive(pid)).toBe(false));
  const journals = join(squad.home.subagentDirectory(job.subagent_id), 'journal');
  truncateSync(join(journals, readdirSync(journals)[0]), 10);
  gate.open();

  expect(await squad.json(['wait', job.job_id])).toMatchObject({ reply: expect.stringContaining('ended') });
  expect(await work.prompts(job)).toEqual([expect.stringContaining('begun'), expect.stringMatching(/^\[squad\]/)]);
  expect((await work.show(job)).history.map(({ end }) => end)).toEqual(['lost', 'completed']);
});
