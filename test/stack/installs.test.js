import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keys } from '../../engine/store/keys.ts';
import { isNewer, reasonToReplace } from '../../workers/processes/install.ts';
import { isAlive } from '../../workers/processes/tree.ts';
import { runningStack } from '../../workers/stack/stack.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { connectMcp } from '../support/mcp.js';
import { shellWord } from '../support/redis.js';
import { projectRoot } from '../support/scratch.js';
import { refusal, workOf } from '../support/work.js';
import { announced, pidsOf } from './fixture.js';

/** A copy of the built programs, which is newer than the checkout's and than each earlier copy. */
function install(squad, name) {
  const dist = join(squad.scratch.root, name, 'dist');
  cpSync(join(projectRoot, 'dist'), dist, { recursive: true, filter: (path) => !path.endsWith('board') });
  return { dist, file: join(dist, 'squad.cjs') };
}

test.for([
  ['a later version, though written earlier', { version: '0.10.0', written: 1 }, { version: '0.9.0', written: 2 }],
  ['a release, over its prerelease', { version: '1.0.0' }, { version: '1.0.0-rc.2' }],
  ['a later prerelease', { version: '1.0.0-rc.10' }, { version: '1.0.0-rc.2' }],
  ['a prerelease, over the release before', { version: '1.0.1-rc.1' }, { version: '1.0.0' }],
  ['the same version, built later', { written: 2, placed: 2 }, { written: 1, placed: 3 }],
  ['the same build, copied later', { placed: 2 }, { placed: 1 }],
])('%s is the newer install', ([, ...given]) => {
  const [newer, older] = given.map((fields) => ({ version: '1.0.0', written: 1, placed: 1, ...fields }));
  expect([isNewer(newer, older), isNewer(older, newer), isNewer(newer, newer)]).toEqual([true, false, false]);
});

test("the first release's supervisor, which names no install, is replaced", () => {
  expect(reasonToReplace(undefined)).toBe('older');
});

test('a newer install takes over under a running turn and its wait, and the older one never takes the home back', async () => {
  const squad = ownSquad();
  const work = workOf(squad);
  await squad.run(['up', '--workers', '2']);
  const gate = work.gate();
  const job = await work.begin(`[say begun] ${gate.wait}`);
  await work.said(job, 'begun');
  const waiting = work.result(job);
  const beside = squad.start(['worker', '--json']);
  await announced(beside);
  const [before, keeper] = [await runningStack(squad.home), await work.keeper(job)];

  const newer = install(squad, 'newer');
  expect(await squad.json(['jobs', 'ls'], newer)).toMatchObject([{ job_id: job.job_id, state: 'running' }]);
  const after = await runningStack(squad.home);
  expect(after).toMatchObject({ install: { directory: newer.dist }, workers: [{}, {}] });
  expect([...pidsOf(before), beside.pid].filter(isAlive)).toEqual([]);
  expect(await work.keeper(job)).toEqual(keeper);
  gate.open();
  expect(await waiting).toMatchObject({ state: 'completed', attempts: 1 });
  expect(await work.prompts(job)).toHaveLength(1);

  // The older keeper has finished its turn, and starts no other.
  expect((await squad.json(['send', job.subagent_id, '[history]'])).reply).toContain('begun');
  expect(isAlive(keeper.pid)).toBe(false);
  expect((await squad.json(['worker'])).error).toMatchObject(refusal('validation_error', newer.dist));
  expect((await runningStack(squad.home)).supervisor).toEqual(after.supervisor);
});

test('an install that was overwritten or removed is replaced by the next command, even of an older one', async () => {
  const squad = ownSquad({ config: { limits: { spares: 0 } } });
  const other = install(squad, 'other');
  const first = await squad.json(['run', '--cli', 'mock', 'hello'], other);
  const before = await runningStack(squad.home);
  appendFileSync(join(other.dist, 'worker.cjs'), '\n');
  await squad.run(['jobs', 'ls'], other);
  expect(pidsOf(before).filter(isAlive)).toEqual([]);

  rmSync(other.dist, { recursive: true });
  expect((await squad.json(['send', first.subagent_id, '[history]'])).reply).toContain('hello');
  expect((await runningStack(squad.home)).install.directory).toBe(join(projectRoot, 'dist'));
});

test('an MCP server that outlives its install says so, and works again once another has started the stack', async () => {
  const squad = ownSquad();
  const other = install(squad, 'other');
  const mcp = await connectMcp(squad, { file: join(other.dist, 'squad-mcp.cjs') });
  await mcp.call('start_session');
  await squad.run(['down'], other);
  rmSync(other.dist, { recursive: true });
  await eventually(async () =>
    expect((await mcp.fail('start_session')).error).toMatchObject(refusal('adapter_unavailable', 'moved or removed')),
  );
  await squad.run(['up']);
  expect((await mcp.call('subagent', { cli: 'mock', task: 'hello' })).reply).toBe('mock: hello');
});

test("a subagent that runs a newer build does not take the user's stack over", async () => {
  const squad = ownSquad();
  await squad.run(['up']);
  const { supervisor } = await runningStack(squad.home);
  const command = [process.execPath, install(squad, 'newer').file].map(shellWord).join(' ');
  expect((await workOf(squad).run(`[shell ${command} jobs ls --json]`)).reply).toContain('job_id');
  expect((await runningStack(squad.home)).supervisor).toEqual(supervisor);
});

test('a process that is already connected commits nothing to a store whose format has changed', async () => {
  const squad = ownSquad();
  const { redis } = (await squad.engine()).store;
  await redis.set(keys.format, 3);
  await expect(workOf(squad).begin('hello')).rejects.toMatchObject(refusal('store_unavailable', 'has format 3'));
  expect(await redis.keys('squad:job*')).toEqual([]);
});
