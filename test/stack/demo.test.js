import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Home } from '../../engine/base/home.ts';
import { isAlive } from '../../workers/processes/tree.ts';
import { runningStack } from '../../workers/stack/stack.ts';
import { eventually, ownSquad } from '../support/fixtures.js';
import { startRedis } from '../support/redis.js';
import { pidsOf } from './fixture.js';

test('the tour runs on the mock, names the real CLIs that it finds, and leaves nothing', async () => {
  const squad = ownSquad();
  writeFileSync(join(squad.scratch.bin, 'codex'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const { code, stdout } = await squad.run(['demo'], { env: { PATH: squad.scratch.bin } });
  expect(stdout).toContain('on the mock CLI');
  expect(stdout).toMatch(/\[history\]'\n +Rename the config loader\n/);
  expect(stdout).toMatch(/attempt 1: failed.*\n +attempt 2: completed/);
  expect(stdout).toMatch(/parked: Keep the old name.*answer: yes/s);
  expect(stdout).toMatch(/npm install --global.*squad run --cli codex/s);
  expect(stdout).not.toContain('--cli claude');
  expect(code).toBe(0);
  expect(readdirSync(squad.env.TMPDIR)).toEqual([]);
  expect(await squad.json(['status'])).toMatchObject({ running: false, redis: null });
});

test('a tour that is killed takes its stack with it', async () => {
  const squad = ownSquad();
  const demo = squad.start(['demo']);
  await once(demo.stdout, 'data');
  const [stage] = readdirSync(squad.env.TMPDIR);
  const pids = pidsOf(await runningStack(new Home(join(squad.env.TMPDIR, stage, 'home'))));
  demo.kill('SIGKILL');
  await eventually(() => expect(pids.filter(isAlive)).toEqual([]));
  expect(readdirSync(squad.env.TMPDIR)).toEqual([]);
});

test("with no Redis program to run, the tour uses the configured store and stays out of the repository's listing", async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  const squad = ownSquad({ redis: false, env: { SQUAD_REDIS_URL: redis.url } });
  const { jobs } = await squad.json(['demo'], { env: { PATH: squad.scratch.bin } });
  expect(jobs.map(({ state }) => state)).toEqual(Array(4).fill('completed'));
  expect(await squad.json(['jobs', 'ls'])).toEqual([]);
});
