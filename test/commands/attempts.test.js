/** `squad run --count`. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../plans/fixture.js';
import { sharedSquad } from '../support/fixtures.js';

const squad = sharedSquad({ config: { limits: { spares: 0 } } });
const RUN = ['run', '--cli', 'mock'];

test('each attempt has a worktree of its own, and the command that is shown applies that one', async () => {
  const repo = project(squad);
  const task = '[shell echo $SQUAD_ALIAS > who.txt] [env SQUAD_ALIAS]';
  const { code, stdout, stderr } = await repo.run([...RUN, '--count', '3', '--alias', 'try', task]);
  expect(code).toBe(0);
  expect(stdout.match(/^try-\d$/gm)).toEqual(['try-1', 'try-2', 'try-3']);
  expect(existsSync(join(repo.cwd, 'who.txt'))).toBe(false);
  const [, command] = /try-2 +completed +1 file changed +squad (.*)/.exec(stderr);
  expect((await repo.run(command.split(' '))).code).toBe(0);
  expect(repo.read('who.txt')).toBe('try-2\n');
});

test('read-only attempts need no repository, by a profile or by an agent, and writers do', async () => {
  squad.write(squad.home.path('agents/looker.md'), '---\nprofile: readonly\n---\nLook.');
  for (const flags of [
    ['--profile', 'readonly'],
    ['--agent', 'looker'],
  ]) {
    const jobs = await squad.json([...RUN, '--count', '2', ...flags, '[cwd]']);
    expect(jobs.map(({ reply, worktree }) => [reply, worktree])).toEqual(Array(2).fill([squad.work, undefined]));
  }
  expect((await squad.json([...RUN, '--count', '2', 'hi'])).error.message).toMatch(/none of the batch.*git/);
});

test('a key gives the same attempts again, also from the background, and not another number of them', async () => {
  const { cwd, run } = project(squad);
  const flags = (count) => [...RUN, '--count', count, '--key', 'k', '--alias', 'same', 'hi'];
  const { stdout } = await run([...flags('2'), '--background']);
  const jobs = await squad.json(flags('2'), { cwd });
  expect(jobs.map(({ job_id }) => job_id)).toEqual(stdout.trim().split('\n'));
  expect(jobs).toMatchObject([{ reply: 'mock: hi' }, { reply: 'mock: hi' }]);
  for (const count of ['1', '3'])
    expect((await squad.json(flags(count), { cwd })).error.code).toBe('idempotency_conflict');
  expect(await squad.json(['jobs', 'ls'], { cwd })).toHaveLength(2);
});

test('one attempt is still a numbered list, and a count out of range is refused', async () => {
  const { cwd, run } = project(squad);
  expect(await squad.json([...RUN, '--count', '1', '--alias', 'lone', 'hi'], { cwd })).toMatchObject([
    { alias: 'lone-1', worktree: { changed_files: [] } },
  ]);
  for (const count of ['0', '21', 'two'])
    expect(await run([...RUN, '--count', count, 'hi'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('1 to 20'),
    });
});

test('the exit code is 0 if any attempt completed and none is open', async () => {
  const { cwd, run } = project(squad);
  const attempts = (task, ...flags) => [...RUN, '--count', '2', ...flags, task];
  const gate = join(squad.scratch.root, 'gate');
  const waiting = attempts(`[wait ${gate}]`, '--key', 'mixed');
  const [first] = await squad.json([...waiting, '--background'], { cwd });
  await run(['jobs', 'cancel', first.job_id]);
  expect((await run([...waiting, '--wait', '1ms'])).code).toBe(7);
  squad.write(gate);
  expect((await run(waiting)).code).toBe(0);
  expect((await run(attempts('[fail invalid]'))).code).toBe(1);
  expect((await run(attempts('[choice Which? | a | b]'))).code).toBe(3);
});
