/** What a CLI is started with, and which one that is already running may serve. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { saveEnvironment } from '../../engine/config/environments/files.ts';
import { keys } from '../../engine/store/keys.ts';
import { listSpares } from '../../engine/turns/subagents/spares.ts';
import { KeptCli } from '../../workers/keeper/kept-cli.ts';
import { keeperDirectory, treeMarker } from '../../workers/keeper/protocol.ts';
import { findTree } from '../../workers/processes/tree.ts';
import { runNativeInterface } from '../../workers/takeover.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { programFile } from '../support/squad.js';
import { workOf } from '../support/work.js';

test('a running CLI serves only an order with its own directory, profile and instructions', async () => {
  const { home, env, work, scratch } = ownSquad();
  home.create();
  saveEnvironment(home, 'sub_1', { shared: env, providers: {} });
  const cli = new KeptCli(home, 'sub_1', treeMarker(home, 'sub_1'), { event() {} }, () => {});
  onTestFinished(() => cli.end());
  const launch = { cwd: work, profile: 'auto' };
  const open = async () =>
    (
      await cli.open(
        { cli: 'mock', generation: 1, launch, permissions: { level: 'full' } },
        new AbortController().signal,
      )
    ).conversation;

  let before = await open();
  launch.nativeId = before.nativeId;
  expect(await open()).toBe(before);
  for (const change of [{ profile: 'readonly' }, { cwd: scratch.home }, { instructions: 'Review.' }]) {
    Object.assign(launch, change);
    const after = await open();
    expect(after).not.toBe(before);
    await before.exited;
    before = after;
  }
});

test("a spare that makes way for another leaves nothing behind, and the other's CLI takes the next turn", async () => {
  const own = { protocol: 'acp', command: [process.execPath, programFile('mock')] };
  const squad = ownSquad({ config: { limits: { spares: 1 }, subagents: { own } } });
  const spareOf = async (profile, former) => {
    await workOf(squad).run('hi', { cli: 'own', profile });
    return eventually(() => listSpares(squad.home).find(({ id }) => id !== former).id);
  };
  const first = await spareOf('auto');
  const second = await spareOf('readonly', first);
  const { store, host } = await squad.engine();
  const warm = await store.redis.zrange(keys.warm(host), 0, -1);
  expect([warm.includes(first), warm.includes(second)]).toEqual([false, true]);
  expect([keeperDirectory(squad.home, first), squad.home.subagentDirectory(first)].filter(existsSync)).toEqual([]);

  const started = await eventually(() => {
    const tree = findTree(treeMarker(squad.home, second));
    return squad.mockLog('started').find(({ pid }) => tree.has(pid)).pid;
  });
  await workOf(squad).run('again', { cli: 'own', profile: 'readonly' });
  expect(squad.mockLog('prompt').at(-1).pid).toBe(started);
});

test("a CLI's own interface gets the subagent's directory as PWD, not its caller's", async () => {
  const { home, env, work, scratch } = ownSquad();
  home.create();
  saveEnvironment(home, 'sub_1', { shared: { ...env, PWD: scratch.home }, providers: {} });
  const command = [process.execPath, '-e', 'fs.writeFileSync("pwd", process.env.PWD)', '--'];
  const setup = { cli: 'opencode', definition: { command } };
  const subagent = { id: 'sub_1', cwd: work, setup, conversation: { native_id: 'c', established: true } };
  expect(await runNativeInterface(home, subagent, {})).toBe(0);
  expect(readFileSync(join(work, 'pwd'), 'utf8')).toBe(work);
});
