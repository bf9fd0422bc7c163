/** Where a demo runs: a whole Squad in a throwaway home, so that the user's own records never show it. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Squad } from '../../client/index.ts';
import { LocalClient } from '../../client/local.ts';
import { COMMAND_WORDING } from '../../client/wording.ts';
import { Home, writePrivateFile } from '../../engine/base/index.ts';
import { loadHomeConfig } from '../../engine/config/index.ts';
import { stopKeepers } from '../../workers/keeper/keepers.ts';
import { ownEnvironment } from '../../workers/processes/own-environment.ts';
import { composeAddress } from '../../workers/stack/redis/compose.ts';
import { obtainRedis } from '../../workers/stack/redis/program.ts';
import { stopStack } from '../../workers/stack/stack.ts';
import { readStore, writeStore } from '../../workers/stack/store-record.ts';
import type { Invocation } from '../invocation/invocation.ts';

export async function onStage<T>(invocation: Invocation, play: (squad: Squad) => Promise<T>): Promise<T> {
  const program = await redisProgram(invocation);
  return inThrowawayFolder((cwd, home) => {
    const playOn = (client: LocalClient) =>
      play(client.as({ caller: { cwd, env: ownEnvironment(client.home) }, wording: COMMAND_WORDING }));
    return program ? withPrivateStack(home, program, {}, playOn) : playOn(invocation.local());
  });
}

/** Makes a temporary folder with a home in it. Afterwards, all that runs in that home is stopped and both are removed. */
export async function inThrowawayFolder<T>(use: (folder: string, home: Home) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'squad-demo-')));
  const home = new Home(join(folder, 'home'));
  const clear = removeAtEnd([folder, home.socketPath()]);
  try {
    return await use(folder, home);
  } finally {
    await stopStack(home);
    await stopKeepers(home);
    await clear();
  }
}

/** The keys of a throwaway home's config that a demo may set. */
interface StageConfig {
  limits?: object;
  subagents?: object;
}

/** Starts Squad in a throwaway home, on a Redis of its own. */
export async function withPrivateStack<T>(
  home: Home,
  program: string,
  config: StageConfig,
  use: (client: LocalClient) => Promise<T>,
): Promise<T> {
  writeStore(home, { mode: 'private', program });
  // The idle time is short so that the mock does not linger, should this process be killed.
  const limits = { idle: '10s', ...config.limits };
  writePrivateFile(home.path('config.yml'), JSON.stringify({ ...config, limits, notify: [] }, null, 2));
  const client = new LocalClient(home, { env: ownEnvironment(home), notify() {} });
  await client.stack();
  return use(client).finally(() => client.close());
}

/**
 * One that has to be fetched goes into the user's home, where their first real job finds it. Undefined if there is
 * none to run, but the user has a store elsewhere.
 */
export async function redisProgram(invocation: Invocation): Promise<string | undefined> {
  const { home, env } = invocation;
  home.create();
  const store = readStore(home);
  const { url } = loadHomeConfig(home, env).redis;
  const caller = invocation.stackCaller();
  if (store?.mode === 'private') return obtainRedis(home, caller, store.program);
  if (!store && !url && !(await composeAddress(env))) return obtainRedis(home, caller);
  return obtainRedis(home, { ...caller, confirm: undefined }).catch(() => undefined);
}

/** A shell does it, so that it also happens when this process is killed. A stack stops when its files go. */
function removeAtEnd(paths: string[]): () => Promise<unknown> {
  const cleaner = spawn('/bin/sh', ['-c', 'read -r _; rm -rf "$@"', 'sh', ...paths], {
    env: { PATH: '/usr/bin:/bin' },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const done = once(cleaner, 'exit');
  return () => {
    cleaner.stdin.end();
    return done;
  };
}
