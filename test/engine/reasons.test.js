/** A job that cannot move says why. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, ownSquad } from '../support/fixtures.js';
import { workOf } from '../support/work.js';

test('a waiting job names what it waits for', async () => {
  const squad = ownSquad({ config: { subagents: { mock: { concurrency: 1 } } } });
  const work = workOf(squad);
  const reason = async (job) => (await work.show(job)).reason;
  await squad.run(['up', '--workers', '0']);
  const gate = work.gate();
  const first = await work.begin(`[say begun] ${gate.wait} [limit 600000]`);
  expect(await reason(first)).toBe('no worker is running; run `squad up`');

  await squad.run(['up', '--workers', '1']);
  await work.said(first, 'begun');
  const [beside, behind] = [await work.begin('beside'), await work.queue(first, 'behind')];
  expect(await reason(first)).toBeUndefined();
  expect(await reason(beside)).toBe('it waits for a free slot: subagents.mock.concurrency is 1');
  expect(await reason(behind)).toBe(`it waits behind ${first.job_id}`);

  gate.open();
  await work.until(first, ({ state }) => state === 'delayed');
  expect(await reason(behind)).toMatch(/, which is delayed because mock is at its usage limit/);
});

test('an error that keeps coming back is shown, then fails the job, and the next one runs once it is mended', async () => {
  const squad = ownSquad({ config: { limits: { spares: 0 } } });
  const work = workOf(squad);
  const first = await work.run('hello');
  const journals = join(squad.home.subagentDirectory(first.subagent_id), 'journal');
  rmSync(journals, { recursive: true });
  squad.write(journals, 'a file where the folder was');

  const job = await work.queue(first, 'again');
  await eventually(async () => expect((await work.show(job)).reason).toMatch(/met an error.*ENOTDIR/));
  expect(await work.result(job)).toMatchObject({
    state: 'failed',
    error: { code: 'internal_error', message: expect.stringContaining('ENOTDIR') },
  });
  rmSync(journals);
  expect((await work.send(first, 'mended')).reply).toBe('mock: mended');
});
