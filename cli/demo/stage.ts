/** Where the tour runs: a whole Squad in a throwaway home, so that the user's own records never show it. */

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
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'squad-demo-')));
  const home = new Home(join(cwd, 'home'));
  const clear = removeAtEnd([cwd, home.socketPath()]);
  try {
    const squadOf = (client: LocalClient) =>
      client.as({ caller: { cwd, env: ownEnvironment(client.home) }, wording: COMMAND_WORDING });
    if (!program) return await play(squadOf(invocation.local()));
    writeStore(home, { mode: 'private', program });
    // Should this process be killed, the mock does not linger.
    writePrivateFile(home.path('config.yml'), 'limits: { idle: 10s }\nnotify: []\n');
    const client = new LocalClient(home, { env: ownEnvironment(home), notify() {} });
    await client.stack();
    return await play(squadOf(client)).finally(() => client.close());
  } finally {
    await stopStack(home);
    await stopKeepers(home);
    await clear();
  }
}

/**
 * One that has to be fetched goes into the user's home, where their first real job finds it. Undefined if there is
 * none to run, but the user has a store elsewhere.
 */
async function redisProgram(invocation: Invocation): Promise<string | undefined> {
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
